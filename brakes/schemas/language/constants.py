"""A policy's constants: single values, lists, tables by key or by band, and values by date."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any, NamedTuple

from brakes.schemas.base import Place, PlacedError
from brakes.schemas.language.trees import AS_OF, Fault, Strand, Table, Tree, Typed
from brakes.wording import excerpt, suggest

# Text, a list of texts, or a table from text to constants. What the text means depends on how it is used.
Constant = Any

OTHERWISE = "otherwise"
MAX_LEVELS = 6
_NUMBER = r"-?(?:0|[1-9]\d{0,29})(?:\.\d{1,30})?"
_DATE = re.compile(r"\d{4}-\d\d?-\d\d?")
_LOOSE_DATE = re.compile(r"\d\d?([-/.])\d\d?\1\d{4}|\d{4}([/.])\d\d?\2\d\d?")
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}
_BAND = re.compile(
    rf"(?:(?:from |at least )?(?P<low>{_NUMBER})|over (?P<over>{_NUMBER}))?"
    rf"(?:(?:^| | and )(?:up to|to|at most) (?P<high>{_NUMBER})|(?:^| | and | to )under (?P<under>{_NUMBER}))?"
)
_SHORT_BANDS = {r"(?<=\d) ?[-–] ?(?=\d)": " to ", r"(.+?)(?:\+| or more)$": r"from \1", r"(.+) or less$": r"up to \1"}


def as_written(given: object, place: Place = ()) -> Constant:
    """With every key and value as text, whether it came from YAML, JSON or Python."""
    if len(place) > MAX_LEVELS:
        raise PlacedError(place, f"a constant may nest {MAX_LEVELS} levels deep")
    if given is None:
        raise PlacedError(place, "has no value; write numbers plainly, as 14580")
    if isinstance(given, Mapping):
        table = {_text(key): as_written(value, (*place, str(key))) for key, value in given.items()}
        if loose := next((key for key in table if _LOOSE_DATE.fullmatch(key) and not _DATE.fullmatch(key)), None):
            raise PlacedError((*place, loose), "write a date as 2026-01-31")
        if place and not table:
            raise PlacedError(place, "is empty")
        if place and (dates := sum(bool(_DATE.fullmatch(key)) for key in table)) and dates < len(table):
            raise PlacedError(place, "some of its keys are dates and some are not; put one table inside the other")
        return table
    if isinstance(given, list | tuple):
        if not given or any(each is None or isinstance(each, Mapping | list | tuple) for each in given):
            raise PlacedError(place, "a list holds one or more single values; write a table as {key: value}")
        return [_text(each) for each in given]
    return _text(given)


def _text(given: object) -> str:
    if isinstance(given, bool):
        return str(given).lower()
    return f"{Decimal(str(given)):f}" if isinstance(given, float) else str(given).strip()


def literal(text: str) -> Typed:
    if re.fullmatch(_NUMBER, text):
        return Typed(Decimal(text) if "." in text else int(text), "number", written=text)
    if _DATE.fullmatch(text):
        return Typed(_day(text), "date", written=text)
    if text.casefold() in _TRUTH:
        return Typed(_TRUTH[text.casefold()], "boolean", written=text)
    return Typed(text, "text")


def _day(text: str) -> date:
    try:
        return date(*map(int, text.split("-")))
    except ValueError:
        raise ValueError(f"{text} is not a date; write it as 2026-01-31") from None


def look_up(name: str, constant: Constant, keys: Sequence[Typed]) -> Typed:
    """The entry for the keys. Where a level has dates and no date is given, it is the one in force on `as_of`."""
    search = _Search(name, keys)
    entries = search.entries(constant)
    if not entries:
        raise ValueError(f"{name} has no such entry" + suggest(str(keys[-1].tree), search.text_keys))
    if any(isinstance(entry, dict) for entry in entries):
        raise ValueError(f"{name} is a table; say which entry, as in {name}{'[key]' * (len(keys) + 1)}")
    if all(isinstance(entry, list) for entry in entries):
        return Typed(tuple(_listed(search, constant, entries)), "list")
    if any(isinstance(entry, list) for entry in entries):
        raise ValueError(f"{name} has both lists and single values; put each in [ ]")
    kinds = {literal(entry).kind: entry for entry in entries}
    if "number" in kinds and re.fullmatch(r"\W?\d[\d,. ]*[%k]?", kinds.get("text", "")):
        raise ValueError(f"{name} holds {kinds['text']!r}; write numbers plainly, as 40000 or 0.35")
    if len(kinds) > 1:
        return Typed(search.tree(constant, str), "text")
    tree = search.tree(constant, lambda entry: literal(entry).tree)
    return Typed(tree, next(iter(kinds)), written=constant if isinstance(constant, str) else None)


def has_entry(name: str, constant: Constant, keys: Sequence[Typed]) -> Tree:
    return _Search(name, keys).tree(constant, lambda entry: True, gap=False)


def wants_key(constant: Constant, keys: Sequence[Typed]) -> bool:
    """Whether these keys lead to a table that needs one more."""
    return any(isinstance(entry, dict) for entry in _Search("", keys).entries(constant))


def _listed(search: "_Search", constant: Constant, lists: list[list[str]]) -> Iterator[Strand]:
    if isinstance(constant, list):
        yield from (Strand((), literal(element)) for element in constant)
        return
    # An element that a list holds twice counts twice in a sum.
    for element, most in reduce(or_, map(Counter, lists)).items():
        for nth in range(most):
            is_held = search.tree(constant, lambda listed: listed.count(element) > nth)  # noqa: B023
            yield Strand((is_held,), literal(element))


class _Edge(NamedTuple):
    """A place on a line of values: just before one, or just after it."""

    value: Any
    is_after: bool


class _Band(NamedTuple):
    low: _Edge | None
    high: _Edge | None
    key: str


@dataclass
class _Search:
    name: str
    keys: Sequence[Typed]
    text_keys: Sequence[str] = ()  # the last that were searched
    uses_as_of: bool = False

    def entries(self, constant: Constant) -> list[Constant]:
        """Every entry that the keys could lead to."""
        found: list[Constant] = []
        self.tree(constant, found.append)
        return found

    def tree(self, constant: Constant, read: Callable[[Constant], Tree], gap: Tree = None) -> Tree:
        table = Table(self.name, self._level(constant, 0, read, gap), is_test=gap is False)
        return ("table", table, *(key.tree for key in self.keys), *[AS_OF] * self.uses_as_of)

    def _level(self, table: Constant, at: int, read: Callable[[Constant], Tree], gap: Tree) -> Tree:
        key = self.keys[at] if at < len(self.keys) else None
        if not isinstance(table, dict):
            if key:
                raise ValueError(f"{self.name} is given more keys than it has levels")
            return read(table)
        if _is_dated(table) and not (key and key.kind == "date"):
            self.uses_as_of = True
            bands, place, after = self._bands(table, Typed(AS_OF, "date")), len(self.keys), at
            missing = ("fault", Fault(f"the table {self.name} has no entry before {bands[0].key}", is_gap=True))
        elif key:
            bands, place, after = self._bands(table, key), at, at + 1
            missing = ("fault", Fault(f"the table {self.name} has no entry for this case", is_gap=True))
            missing = missing if gap is None else gap
        else:
            return read(table)
        if other := next((each for each in table if each.casefold() == OTHERWISE), None):
            missing = self._level(table[other], after, read, gap)
        stretches: list[tuple[_Edge | None, Tree]] = [(None, missing)]
        for band in bands:
            if stretches[-1][0] == band.low:
                stretches.pop()
            stretches.append((band.low, self._level(table[band.key], after, read, gap)))
            stretches += [(band.high, missing)] if band.high else []
        return _bisected(("key", place), stretches)

    def _bands(self, table: dict[str, Constant], key: Typed) -> list[_Band]:
        """In order. One with a single end runs as far as its neighbour."""
        bands = [self._band(each, key) for each in table if each.casefold() != OTHERWISE]
        bands.sort(key=lambda band: (band.low or band.high, band.low is not None))
        for at, (first, second) in enumerate(pairwise(tuple(bands))):
            end, start = first.high or second.low, second.low or first.high
            bands[at], bands[at + 1] = bands[at]._replace(high=end), second._replace(low=start)
            if not end or not start or end > start or end == bands[at].low or start == second.high:
                raise ValueError(f"the keys {first.key!r} and {second.key!r} of {self.name} overlap")
        if isinstance(key.tree, str):  # A named column need not be of the same type as the others.
            self.text_keys = list(table)
            return [band for band in bands if band.key.casefold() == key.tree.casefold()]
        return bands

    def _band(self, written: str, key: Typed) -> _Band:
        text = " ".join(written.casefold().split())
        if key.kind == "date" and _DATE.fullmatch(text):
            return _Band(_Edge(_day(text), False), None, written)
        if key.kind == "text":
            if key.fact and key.fact.choices and text not in map(str.casefold, key.fact.choices):
                raise ValueError(f"{written!r} in {self.name} is not a choice" + suggest(text, key.fact.choices))
            return _just(written.casefold(), written)
        if key.kind == "boolean" and text in _TRUTH:
            return _just(_TRUTH[text], written)
        if key.kind == "number" and (band := _number_band(text, written)):
            return band
        hint = "; write 3, 18 to 64, under 18, up to 500, over 500 or from 65" if key.kind == "number" else ""
        raise ValueError(f"{self.name} is looked up by a {key.kind}, but has the key {excerpt(written)!r}{hint}")


def _just(value: object, written: str) -> _Band:
    return _Band(_Edge(value, False), _Edge(value, True), written)


def _number_band(text: str, written: str) -> _Band | None:
    if re.fullmatch(_NUMBER, text):
        return _just(literal(text).tree, written)
    for short, long in _SHORT_BANDS.items():
        text = re.sub(short, long, text, count=1)
    if not text or not (match := _BAND.fullmatch(text)):
        return None
    ends = {end: _Edge(literal(at).tree, end in ("over", "high")) for end, at in match.groupdict().items() if at}
    low, high = ends.get("low") or ends.get("over"), ends.get("high") or ends.get("under")
    return None if low and high and low >= high else _Band(low, high, written)


def _bisected(key: Tree, stretches: list[tuple[_Edge | None, Tree]]) -> Tree:
    """Conditions that halve the stretches, each of which is given by its start, until one is left."""
    if len(stretches) == 1:
        return stretches[0][1]
    middle = len(stretches) // 2
    edge = stretches[middle][0]
    assert edge, "only the first stretch has no start"
    below, above = _bisected(key, stretches[:middle]), _bisected(key, stretches[middle:])
    return ("if", ("<=" if edge.is_after else "<", key, edge.value), below, above)


def _is_dated(table: dict[str, Constant]) -> bool:
    return bool(_DATE.fullmatch(next(iter(table))))
