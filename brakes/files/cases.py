"""Read cases from any mix of files and folders, as one stream."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, suppress
from datetime import date
from functools import cache, partial
from itertools import islice
from pathlib import Path

from brakes.errors import InputError
from brakes.files.currencies import SURVEYED_CASES
from brakes.files.documents import DOCUMENT_TYPES
from brakes.files.folders import CASE_FILE, DocumentFolder, document_case, entries, folder_case, is_case_file, is_junk
from brakes.files.items import BadRow, Item, Notice, Reading, Row, ScanStore, Source, encodable
from brakes.files.opening import codec, os_errors
from brakes.files.tables.columns import Names
from brakes.files.tables.delimited import delimited_source
from brakes.files.tables.json_cases import json_lines_source, json_source, load_json, see_currencies
from brakes.files.tables.list_rows import with_lists_joined
from brakes.schemas.policy import Policy
from brakes.wording import excerpt, suggest

Opener = Callable[[Path, Names, str], Source]


def _workbook_source(path: Path, names: Names, label: str) -> Source:
    from brakes.files.tables.workbook import workbook_source

    return workbook_source(path, names, label)


def _document_source(path: Path, names: Names, label: str) -> Source:
    return Source(1, partial(document_case, path, names, label))


def _folder_source(folder: Path, names: Names, label: str) -> Source:
    with suppress(InputError):  # It spoils only its own case, when that is read.
        for path in filter(is_case_file, entries(folder) if names.currencies.unstated else ()):
            see_currencies(load_json(path, names.reading.encoding), names, encodable(path))
    return Source(1, partial(folder_case, folder, names, label))


_DATA: dict[str, Opener] = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), delimited_source),
    **dict.fromkeys((".xlsx", ".xlsm"), _workbook_source),
    ".json": json_source,
    **dict.fromkeys((".jsonl", ".ndjson"), json_lines_source),
}
TABLE_TYPES = tuple(_DATA)
_OPENERS = _DATA | dict.fromkeys(DOCUMENT_TYPES, _document_source)


class Cases:
    """Cases, bad rows and notices in input order. `estimate` is about how many cases there are."""

    def __init__(self, sources: list[Source], names: Names) -> None:
        self._sources = sources
        self._names = names
        self.estimate = sum(source.estimate for source in sources)

    def __iter__(self) -> Iterator[Item]:
        folder = None
        if documents := self._names.reading.documents:
            folder = DocumentFolder(documents, self._names, self._ids())
            yield from folder.leftovers()
        currencies = self._names.currencies
        if self.estimate > 1:
            rows = (item for item in self._joined(folder) if isinstance(item, Row))
            currencies.survey(row.case for row in islice(rows, SURVEYED_CASES))
        for item in self._joined(folder):
            yield Row(currencies.checked(item.case), item.place) if isinstance(item, Row) else item

    def _joined(self, folder: DocumentFolder | None) -> Iterator[Item]:
        # The empty name is a temporary file with a small cache, so a million ids take no more memory than a few.
        with closing(sqlite3.connect("", check_same_thread=False)) as seen:
            seen.execute("create table ids (id text primary key, place text) without rowid")
            cursor = seen.cursor()
            for item in self._items():
                if isinstance(item, Notice):
                    yield item
                else:
                    item = _unless_repeated(item, cursor)
                    yield folder.join(item) if folder and isinstance(item, Row) else item

    def _items(self) -> Iterator[Item]:
        items = (item for source in self._sources for item in source.read())
        has_lists = any(source.has_item_rows for source in self._sources)
        return with_lists_joined(items, self._names.policy) if has_lists else items

    def _ids(self) -> Iterator[str]:
        items = (item for source in self._sources for item in source.read() if not isinstance(item, Notice))
        return (item.id for item in items if item.id)


def _unless_repeated(item: Row | BadRow, seen: sqlite3.Cursor) -> Row | BadRow:
    case_id = item.id
    if case_id is None or seen.execute("insert or ignore into ids values (?, ?)", (case_id, item.place)).rowcount:
        return item
    [first] = seen.execute("select place from ids where id = ?", (case_id,)).fetchone()
    cause = f"duplicate id {excerpt(case_id)!r}, first at {first}; give each case its own"
    return BadRow(case_id, item.place, cause if isinstance(item, Row) else f"{item.cause}. {cause}")


def read_cases(
    paths: Iterable[str | os.PathLike[str]],
    policy: Policy,
    reading: Reading | None = None,
    *,
    looked_up: Collection[str] = (),
    as_of: date | None = None,
    scans: ScanStore | None = None,
) -> Cases:
    """Check every path now, and read its cases as they are asked for.

    A file that cannot be read at all is an InputError here, before any case can cost money.
    `looked_up` names the facts that lookups may give, so that no notice misses them.
    A case that its fields decide on `as_of`, by default today, has its pictures left unopened.
    With `scans`, a picture that an earlier run read is not read again.
    """
    reading = reading or Reading()
    codec(reading.encoding)
    if reading.documents and not entries(reading.documents):
        raise InputError(f"{reading.documents}: the folder is empty")
    names = Names(policy, reading, looked_up, as_of, scans)
    given = [Path(path) for path in paths]
    # A pattern such as `letters/*` takes in lock files and thumbnails too.
    wanted = [path for path in given if not (is_junk(path) and path.is_file())] or given
    found = [each for path in wanted for each in _expand(path)]
    _refuse_loose_papers(wanted, {path for path, opener in found if opener is _folder_source})
    labels = [path.resolve().name if opener is _folder_source else path.stem for path, opener in found]
    uses = Counter(labels)
    labels = [label if uses[label] == 1 else path.as_posix() for (path, _), label in zip(found, labels, strict=True)]
    sources = [
        opener(path, names if opener is _folder_source else names.in_file(path), encodable(label))
        for (path, opener), label in zip(found, labels, strict=True)
    ]
    return Cases(sources, names)


def _refuse_loose_papers(named: list[Path], case_folders: set[Path]) -> None:
    """Nothing tells one person's papers from several people's letters, unless a case file or a folder for each does."""
    given = set(named)
    # `all/*` says what `all` does.
    is_whole = cache(lambda parent: len(inside := entries(parent)) > 1 and given.issuperset(inside))
    for path in filter(case_folders.__contains__, named):
        inside = entries(path)
        if len(inside) > 1 and not any(map(is_case_file, inside)) and not is_whole(path.parent):
            files = excerpt(", ".join(each.name for each in inside[:20]))
            raise InputError(
                f"{path}: its {len(inside):,} files ({files}) could be one person's or several people's; "
                f"for one case, add a {CASE_FILE} holding {{}} or pass a folder that holds a folder for each case, "
                f"and for a case per file, pass {path / '*'}"
            )


def _expand(path: Path) -> list[tuple[Path, Opener]]:
    with os_errors(path):
        path.stat()
    if not path.is_dir():
        return [(path, _opener(path))]
    if not (inside := entries(path)):
        raise InputError(f"{path}: the folder is empty")
    folders = {each for each in inside if each.is_dir()}
    loose = [each for each in inside if each not in folders and each.suffix.lower() not in _DATA]
    if any(map(is_case_file, inside)) or loose == inside:
        return [(path, _folder_source)]
    if loose:
        other = next(each for each in inside if each not in loose)
        pattern = f"{path / '*'}{os.sep if folders else other.suffix}"
        # Guessing would merge several people into one case, or split one person into several.
        raise InputError(
            f"{path}: holds both {loose[0].name!r} and {other.name!r}, so it could be one case or several; "
            f"for one, add a {CASE_FILE} holding {{}}, and for several, name them, as in {pattern}"
        )
    return [(each, _folder_source if each in folders else _opener(each)) for each in inside]


def _opener(path: Path) -> Opener:
    if not (opener := _OPENERS.get(suffix := path.suffix.lower())):
        if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
            raise InputError(f"{path}: {suffix} files cannot be read; save it as .xlsx or .csv")
        raise InputError(f"{path}: cases cannot be read from this kind of file" + suggest("", _OPENERS))
    if not path.is_file():
        raise InputError(f"{path}: is not a regular file")
    return opener
