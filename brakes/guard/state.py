"""Read a graph's state in whichever form its author chose."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

_ROLES = ("user", "human", "assistant", "ai", "system")


def fields_of(value: object) -> Mapping[Any, Any] | None:
    """The named parts of a mapping, dataclass or Pydantic model."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        return vars(value) | value.model_extra if value.model_extra else vars(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    return None


def is_message(value: object) -> bool:
    """Whether it is a chat message: an object, a dict or a (role, text) pair."""
    if type(value) is dict:
        return "content" in value and isinstance(value.get("role"), str)
    if type(value) is tuple:
        return len(value) == 2 and type(value[0]) is str and value[0] in _ROLES
    # Known by its fields, so that using the detector does not import LangChain.
    return "additional_kwargs" in (fields := getattr(value, "__dict__", ())) and "content" in fields


def is_conversation(value: object) -> bool:
    return isinstance(value, list) and bool(value) and is_message(value[-1])
