"""What a state says, apart from its counters and ids."""

import dataclasses
import re
from collections.abc import Mapping
from datetime import datetime
from enum import Enum
from functools import lru_cache
from typing import Any
from uuid import UUID as Uuid

from pydantic import BaseModel
from xxhash import xxh3_64_hexdigest

from brakes.guard.loops.text import CLOCKS, PLUMBING, POSITIONS, RETRIES, ROUNDS, TIMESTAMP, UUID

_WORDS_OF_A_KEY = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TALLIES = {"count", "counter", "n"}
_QUALIFIERS = _TALLIES | {"no", "num", "number", "current", "last", "left", "total", "ms", "s", "seconds"}
_STAMP = re.compile(rf"[^\s\d]{{0,40}}\d\S{{0,80}}|{TIMESTAMP}\S*", re.IGNORECASE)
_GENERATED_ID = re.compile(rf"[\w-]{{0,12}}{UUID}\S{{0,4}}|(?=\d*[a-f])[0-9a-f]{{8,64}}", re.IGNORECASE)
_WHOLE_UUID = re.compile(rf"{UUID}|[0-9a-f]{{12}}4[0-9a-f]{{19}}", re.IGNORECASE)
_UUID = re.compile(UUID, re.IGNORECASE)


class Role(Enum):
    """What a key's name says about its value."""

    NOISE = "changes whatever happens: `attempt`, `request_id`, `updated_at`"
    ROUND = "counts the rounds of a loop: `iteration`, `revision_number`"
    TALLY = "counts rounds or work: `n`, `count`, `step`, `llm_calls`"
    ID = "may be a generated id: `id`"
    ITEM = "says what is being worked on, even with a generated id: `order_id`, `cursor`"
    DATA = "anything else"


@lru_cache(maxsize=1024)
def role_of(key: str) -> Role:
    words = [word.lower() for word in _WORDS_OF_A_KEY.findall(key)]
    *before, noun = [word for word in words if word not in _QUALIFIERS] or [
        "count" if _TALLIES.intersection(words) else ""
    ]
    if noun == "id" and before:
        return Role.NOISE if before[-1] in PLUMBING else Role.ITEM
    if noun in POSITIONS or (before and before[0] in POSITIONS):
        return Role.ITEM
    if noun in (*RETRIES, "nonce", "timestamp") or (noun == "at" if before else noun in CLOCKS):
        return Role.NOISE
    if noun in ROUNDS:
        return Role.ROUND
    if noun.removesuffix("s") in ("count", "step", "call", "tick", "version", "message", "error", "failure"):
        return Role.TALLY
    return Role.ID if noun in ("id", "uuid") else Role.DATA


def is_noise(role: Role, value: object) -> bool:
    """Whether a value under a key of this role changes whatever happens."""
    if role is Role.NOISE:
        return (
            bool(_STAMP.fullmatch(value))
            if isinstance(value, str)
            else isinstance(value, int | float | datetime | Uuid)
        )
    if role is Role.ITEM:
        return False
    if isinstance(value, str):
        return bool((_GENERATED_ID if role is Role.ID else _WHOLE_UUID).fullmatch(value))
    return isinstance(value, Uuid)


def fields_of(value: object) -> Mapping[Any, Any] | None:
    """The named parts of a mapping, dataclass or Pydantic model."""
    if isinstance(value, dict):
        return value
    if isinstance(value, BaseModel):
        return vars(value) | value.model_extra if value.model_extra else vars(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
    return value if isinstance(value, Mapping) else None


def fingerprint(state: object) -> str:
    """16 hex digits, equal in any process for states that differ only in counters, ids, timestamps and key order.

    Counters, ids and timestamps are known by their keys, such as `attempt`, `run_id` and `updated_at`. UUIDs are also
    left out of texts. Every other value counts.
    """
    return xxh3_64_hexdigest(_canonical(state).encode(errors="replace"))


def _canonical(value: object, role: Role = Role.DATA) -> str:
    if isinstance(value, str):
        return repr(value if role is Role.ITEM else _UUID.sub("#", value))
    if (fields := fields_of(value)) is not None:
        named = [(key, role_of(key) if isinstance(key, str) else Role.DATA, part) for key, part in fields.items()]
        parts = [f"{key!r}:{_canonical(part, role)}" for key, role, part in named if _counts(role, part)]
        return f"{{{','.join(sorted(parts))}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join([_canonical(part, role) for part in value])}]"
    if isinstance(value, set | frozenset):
        return f"<{','.join(sorted(_canonical(part, role) for part in value))}>"
    return repr(value.tolist() if hasattr(value, "tolist") else value)  # An array's repr leaves out its middle.


def _counts(role: Role, value: object) -> bool:
    return not (is_noise(role, value) or (role is Role.ROUND and isinstance(value, int)))
