"""What a state says, apart from its counters and ids."""

import dataclasses
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any
from uuid import UUID as Uuid

from pydantic import BaseModel
from xxhash import xxh3_64_hexdigest

from brakes.guard.loops.text import BOUNDS, CLOCKS, PLUMBING, POSITIONS, RETRIES, ROUNDS, THROWAWAYS, TIMESTAMP, UUID

NOW_SECONDS = 300

_WORDS_OF_A_KEY = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TALLIES = {"count", "counter", "n"}
_QUALIFIERS = _TALLIES | {"no", "num", "number", "current", "last", "left", "total", "ms", "s", "seconds"}
_SPENDING = {
    "token",
    "tokens",
    "cost",
    "costs",
    "usd",
    "dollars",
    "cents",
    "spend",
    "spent",
    "usage",
    "budget",
    "calls",
}
_STAMP = re.compile(rf"[^\s\d]{{0,40}}\d\S{{0,80}}|{TIMESTAMP}\S*", re.IGNORECASE)
_GENERATED_ID = re.compile(rf"[\w-]{{0,12}}{UUID}\S{{0,4}}|(?=\d*[a-f])[0-9a-f]{{8,64}}", re.IGNORECASE)
_UUID = re.compile(rf"{UUID}|\A[0-9a-f]{{12}}4[0-9a-f]{{19}}\Z", re.IGNORECASE)


class Role(StrEnum):
    """What a key's name says about its value."""

    NOISE = "changes whatever happens: `attempt`, `request_id`"
    ROUND = "counts the rounds of a loop: `iteration`, `revision_number`"
    TIMING = "is a time, which only as a number that is being tuned is data: `latency`, `updated_at`"
    TALLY = "counts rounds or work: `n`, `count`, `step`"
    TOTAL = "adds up what the run has spent: `tokens_used`, `cost`, `llm_calls`"
    MOMENT = "is the clock's reading, or a place in a sequence: `last_updated_at`"
    ID = "may be a generated id: `id`, `trace`"
    ITEM = "says what is being worked on, even with a generated id: `order_id`, `cursor`"
    DATA = "anything else"


@lru_cache(maxsize=1024)
def role_of(key: str) -> Role:
    words = [word.lower() for word in _WORDS_OF_A_KEY.findall(key)]
    *before, noun = [word for word in words if word not in _QUALIFIERS] or [
        "count" if _TALLIES.intersection(words) else ""
    ]
    is_bound = bool(words) and words[0] in BOUNDS
    if noun in ("id", "ids", "uuid") and (before or is_bound or "current" in words):
        return Role.NOISE if before and before[-1] in PLUMBING else Role.ITEM
    if noun in POSITIONS or (before and before[0] in POSITIONS):
        return Role.ITEM
    if noun == "timestamp" or (noun == "at" if before else noun in CLOCKS):
        return Role.MOMENT if is_bound else Role.TIMING
    if noun in (*RETRIES, "nonce"):
        return Role.NOISE
    if _SPENDING.intersection(words):
        return Role.ROUND if "left" in words or "remaining" in words else Role.TOTAL
    if noun in ROUNDS:
        return Role.ROUND
    if noun.removesuffix("s") in ("count", "step", "call", "tick", "version", "message", "error", "failure"):
        return Role.TALLY
    return Role.ID if noun in ("id", "uuid", *PLUMBING) or set(words) & set(THROWAWAYS) else Role.DATA


def is_noise(role: Role, value: object) -> bool:
    """Whether a value under a key of this role changes whatever happens."""
    if role is Role.NOISE or role is Role.TIMING:
        return (
            bool(_STAMP.fullmatch(value))
            if isinstance(value, str)
            else isinstance(value, int | float | datetime | Uuid)
        )
    if role is Role.MOMENT:
        return isinstance(value, str | int | float | datetime) and is_now(value)
    if role is Role.ITEM or role is Role.DATA:
        return False
    return bool(_GENERATED_ID.fullmatch(value)) if isinstance(value, str) else isinstance(value, Uuid)


def is_now(moment: float | str | datetime) -> bool:
    """The clock's own reading is a timestamp. Any other moment is data, such as the day that is being fetched."""
    with suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        return abs((moment.timestamp() if isinstance(moment, datetime) else moment) - time.time()) < NOW_SECONDS
    return False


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
    if isinstance(value, str | Uuid):
        return repr(str(value) if role is Role.ITEM else _UUID.sub("#", str(value)))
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
