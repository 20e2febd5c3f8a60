"""Decide what each column or key stands for, and turn a record into a case."""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from copy import copy
from datetime import date
from difflib import get_close_matches
from functools import cached_property, lru_cache
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from brakes.files.currencies import Currencies
from brakes.files.items import BadRow, ItemRow, Reading, Row, ScanStore, checked_row
from brakes.files.opening import os_errors
from brakes.files.tables.part_columns import PartColumn, part_columns, spellings_of
from brakes.schemas.fact import Fact
from brakes.schemas.lists import typed_list
from brakes.schemas.names import list_of
from brakes.schemas.policy import Policy, name_key
from brakes.schemas.values import SPREADSHEET_ERRORS, as_text, is_missing, parse_value, tidy
from brakes.wording import excerpt

_OWNERS = ("case", "application", "applicant", "claim", "record", "customer", "client", "employee", "student", "person")
_ID_KEYS = (
    "id",
    *(owner + ending for owner in _OWNERS for ending in ("id", "no", "number", "ref", "reference")),
    *("ref", "reference", "refno", "referenceno", "referencenumber", "identifier", "uuid"),
)
# Where each row is a member, `id` may well be the member's own.
_GROUPS = ("household", "family", "case", "application", "claim")
_GROUP_KEYS = tuple(group + ending for ending in ("id", "no", "number", "ref", "reference", "") for group in _GROUPS)
_TEXT_KEYS = {
    word + plural
    for word in ("text", "document", "note", "casenote", "letter", "statement", "comment", "narrative")
    for plural in ("", "s")
}
_AS_OF_KEYS = ("asof", "asofdate")
_AS_OF = Fact(type="date", question="On which date is the policy applied?", min=date(1950, 1, 1))
_WITH_UNIT = re.compile(r"(.+)[(\[](.+)[)\]]", re.DOTALL)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")
_PROSE_WORDS = 8


class Names:
    """The names that mean something under a policy."""

    def __init__(
        self, policy: Policy, reading: Reading, looked_up: Collection[str], as_of: date | None, scans: ScanStore | None
    ) -> None:
        self.as_of = as_of or date.today()
        self.policy = policy
        self.looked_up = looked_up
        self.scans = scans
        self.reading = reading
        self.id_keys: tuple[str, ...] = (name_key(reading.id_column),) if reading.id_column else _ID_KEYS
        is_grouped = policy.lists and not reading.id_column
        self.group_keys = tuple(key for key in _GROUP_KEYS if key not in policy.fact_by_key) if is_grouped else ()
        self.id_keys += self.group_keys
        self.parts = spellings_of(policy)
        self.text_keys = _TEXT_KEYS | set(map(name_key, reading.text_columns))
        self.currencies = Currencies(policy, reading.conventions)
        self.fact = lru_cache(maxsize=4096)(self._fact)
        self._file: Path | None = None

    def in_file(self, path: Path) -> "Names":
        """The same, for the cases of one table or JSON file."""
        names = copy(self)
        names._file = path
        return names

    @cached_property
    def location(self) -> str | None:
        """Tells the file from any that has another path."""
        return sha256(bytes(self._file.resolve())).hexdigest()[:16] if self._file else None

    @cached_property
    def edition(self) -> str | None:
        """Tells the file from any other, and from next week's of the same name."""
        if self._file is None:
            return None
        place = sha256(bytes(self._file.resolve()))
        with os_errors(self._file), self._file.open("rb") as file:
            return file_digest(file, lambda: place).hexdigest()[:16]

    def _fact(self, name: str) -> str | None:
        """`Age (years)` is the fact `age` only if that is its unit, since `Income (monthly)` may be another thing."""
        facts = self.policy.fact_by_key
        if (fact := self.policy.fact_named(name)) or not (parts := _WITH_UNIT.fullmatch(name[:200])):
            return fact
        fact = facts.get(name_key(parts[1]))
        return fact if fact and _is_unit_of(parts[2], self.policy.facts[fact]) else None

    def count_known(self, cells: Sequence[object]) -> int:
        names = {tidy(cell) for cell in cells if isinstance(cell, str) and 0 < len(cell) < 200}
        known = (self.text_keys, self.id_keys, *self.parts)
        return sum(bool(self.fact(name)) or any(self.key(name) in keys for keys in known) for name in names)

    def key(self, name: str) -> str:
        """Its `name_key`, less a unit in brackets if that is the unit of the part that it names."""
        if self.policy.lists and (split := _WITH_UNIT.fullmatch(name[:200])):
            key = name_key(split[1])
            for listed, part in (
                [self.parts.in_full[key]] if key in self.parts.in_full else self.parts.bare.get(key, ())
            ):
                if _is_unit_of(split[2], self.policy.fact(f"{listed}.1.{part}")):
                    return key
        return name_key(name)

    def nearest(self, name: str, facts: Sequence[str]) -> str | None:
        """The one of these facts that the name is probably meant for."""
        key = name_key(name[:200])
        keys = {spelling: fact for spelling, fact in self.policy.fact_by_key.items() if fact in facts}
        if close := get_close_matches(key, keys, n=1, cutoff=0.75):
            return keys[close[0]]
        words = _words(name[:200])
        within = (fact for fact in facts if _covers(words, _words(fact)) or _covers(_words(fact), words))
        return next(within, None) if len(key) > 2 else None


def _is_unit_of(words: str, fact: Fact) -> bool:
    return name_key(words) in ("yn", "yesno", name_key(fact.unit or ""))


def _covers(words: set[str], others: set[str]) -> bool:
    return all(get_close_matches(word, words, n=1, cutoff=0.85) for word in others)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


class Columns:
    """The role of each column. In a case's own `fields`, every name is a fact or is just kept."""

    def __init__(
        self, header: Sequence[str], names: Names, *, fields_only: bool = False, title: str | None = None
    ) -> None:
        """Only a table has a `title`, and only its rows can be the items of a list."""
        self.names = names
        self.fields_only = fields_only
        self.header = [tidy(name) for name in header]
        keys = ["" if fields_only else name_key(name) for name in self.header]
        self.parts: list[PartColumn] = []
        if title is not None and names.policy.lists:
            self.parts = part_columns(list(map(names.key, self.header)), title, names.policy, names.parts)
        taken = {each.at for each in self.parts if each.part != "name"}
        id_keys = (*names.group_keys, *names.id_keys) if self.parts else names.id_keys
        self.id_at = next((keys.index(key) for key in id_keys if key in keys), None)
        self.facts: list[tuple[int, str, Fact]] = []
        self.texts: list[tuple[int, str]] = []
        self.others: list[tuple[int, str]] = []
        self.as_of_at: int | None = None
        seen: set[str] = set()
        for at, (name, key) in enumerate(zip(self.header, keys, strict=True)):
            unique = f"{name} ({at + 1})" if name in seen else name
            seen.add(name)
            if at in taken:
                continue
            if fact := names.fact(name):
                self.facts.append((at, fact, names.policy.fact(fact)))
            elif key in _AS_OF_KEYS:
                self.as_of_at = at
            elif key in names.text_keys:
                self.texts.append((at, unique))
            elif name and at != self.id_at:
                self.others.append((at, unique))

    def id_of(self, cells: Sequence[object]) -> str | None:
        if self.id_at is None or self.id_at >= len(cells):
            return None
        cell = cells[self.id_at]
        return None if cell is None or isinstance(cell, list | dict) else as_text(cell) or None

    def fields(self, cells: Sequence[object]) -> dict[str, object]:
        """Raises ValueError naming every bad cell, so that one round of corrections is enough."""
        fields = {name: cells[at] for at, name in self.others}
        return self._read(self.facts, cells, fields)

    def items(self, cells: Sequence[object]) -> dict[str, dict[str, object]]:
        """The row's item of each list. A row that is an item of one list is not a blank item of another."""
        items: dict[str, dict[str, object]] = {each.listed: {} for each in self.parts}
        for key, value in self._read([(each.at, each.key, each.fact) for each in self.parts], cells, {}).items():
            listed, _, part = key.partition(".")
            items[listed][part] = value
        return {listed: item for listed, item in items.items() if item} or items

    def _read(
        self, columns: Sequence[tuple[int, str, Fact]], cells: Sequence[object], fields: dict[str, object]
    ) -> dict[str, object]:
        conventions, currencies = self.names.reading.conventions, self.names.currencies
        faults = []
        for at, name, fact in columns:
            try:
                value = (typed_list if fact.of else parse_value)(fact, cells[at], conventions)
            except ValueError as error:
                faults.append(f"{excerpt(self.header[at])}: {error}")
                continue
            if currencies.refusals and value is not None and (mixed := currencies.refusal(name)):
                faults.append(f"{excerpt(self.header[at])}: {mixed}")
            if value is not None and fields.setdefault(name, value) != value:
                faults.append(f"{name} is given twice, as {excerpt(str(fields[name]))} and as {excerpt(str(value))}")
        if faults:
            raise ValueError(". ".join(faults))
        return fields

    def case(self, cells: Sequence[object], case_id: str, default_id: str) -> dict[str, Any]:
        case: dict[str, Any] = {"id": case_id, "fields": self.fields(cells)}
        if self.id_of(cells) is None:
            case["numbered_in"] = self.names.edition
        if (number := _last_number(case_id)) and number == _last_number(default_id):
            case["counted_in"] = self.names.location
        if self.texts:
            case["documents"] = [each for at, name in self.texts for each in _documents(name, cells[at])]
        if self.as_of_at is not None:
            try:
                case["as_of"] = parse_value(_AS_OF, cells[self.as_of_at], self.names.reading.conventions)
            except ValueError as error:
                raise ValueError(f"{self.header[self.as_of_at]}: {error}") from None
        return case

    def row(self, cells: Sequence[object], place: str, default_id: str, comments: str) -> Row | BadRow:
        case_id = default_id if self.id_at is None else self.id_of(cells)
        if case_id is None:
            return BadRow(None, place, f"{self.header[self.id_at or 0]}: is empty; give the case an id")
        if case_id in SPREADSHEET_ERRORS:
            return BadRow(None, place, f"the id {SPREADSHEET_ERRORS[case_id]}")
        if "E+" in case_id and _ROUNDED.fullmatch(case_id):
            return BadRow(case_id, place, "a spreadsheet has rounded this id; format its column as text and save again")
        try:
            case = self.case(cells, case_id, default_id)
            if comments:
                case["documents"] = [*case.get("documents", ()), {"name": "comments on cells", "text": comments}]
            row = checked_row(case, place)
            if self.parts and isinstance(row, Row):
                row = ItemRow(*row)
                row.items = self.items(cells)
            return row
        except ValueError as error:
            return BadRow(case_id, place, str(error))

    def absent_facts(self) -> list[str]:
        present = {list_of(name) for _, name, _ in self.facts} | {each.listed for each in self.parts}
        return [name for name in self.names.policy.facts if name not in present]

    def absent_parts(self) -> list[str]:
        present, facts = {each.key for each in self.parts}, self.names.policy.facts
        parts = (f"{each.listed}.{part}" for each in self.parts for part in facts[each.listed].of if part != "name")
        return [part for part in dict.fromkeys(parts) if part not in present]

    def hints(self, sample: Sequence[Sequence[object]], only: Container[str] | None = None) -> Iterator[str]:
        """About columns that are ignored but look as if they were meant to be read."""
        absent = self.absent_facts()
        for at, name in self.others:
            if only is not None and name not in only:
                continue
            cells = [cells[at] for cells in sample if at < len(cells)]
            shown = repr(excerpt(name))
            if any(isinstance(cell, dict) and self.names.count_known(list(cell)) for cell in cells):
                yield f"what is inside {shown} is not read; if it holds the facts, name it 'fields'"
            elif fact := self.names.nearest(name, absent):
                yield f"{shown} is not read; if it is the fact {fact!r}, rename it or add it to that fact's aliases"
            elif not self.fields_only and any(map(_is_prose, cells)):
                yield f"{shown} is not read; to use its text as a document, pass --text-column {shown}"
            elif self.id_at is None and not self.fields_only and name.casefold().endswith((" id", "_id")):
                yield f"cases are numbered; to name them by {shown}, pass --id-column {shown}"


def _last_number(case_id: str) -> str:
    return case_id[len(case_id.rstrip("0123456789")) :].lstrip("0")


def _is_prose(cell: object) -> bool:
    if isinstance(cell, list):
        return any(isinstance(each, dict) and "text" in each for each in cell)
    return isinstance(cell, str) and cell.count(" ") >= _PROSE_WORDS


def _documents(name: str, given: object) -> list[object]:
    """A cell is one text. JSON may also list texts or documents, or map names to texts."""
    if isinstance(given, str) and given in SPREADSHEET_ERRORS:
        raise ValueError(f"{name}: {SPREADSHEET_ERRORS[given]}")
    if isinstance(given, dict):
        given = [given] if "text" in given else [{"name": key, "text": text} for key, text in given.items()]
    if not isinstance(given, list):
        return [] if is_missing(given) else [{"name": name, "text": str(given).strip()}]
    return [_document(f"{name} {number}", each) for number, each in enumerate(given, 1)]


def _document(default_name: str, given: object) -> dict[str, object]:
    if not isinstance(given, dict):
        return {"name": default_name, "text": given}
    # Without a text, the other keys are kept for the error to name.
    return {"name": str(given.get("name") or default_name)} | ({"text": given["text"]} if "text" in given else given)
