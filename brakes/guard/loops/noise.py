"""What changes at every step whether or not a run gets anywhere: counters, times and generated ids."""

import re
import time
from collections.abc import Container
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Literal
from uuid import UUID

NOW_SECONDS = 300

_RETRIES = "attempts?|retry|retries|try|tries"
_ROUNDS = "iterations?|iter|rounds?|turns?|revisions?|loops?"
_CLOCKS = "timestamp|ts|time|now|elapsed|duration|latency|uptime"
# What a program numbers for its own purposes, unlike the orders and users that it works on.
_PLUMBING = "request|req|call|trace|span|run|message|msg|correlation|session|response"

Role = Literal["noise", "counter", "total", "tally", "data"]
_NOUNS: dict[Role, str] = {
    "noise": rf"{_RETRIES}|(?:{_PLUMBING})_?id|nonce|idempotency_key|trace|stamp",
    "counter": rf"{_ROUNDS}|{_CLOCKS}|[a-z]+_at",
    "total": "tokens?|costs?|usd|spend|spent|usage|calls?",
    "tally": "^n|^count|^counter|steps?|errors?|failures?",
}
_UNITS = "count|counter|number|num|no|used|total|ms|s|seconds"
_PLACE_IN_A_SEQUENCE = re.compile(r"(?:last|latest|start|end|from|to|next)_(?:.*_)?(?:at|time|timestamp|ts)")

UUID_PATTERN = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_ID = rf"{UUID_PATTERN}|0x[0-9a-f]{{8,}}|(?=\d*+[a-f])(?=[a-f]*+\d)[0-9a-f]{{8,}}+\b"
_TIME = r"(?:\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d)?|\d\d?:\d\d:\d\d|1[78]\d{8}(?:\d{3})?\b)(?:\.\d+)?(?:\+\d\d:\d\d)?"
_IS = r"""["']? ?[:=] ?["']?"""
_COUNT = re.compile(
    rf"""(?<![a-z0-9.])(?:(?:{_RETRIES}|{_ROUNDS}|counter)(?:[_ ](?:{_UNITS}))?["']?[ :=#]{{0,3}}\d{{1,4}}\b"""
    rf"|(?<!start_)(?<!end_)(?:{_CLOCKS}){_IS}\d[\d.]*+(?![:-])"
    rf"|\d[\d.]{{0,24}}+(?:st|nd|rd|th)? ?(?:ms|s|secs?|seconds|{_RETRIES})\b)"
)
_GENERATED = re.compile(
    rf"(?<![a-z0-9])(?:(?P<owner>{_PLUMBING}|nonce)(?:(?:[_ -]?id|(?<=nonce))(?:{_IS}| #?)|[_-])"
    rf"(?P<id>[a-z_-]{{0,32}}+\d[\w-]*)|{_ID}|{_TIME})"
)
_RECEIPT = re.compile(rf"\bid(?:{_IS}| #?)[a-z_-]{{0,32}}+\d[\w-]*")
_ARGUMENT = re.compile(r"""(\w*)["']? ?[:=(,/] ?[\["']*(?:[a-z]+[_-])?\Z""")
_STAMP = re.compile(rf"[^\s\d]{{0,40}}\d\S{{0,80}}|{_TIME}\S*", re.IGNORECASE)


@lru_cache(maxsize=1024)
def role_of(key: str) -> Role:
    """What a key holds, by its last noun. A name that is not known is data, so a mistake leaves a graph running."""
    name = "_".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", key)).lower()
    roles = (role for role, nouns in _NOUNS.items() if re.fullmatch(rf"(?:.*_)?(?:{nouns})(?:_(?:{_UNITS}))*", name))
    return "data" if _PLACE_IN_A_SEQUENCE.fullmatch(name) else next(roles, "data")


def is_noise(key: str, value: object) -> bool:
    """Whether this entry of a state is a counter, a time or an id of the run's own."""
    if key in ("id", "uuid"):
        return isinstance(value, str | UUID) and bool(re.fullmatch(rf"[\w-]{{0,12}}(?:{_ID})\S{{0,4}}", str(value)))
    if role_of(key) not in ("noise", "counter"):
        return False
    return bool(_STAMP.fullmatch(value)) if isinstance(value, str) else isinstance(value, int | float | datetime | UUID)


def names_an_item(key: str) -> bool:
    """Whether even a generated id under this key says what is being worked on."""
    return bool(re.search(r"(?:.ids?|cursor|page|next|after|since)\Z", key, re.IGNORECASE))


def is_now(value: object) -> bool:
    """The clock's own reading is noise under any name. Another moment is data, such as the day to fetch."""
    if isinstance(value, str) and value[4:5] == "-":
        with suppress(ValueError):
            value = datetime.fromisoformat(value.upper())
    if isinstance(value, datetime):
        return abs((value - datetime.now(value.tzinfo)).total_seconds()) < NOW_SECONDS
    return isinstance(value, int | float) and time.time() - NOW_SECONDS < value < time.time() + NOW_SECONDS


def without_noise(text: str, kind: str, given: Container[int] = ()) -> tuple[str, list[str]]:
    """The text of a "tool" call, "message" or "result" with `#` for its noise, and the ids and times that it lost.

    An id is not noise if it is what a call acts on. `given` holds the hashes of ids that the run was handed.
    """
    text, removed = text.lower().replace("\\n", " "), []  # In JSON, a line break would join the next word.
    if not re.search(r"\d", text):
        return text, []

    def replace(match: re.Match[str]) -> str:
        value = match["id"] or match[0]
        if (kind == "tool" and len(value) >= 8 and hash(value) in given) or _is_subject(match, kind):
            return match[0]
        removed.append(value)
        return "#"

    text = _GENERATED.sub(replace, _COUNT.sub("#", text))
    return _RECEIPT.sub("id", text) if kind == "result" else text, removed


def _is_subject(match: re.Match[str], kind: str) -> bool:
    text, start = match.string, match.start()
    if match["owner"]:  # `delete_message(message_id=...)` acts on that message, but `send_message` makes its id up.
        return kind == "tool" and bool(re.match(rf"(?!send|post|create|http)\w+?{match['owner']}s?[_(]", text))
    argument = kind != "result" and _ARGUMENT.search(text[max(0, start - 40) : start])
    if not argument or is_noise(argument[1] if argument[1] != "id" else "", match[0]) or is_now(match[0]):
        return False
    return kind == "tool" or names_an_item(argument[1])
