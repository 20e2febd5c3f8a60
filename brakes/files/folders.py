"""Folders of documents: a case of their own, or the papers of a case in a table."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from brakes.errors import InputError
from brakes.files.documents import Papers
from brakes.files.items import BadRow, Item, Notice, Reading, Row, printable
from brakes.files.json_cases import Records, load_json
from brakes.files.layout import Names
from brakes.files.text import os_errors
from brakes.schemas.case import MAX_DOCUMENTS, Case
from brakes.schemas.values import tidy
from brakes.wording import excerpt

CASE_FILE = "case.json"
MAX_DEPTH = 10
_JUNK = re.compile(
    r"\..*|~\$.*|~.*\.tmp|.*~|.*:zone\.identifier|thumbs\.db|desktop\.ini|__macosx|icon\r", re.IGNORECASE
)


def entries(folder: Path) -> list[Path]:
    """What a file manager shows, in its order: 2 before 10."""
    with os_errors(folder):
        return sorted((path for path in folder.iterdir() if not is_junk(path)), key=_natural_order)


def is_junk(path: Path) -> bool:
    return bool(_JUNK.fullmatch(path.name))


def is_case_file(path: Path) -> bool:
    return path.name.casefold() == CASE_FILE


def _natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name


def _files(path: Path, depth: int = 0) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif depth > MAX_DEPTH:
        raise InputError(f"a case's folders may nest {MAX_DEPTH} deep; look for a link that leads back up")
    else:
        for inner in entries(path):
            yield from _files(inner, depth + 1)


def _with_documents(case: Case, place: str, paths: list[Path], base: Path, reading: Reading) -> Row | BadRow:
    try:
        files = list(islice((file for path in paths for file in _files(path)), MAX_DOCUMENTS + 1))
    except InputError as error:
        return BadRow(case.id, place, printable(error))
    if len(files) > MAX_DOCUMENTS:
        return BadRow(case.id, place, f"a case may have {MAX_DOCUMENTS:,} documents")
    papers = Papers(reading)
    for file in files:
        papers.add_file(file, file.relative_to(base).as_posix())
    return papers.joined_to(case, place)


def document_case(path: Path, names: Names, label: str) -> Iterator[Item]:
    row = _with_documents(Case(id=label), printable(path), [path], path.parent, names.reading)
    yield row._replace(cause=row.cause.removeprefix(f"{path.name}: ")) if isinstance(row, BadRow) else row


def folder_case(folder: Path, names: Names, label: str) -> Iterator[Item]:
    place = printable(folder)
    items: list[Item] = [Row(Case(id=label), place)]
    try:
        if not (paths := entries(folder)):
            raise InputError("the folder is empty")
        if case_file := next(filter(is_case_file, paths), None):
            paths.remove(case_file)
            record = load_json(case_file, names.reading.encoding)
            items = list(Records(names).read(record, printable(case_file), label))
    except InputError as error:
        items = [BadRow(label, place, printable(error).removeprefix(f"{place}: "))]
    for item in items:
        yield _with_documents(item.case, place, paths, folder, names.reading) if isinstance(item, Row) else item


class DocumentFolder:
    """The folder given as `--documents`, where `ID/` and `ID.pdf` belong to the case with that id."""

    def __init__(self, folder: Path, reading: Reading) -> None:
        self.folder = folder
        self.reading = reading
        self.unclaimed: dict[str, list[str]] = defaultdict(list)
        for path in entries(folder):
            self.unclaimed[_key(path.name if path.is_dir() else path.stem)].append(path.name)

    def join(self, item: Row | BadRow) -> Row | BadRow:
        case_id = item.case.id if isinstance(item, Row) else item.id
        names = self.unclaimed.pop(_key(case_id or ""), None)
        if not names or isinstance(item, BadRow):
            return item
        return _with_documents(item.case, item.place, [self.folder / name for name in names], self.folder, self.reading)

    def leftovers(self) -> Iterator[Notice]:
        if names := [name for names in self.unclaimed.values() for name in names]:
            listed = excerpt(printable(", ".join(names[:40])), 160)
            message = f"{len(names):,} not read, as no case has that id: {listed}; name each ID/ or ID.pdf"
            yield Notice(str(self.folder), message)


def _key(name: str) -> str:
    return tidy(name).casefold()
