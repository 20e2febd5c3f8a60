"""Sort files that were handed over in one heap into cases and the documents of a table's rows."""

from pathlib import Path

from brakes.errors import InputError
from brakes.files.cases import TABLE_TYPES, read_cases
from brakes.files.folders import DocumentFolder, entries, is_case_file
from brakes.files.items import Notice, Reading
from brakes.files.tables.columns import Names
from brakes.schemas.policy import Policy
from brakes.wording import excerpt


def sort_out(heap: Path, aside: Path, policy: Policy, reading: Reading, apart: bool) -> tuple[list[Path], Path | None]:
    """The paths and the `documents` folder for `read_cases`. Files that belong to a row are moved into `aside`.

    Several loose documents could be one person's or several people's, so they are cases only if they are `apart`.
    """
    inside = entries(heap)
    while len(inside) == 1 and inside[0].is_dir():
        if any(map(is_case_file, within := entries(inside[0]))) or (not apart and _is_one_document(within)):
            return inside, None
        inside = within
    if any(map(is_case_file, inside)):
        raise InputError("a case.json belongs in its case's folder; add that folder, or give the case's id")
    tables = [each for each in inside if _is_table(each)]
    others = [each for each in inside if each not in tables and each.suffix.lower() not in (".yaml", ".yml")]
    if not (tables or others):
        raise InputError("there are no cases in these files")
    if not others:
        return tables, None
    if not tables:
        if len(loose := [each.name for each in others if each.is_file()]) > (len(others) == 1) and not apart:
            raise InputError(
                f"{excerpt(', '.join(loose[:20]))}: could be one person's documents or several people's; "
                "add them again, and say which"
            )
        return [each for path in others for each in _cases_in(path)], None

    ids = [item.id for item in read_cases(tables, policy, reading) if not isinstance(item, Notice) and item.id]
    names, cases = Names(policy, reading, (), None, None), list(tables)
    unclaimed = set(DocumentFolder(others[0].parent, names, ids).by_id[None])
    if len(others) == 1 and others[0].is_dir() and others[0].name in unclaimed and entries(others[0]):
        left = DocumentFolder(others[0], names, ids).by_id[None]
        if len(left) < len(entries(others[0])):  # a folder that holds the rows' documents
            others, unclaimed = entries(others[0]), set(left)
    aside.mkdir()
    for path in others:
        if path.name in unclaimed and (path.is_dir() or apart):
            cases += _cases_in(path)
        else:  # One that no row claims gets a notice.
            path.rename(aside / path.name)
    return cases, aside if entries(aside) else None


def _is_table(path: Path) -> bool:
    return path.is_file() and path.suffix.lower() in TABLE_TYPES


def _is_one_document(paths: list[Path]) -> bool:
    return len(paths) == 1 and paths[0].is_file() and not _is_table(paths[0])


def _cases_in(path: Path) -> list[Path]:
    """A folder of folders holds a case in each."""
    within = entries(path) if path.is_dir() else []
    return within if within and all(each.is_dir() for each in within) else [path]
