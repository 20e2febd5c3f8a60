"""Tells a checkpointer which classes the state holds."""

import copy
from typing import Any, get_args, get_type_hints

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.types import Checkpointer

from brakes.schemas.state import StateWithInput


def allowing_our_types(checkpointer: Checkpointer) -> Checkpointer:
    """LangGraph's default serializer warns about each class that it was not told of, and will come to refuse them."""
    if not isinstance(checkpointer, BaseCheckpointSaver) or checkpointer.serde is not BaseCheckpointSaver.serde:
        return checkpointer
    allowed = [(each.__module__, each.__name__) for each in _classes_in(StateWithInput)]
    told = copy.copy(checkpointer)
    told.serde = JsonPlusSerializer(allowed_msgpack_modules=allowed)
    return told


def _classes_in(schema: type) -> set[type]:
    found: set[type] = set()
    waiting: list[Any] = [schema]
    while waiting:
        hint = waiting.pop()
        waiting += get_args(hint)
        if isinstance(hint, type) and hint.__module__.startswith("brakes.") and hint not in found:
            found.add(hint)
            waiting += get_type_hints(hint).values()
    return found
