"""Read JSON and JSON Lines. A case is `{"id", "fields", "documents"}`, or flat like a table's row."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from brakes.errors import InputError
from brakes.files.items import BadRow, Item, Notice, Row, Source, checked_row, encodable
from brakes.files.opening import FENCE, MEGABYTE, count_lines, open_text, os_errors
from brakes.files.tables.columns import Columns, Names
from brakes.schemas.names import name_key, part_by_key
from brakes.wording import excerpt

MAX_BYTES = 100 * MEGABYTE
MAX_NESTING = 32
_MAX_HINTED = 200
# Half of an emoji, as left by a program that cut a text short, cannot be stored or sent.
_SURROGATES = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)
_TOO_DEEP = f"a case may nest {MAX_NESTING} levels deep"


class _Repeats(dict[str, Any]):
    """An object with a key given twice. It spoils the case that holds it, and not the whole file."""

    key: str


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) == len(pairs):
        return found
    repeats = _Repeats(found)
    [(repeats.key, _)] = Counter(key for key, _ in pairs).most_common(1)
    return repeats


_NESTED = frozenset({dict, list, _Repeats})
# Not strict, so that text pasted with its tabs and line breaks is read.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def _decode(text: str) -> object:
    try:
        return _DECODER.decode(_SURROGATES.sub(lambda found: found[1] or "\ufffd", text) if "\\u" in text else text)
    except RecursionError:
        raise json.JSONDecodeError(_TOO_DEEP, text, 0) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise json.JSONDecodeError("a number has thousands of digits", text, 0) from None


def _not_json(error: json.JSONDecodeError) -> str:
    if error.msg == _TOO_DEEP:
        return _TOO_DEEP
    rest = error.doc[error.pos : error.pos + 200].lstrip()
    if not rest or error.msg.startswith("Unterminated"):
        return "not valid JSON: it ends too early"
    hint = {
        "}": "remove the comma before it",
        "]": "remove the comma before it",
        "/": "JSON has no comments",
        "#": "JSON has no comments",
        **dict.fromkeys("'“”", 'use straight double quotes (")'),
    }.get(rest[0], error.msg.removesuffix(" at").lower())
    if "trailing comma" in error.msg:  # Since Python 3.13, the error points at the comma and not past it.
        hint = "remove the comma"
    if error.msg == "Extra data":
        hint = "put several cases in a list, or one on each line of a .jsonl file"
    return f"not valid JSON at column {error.colno}, {excerpt(rest, 20)!r}; {hint}"


def load_json(path: Path, encoding: str) -> object:
    with os_errors(path):
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a JSON file may have {MAX_BYTES // MEGABYTE} MB; JSON Lines has no such limit")
    with open_text(path, encoding) as file:
        text = re.sub(rf"\A\s*{FENCE}\w*|{FENCE}\s*\Z", "", file.read())
    if not text.strip():
        raise InputError(f"{path}: is empty")
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: {_not_json(error)}") from None


def json_source(path: Path, names: Names, label: str) -> Source:
    data, place = load_json(path, names.reading.encoding), encodable(path)
    if type(data) is dict:
        data = _unwrapped(data, names)
    for record in data if isinstance(data, list) else [data]:
        see_currencies(record, names, place)
    if not isinstance(data, list):
        return Source(1, lambda: JsonCases(names).read(data, place, label))
    if not data:
        raise InputError(f"{path}: holds no cases")

    def read() -> Iterator[Item]:
        records = JsonCases(names)
        for number, record in enumerate(data, 1):
            yield from records.read(record, f"{place}: case {number}", f"{label}-{number}")

    return Source(len(data), read)


def _unwrapped(data: dict[str, Any], names: Names) -> object:
    """The list in `{"cases": [...]}`, or under any other name in an object that is not a case itself."""
    if isinstance(data.get("cases"), list):
        return data["cases"]
    lists = [value for value in data.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    return lists[0] if len(lists) == 1 and "fields" not in data and not names.count_known(list(data)) else data


def json_lines_source(path: Path, names: Names, label: str) -> Source:
    encoding = names.reading.encoding
    height = count_lines(path, encoding)
    with open_text(path, encoding) as file:
        first = next(filter(None, map(str.strip, file)), None)
    if first is None:
        raise InputError(f"{path}: is empty")
    if first == "{" or first.startswith("["):
        return json_source(path, names, label)
    with open_text(path, encoding) as file:
        for line, text in enumerate(file if names.currencies.unstated else (), 1):
            with suppress(json.JSONDecodeError):
                see_currencies(_decode(text.lstrip("\ufeff")), names, f"{encodable(path)}:{line}")

    def read() -> Iterator[Item]:
        records, place = JsonCases(names), encodable(path)
        with open_text(path, encoding) as file:
            filled = ((line, text) for line, text in enumerate(file, 1) if text.strip()[:3] not in ("", FENCE))
            for number, (line, text) in enumerate(filled, 1):
                try:
                    # Files that were joined keep their byte-order marks.
                    record = _decode(text.lstrip("\ufeff"))
                except json.JSONDecodeError as error:
                    yield BadRow(None, f"{place}:{line}", _not_json(error))
                else:
                    yield from records.read(record, f"{place}:{line}", f"{label}-{number}")

    return Source(height, read)


def see_currencies(record: object, names: Names, place: str) -> None:
    for cells in (record, record.get("fields")) if isinstance(record, dict) else ():
        for name, cell in cells.items() if isinstance(cells, dict) else ():
            if isinstance(cell, str) and (fact := names.fact(name)) in names.currencies.unstated:
                names.currencies.see(str(fact), cell, place)
            elif isinstance(cell, list) and (listed := names.fact(name)) in names.policy.lists:
                _see_parts(str(listed), cell, names, place)


def _see_parts(listed: str, items: list[object], names: Names, place: str) -> None:
    parts = part_by_key(names.policy.lists[listed])
    for key, cell in (pair for item in items if isinstance(item, dict) for pair in item.items()):
        if isinstance(cell, str) and (part := f"{listed}.{parts.get(name_key(key))}") in names.currencies.unstated:
            names.currencies.see(part, cell, place)


class JsonCases:
    """Turns objects into cases. Each set of keys is worked out once, and each hint is given once."""

    def __init__(self, names: Names) -> None:
        self.columns = lru_cache(maxsize=256)(lambda keys, inner: Columns(keys, names, fields_only=inner))
        self.hinted: set[str] = set()

    def read(self, record: object, place: str, default_id: str) -> Iterator[Item]:
        if not isinstance(record, dict):
            yield BadRow(None, place, f'a case is an object such as {{"id": "a1"}}, not a {type(record).__name__}')
            return
        outer = dict(record)
        inner = outer.pop("fields", None) or {}
        cells = list(outer.values())
        columns: Columns = self.columns(tuple(outer), False)
        case_id = columns.id_of(cells) or default_id
        row: Row | BadRow
        try:
            _check_shape(record, 1)
            if not isinstance(inner, dict):
                raise ValueError("fields: should map each fact's name to its value")
            yield from self._hints(columns, cells, place)
            case = columns.case(cells, case_id, default_id)
            if inner:
                columns, cells = self.columns(tuple(inner), True), list(inner.values())
                yield from self._hints(columns, cells, place)
                for name, value in columns.fields(cells).items():
                    if name in case["fields"] and case["fields"][name] != value:
                        raise ValueError(f"{excerpt(name)} is given twice, inside `fields` and beside it")
                    case["fields"][name] = value
            row = checked_row(case, place)
        except ValueError as error:
            row = BadRow(case_id, place, str(error))
        yield row

    def _hints(self, columns: Columns, cells: list[object], place: str) -> list[Notice]:
        if len(self.hinted) > _MAX_HINTED or not (new := {name for _, name in columns.others} - self.hinted):
            return []
        self.hinted |= new
        return [Notice(place, hint) for hint in columns.hints([cells], only=new)]


def _check_shape(value: dict[str, Any] | list[Any], depth: int) -> None:
    if depth > MAX_NESTING:
        raise ValueError(_TOO_DEEP)
    if type(value) is _Repeats:
        raise ValueError(f"the key {excerpt(value.key)!r} is given twice; remove one")
    for inner in value.values() if isinstance(value, dict) else value:
        if type(inner) in _NESTED:
            _check_shape(inner, depth + 1)
