"""What a text says, once the ids, timestamps and counters that always change are set aside."""

import re
import string
from functools import cache, partial
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

# A longer text is read at both ends and only hashed in between, which bounds the cost of a step.
READ_LIMIT = 8_000
# No more than this of a text is kept, so that old values of a large state can be freed.
KEPT_LIMIT = 32_000
# Only the first ids and times in a text are checked for being an argument's value.
ARGUMENT_LIMIT = 8
# Past this many, the rest of a text's numbers count as one.
NUMBER_LIMIT = 200

RETRIES = ("attempt", "attempts", "retry", "retries", "try", "tries")
ROUNDS = (
    "iteration",
    "iterations",
    "iter",
    "round",
    "rounds",
    "turn",
    "turns",
    "revision",
    "revisions",
    "loop",
    "loops",
)
CLOCKS = ("timestamp", "ts", "time", "now", "elapsed", "duration", "latency", "uptime")
# What a program numbers for its own purposes, as opposed to the orders and users that it works on.
PLUMBING = ("request", "req", "call", "trace", "span", "run", "message", "msg", "correlation", "session", "response")
# Names for a place in a sequence, whose value matters however much it looks like an id.
POSITIONS = ("cursor", "page", "next", "after", "since", "offset")
# Before a time or an id, these make it a place in a sequence: `last_updated_at`, `start_time`, `last_id`.
BOUNDS = ("last", "latest", "start", "end", "from", "to", "min", "max", "oldest", "newest")
# Other names for a value that is made up afresh for each use.
THROWAWAYS = ("nonce", "idempotency", "stamp", "etag", "marker", "uid", "guid")

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
TIMESTAMP = r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?"

_IS = r"""["']? ?[:=] ?["']?"""
_COUNT = r"""(?:[_ ](?:count|number|no|num))?["']?[ :=#]{0,3}\d{1,4}\b"""
_ID = rf"[_ -]?id(?:{_IS}[\w-]+| #?[a-z_-]{{0,32}}+\d[\w-]*)|[_-][a-z]{{0,32}}+\d[\w-]*"
_AFTER_LABEL = {
    **dict.fromkeys((*RETRIES, *ROUNDS, "counter", "seq"), _COUNT),
    **dict.fromkeys(CLOCKS, rf"{_IS}\d[\d.]*"),
    **dict.fromkeys(PLUMBING, _ID),
    **dict.fromkeys([f"{name}id" for name in PLUMBING] + ["nonce", "pid"], rf"{_IS}[\w-]+| \d+"),
}
_LABELS = {label.encode(): pattern for label, pattern in _AFTER_LABEL.items()}

# Repeats are bounded, or a long run of digits would take quadratic time.
# These are sought in a text's shape, in which every digit is 0. A literal start makes the search many times faster.
_TIMES = re.compile(
    rb"0000-00-00[t ]00:00(?::00(?:[.,]0+)?)?|00?:00:00(?:[.,]0+)?|0{10}(?:000|\.0{1,9})?\b"
    rb"|0{1,6}+(?:\.0{1,20}+)? ?(?:ms|s|secs?|seconds)\b"
    rb"|0{1,4}+(?:st|nd|rd|th)? (?:attempts?|tries|try|retry|retries)\b"
)
_TIME_HINTS = (b"0:00", b"0" * 10, *(b"0" + end for end in b"s, s,ms, ms,nd ,rd ,th , att, tr, retr".split(b",")))
_HEX_RUN = re.compile(rb"00000000(?:(?:-0000){3}-0{12}|0*)")
_BARE_ID = re.compile(rf"id(?<!\wid)(?:{_IS}| #?)[a-z_-]{{0,32}}+\d[\w-]*".encode())
_ARGUMENT = re.compile(rb"""([a-z_]+)(?:=|["']: ?)["']?\Z""")
_NAMES_AN_ITEM = re.compile(rf"(?:[a-z][_-]?id|(?:{'|'.join(POSITIONS)})\w*){_IS}\Z".encode())
# What comes before an id that a call is given: as a named argument, in a list, as a bare argument or in a path.
_PASSED = re.compile(rb"""(?:(\w+)["']? ?[:=] ?\[?|\w\(\[?|, ?|/)["']?(?:[a-z]{1,12}[_-])?\Z""")
_NOT_A_SUBJECT = frozenset(name.encode() for name in (*PLUMBING, *THROWAWAYS))
_LAST_VALUE = re.compile(rb"[\w-]{8,}\Z")
# A tool such as `delete_message` acts on the message whose id it is given, but `send_message` makes that id up.
_ACTS_ON = re.compile(rf"(?!send|post|make|create|new|submit|http|api)[a-z_]+?({'|'.join(PLUMBING)})s?[_(]".encode())


def _table(characters: str, replacement: bytes) -> bytes:
    return bytes.maketrans(characters.encode(), replacement * len(characters))


_NO_PUNCTUATION = _table(string.punctuation, b" ")
_DIGIT_SHAPE = _table(string.digits, b"0")
_HEX_SHAPE = _table(string.hexdigits, b"0")
_ONLY_DIGITS = bytes(byte if chr(byte) in string.digits else 32 for byte in range(256))


class Reading(NamedTuple):
    digest: int
    """The same for texts that differ only in case, spacing, ids, timestamps and counters."""
    words: list[bytes]
    numbers: list[bytes]
    ids: dict[bytes, bool]
    """What was set aside, and whether it is labelled as an item, as in `order_id=...` or `since=...`."""


_NOTHING = Reading(0, [], [], {})


def read(text: str, *, is_call: bool = False, is_result: bool = False, limit: int = READ_LIMIT) -> Reading:
    """In a call, `id=7` says what is acted on. In a result, it is only a receipt."""
    if not text:
        return _NOTHING
    data = text.encode(errors="replace")
    if len(data) > limit:
        half = limit // 2
        data = b"%b %d %b" % (data[:half], xxh3_64_intdigest(memoryview(data)[half:-half]), data[-half:])
    # A tool's arguments are often JSON, in which a line break would join the next word.
    data = data.lower().replace(b"\\n", b" ")
    words = data.translate(_NO_PUNCTUATION).split()
    ids: dict[bytes, bool] = {}
    numbers: list[bytes] = []
    if b"0" in data.translate(_DIGIT_SHAPE):
        kept = _without_times(data, ids)
        subject = tool[1] if is_call and (tool := _ACTS_ON.match(data)) else b""
        for label in sorted((_LABELS.keys() & words) - {subject, subject + b"id"}):
            kept = _labelled(label).sub(partial(_set_aside, label, ids), kept)
        kept = _without_ids(kept, ids, is_call=is_call)
        if is_result and b"id" in words:
            kept = _BARE_ID.sub(b"id", kept)
        if kept != data:
            data, words = kept, kept.translate(_NO_PUNCTUATION).split()
        numbers = data.translate(_ONLY_DIGITS).split(maxsplit=NUMBER_LIMIT)
    return Reading(xxh3_64_intdigest(data.translate(None, b" \t\r\n")) ^ len(words), words, numbers, ids)


def clipped(text: str) -> str:
    """Both ends of a long text, with a hash of the rest."""
    if len(text) <= KEPT_LIMIT:
        return text
    half, end = KEPT_LIMIT // 2, len(text) - KEPT_LIMIT // 2
    rest = hash(tuple(hash(text[at : min(at + half, end)]) for at in range(half, end, half)))
    return f"{text[:half]} {rest} {text[end:]}"


def plain_words(text: bytes) -> list[bytes]:
    """With nothing set aside."""
    return text.lower().replace(b"\\n", b" ").translate(_NO_PUNCTUATION).split()


def _set_aside(label: bytes, ids: dict[bytes, bool], labelled: re.Match[bytes]) -> bytes:
    if value := _LAST_VALUE.search(labelled[0][-64:]):
        ids.setdefault(value[0], False)
    return label


@cache
def _labelled(label: bytes) -> re.Pattern[bytes]:
    return re.compile(b"%b(?<![a-z]%b)(?:%b)" % (label, label, _LABELS[label].encode()))


def _without_times(data: bytes, ids: dict[bytes, bool]) -> bytes:
    shape = data.translate(_DIGIT_SHAPE)
    if not any(hint in shape for hint in _TIME_HINTS):
        return data
    spans = [time.span() for time in _TIMES.finditer(shape) if _is_a_time(data, time.start())]
    for start, end in spans[:ARGUMENT_LIMIT]:
        argument = _ARGUMENT.search(data, max(0, start - 24), start)
        name = argument[1].decode().split("_") if argument else None
        if name and (name[-1] not in (*CLOCKS, "at") or name[0] in (*BOUNDS, *POSITIONS)):
            ids[data[start:end]] = True
    return _cut(data, spans)


def _is_a_time(data: bytes, start: int) -> bool:
    """A ten-digit number is one only if it counts the seconds from 1970 to about now."""
    digits = data[start : start + 10]
    return _starts_a_word(data, start) and (len(digits) < 10 or not digits.isdigit() or digits[:2] in (b"17", b"18"))


def _without_ids(data: bytes, ids: dict[bytes, bool], *, is_call: bool) -> bytes:
    spans: list[tuple[int, int]] = []
    for run in _HEX_RUN.finditer(data.translate(_HEX_SHAPE)):
        start, end = run.span()
        found = data[start:end]
        if not (found.isdigit() or found.isalpha() or data[end : end + 1].isalpha()) and _starts_a_word(data, start):
            ids[found] = len(spans) < ARGUMENT_LIMIT and _is_an_item(data[max(0, start - 40) : start], is_call=is_call)
            spans.append((start, end))
    return _cut(data, spans)


def _is_an_item(before: bytes, *, is_call: bool) -> bool:
    if is_call and (passed := _PASSED.search(before)):
        name = plain_words(passed[1] or b"")
        if name[-1:] != [b"id"]:
            return _NOT_A_SUBJECT.isdisjoint(name)
        return True  # The ids of requests and their like are gone by now.
    return bool(_NAMES_AN_ITEM.search(before))


def _starts_a_word(data: bytes, start: int) -> bool:
    before = data[start - 1 : start]
    return not (before.isalnum() or (before == b"." and data[start - 2 : start - 1].isdigit())) or before == b"x"


def _cut(data: bytes, spans: list[tuple[int, int]]) -> bytes:
    edges = [0, *(edge for span in spans for edge in span), len(data)]
    return b"#".join([data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])
