"""Folders of documents: a case of their own, or the papers of a case in a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from brakes.errors import InputError
from brakes.files.documents import Papers
from brakes.files.items import BadRow, Item, Notice, Row, encodable
from brakes.files.layout.content import MAX_DEPTH
from brakes.files.opening import os_errors
from brakes.files.scans.pictures import Scanner
from brakes.files.tables.columns import Names
from brakes.files.tables.json_cases import JsonCases, load_json
from brakes.files.tables.rows import HEADER_WITHIN
from brakes.rules.evaluation import evaluate
from brakes.schemas.case import MAX_DOCUMENTS, Case, read_facts
from brakes.schemas.values import tidy
from brakes.wording import excerpt

CASE_FILE = "case.json"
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


def _with_documents(case: Case, place: str, paths: list[Path], base: Path, names: Names) -> Row | BadRow:
    try:
        files = list(islice((file for path in paths for file in _files(path)), MAX_DOCUMENTS + 1))
    except InputError as error:
        return BadRow(case.id, place, encodable(error))
    if len(files) > MAX_DOCUMENTS:
        return BadRow(case.id, place, f"a case may have {MAX_DOCUMENTS:,} documents")
    is_needed = not (names.currencies.is_surveying or _fields_decide(case, names))
    scanner = Scanner(case.id, names.scans, is_needed=is_needed)
    papers = Papers(names.reading, scanner, frozenset(file.name for file in files))
    for file in files:
        papers.add_file(file, file.relative_to(base).as_posix())
    return papers.joined_to(case, place)


def _fields_decide(case: Case, names: Names) -> bool:
    if not case.fields:
        return False
    try:
        values = read_facts(names.policy, case.fields, "fields", names.reading.conventions)
    except InputError:
        return False
    # What is to be verified counts as unknown here, so that a picture which could show it is opened.
    trusted = {name: value for name, value in values.items() if not names.policy.fact(name).verify}
    return not evaluate(names.policy, trusted, case.as_of or names.as_of).open_facts


def document_case(path: Path, names: Names, label: str) -> Iterator[Item]:
    row = _with_documents(Case(id=label), encodable(path), [path], path.parent, names)
    if isinstance(row, BadRow):
        yield row._replace(cause=row.cause.removeprefix(f"{path.name}: "))
    elif path.suffix.lower() == ".txt" and _is_table(row.case.documents[0].text, names):
        yield BadRow(label, row.place, "looks like a table of cases, not one document; rename it to end in .csv")
    else:
        yield from _tables_within(row, path.parent, names)
        yield row


def _is_table(text: str, names: Names) -> bool:
    """Excel saves tab-separated tables as .txt."""
    header, *rows = (re.split(r"[\t,;]", line) for line in text[:10_000].split("\n", 2)[:2])
    return bool(rows) and len(rows[0]) >= len(header) and names.count_known(header) > 1


def _tables_within(row: Row, folder: Path, names: Names) -> Iterator[Notice]:
    """A letter may hold a table too, so one that is less plainly a table of cases is only pointed out."""
    for document in row.case.documents:
        if document.name.lower().endswith((".txt", ".md")) and _has_rows_of_facts(document.text, names):
            message = (
                f"holds a table, and is read as part of ONE case, {row.id!r}; "
                "for a case per row, save the table as a .csv file and name that"
            )
            yield Notice(encodable(folder / document.name), message)


def _has_rows_of_facts(text: str, names: Names) -> bool:
    lines = [line for line in text[:10_000].split("\n") if line.strip()][:HEADER_WITHIN]
    for separator in ("\t", ",", ";", r"\|", "  +"):
        rows = [re.split(separator, line) for line in lines]
        for header, first, second in zip(rows, rows[1:], rows[2:], strict=False):
            # A form has a label and a value on each line, where a header has no numbers.
            if (
                1 < len(header) == len(first) == len(second)
                and not re.search(r"\d", "".join(header))
                and any(map(names.fact, header[1:] if names.count_known(first) else header))
            ):
                return True
    return False


def folder_case(folder: Path, names: Names, label: str) -> Iterator[Item]:
    place = encodable(folder)
    items: list[Item] = [Row(Case(id=label), place)]
    try:
        if not (paths := entries(folder)):
            raise InputError("the folder is empty")
        if case_file := next(filter(is_case_file, paths), None):
            paths.remove(case_file)
            record = load_json(case_file, names.reading.encoding)
            items = list(JsonCases(names).read(record, encodable(case_file), label))
        elif len(inner := _side_by_side(paths)) > 1:
            listed = excerpt(", ".join(each.name for each in inner[:20]))
            raise InputError(
                f"its folders ({listed}) could be one person's or several people's; "
                f"for one case, add a {CASE_FILE} holding {{}}, and for a case per folder, pass {inner[0].parent}"
            )
    except InputError as error:
        items = [BadRow(label, place, encodable(error).removeprefix(f"{place}: "))]
    for item in items:
        joined = _with_documents(item.case, place, paths, folder, names) if isinstance(item, Row) else item
        if isinstance(joined, Row) and not case_file:
            yield from _tables_within(joined, folder, names)
        yield joined


def _side_by_side(paths: list[Path]) -> list[Path]:
    """The folders among these, or within a folder that stands alone."""
    for _ in range(MAX_DEPTH):
        if len(paths) == 1 and paths[0].is_dir():
            paths = entries(paths[0])
    return [path for path in paths if path.is_dir()]


class DocumentFolder:
    """The folder given as `--documents`, where `A17/`, `A17.pdf` and `A17 payslip.pdf` belong to the case A17."""

    def __init__(self, folder: Path, names: Names, ids: Iterable[str]) -> None:
        self.folder = folder
        self.names = names
        candidates = {path.name: _possible_ids(path) for path in entries(folder)}
        spellings: dict[str, set[str]] = {each.casefold(): set() for some in candidates.values() for each in some}
        for case_id in ids:
            spellings.get(case_id.casefold(), set()).add(case_id)
        self.by_id: dict[str | None, list[str]] = defaultdict(list)
        for name, possible in candidates.items():
            # Letter case matters only where it tells two cases apart.
            alike = ((each, spellings[each.casefold()]) for each in possible)
            owners = (each if each in ids else min(ids) for each, ids in alike if each in ids or len(ids) == 1)
            self.by_id[next(owners, None)].append(name)

    def join(self, row: Row) -> Row | BadRow:
        if not (paths := [self.folder / name for name in self.by_id.get(row.id, ())]):
            return row
        return _with_documents(row.case, row.place, paths, self.folder, self.names)

    def leftovers(self) -> Iterator[Notice]:
        if names := self.by_id.get(None):
            listed = excerpt(encodable(", ".join(names[:40])), 160)
            message = f"{len(names):,} not read, as no case has their id: {listed}; name each ID/ or ID.pdf"
            yield Notice(str(self.folder), message)


def _possible_ids(path: Path) -> list[str]:
    """Longest first. Only a word may follow an id, and only one with a digit: `A1-2` and `Ann Lee` are other cases."""
    name = tidy(path.name if path.is_dir() else path.stem)
    starts = [name[: gap.start()] for gap in re.finditer(r"[-_ .]+(?=[^\W\d_]{2,}(?![^\W_]))", name)]
    return [name, *(start for start in reversed(starts) if re.search(r"\d", start))]
