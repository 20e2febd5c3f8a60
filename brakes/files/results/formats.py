"""Write decisions and bad rows as CSV, xlsx or JSON Lines."""

import csv
import io
import os
import pickle
import re
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, Protocol

import orjson

from brakes.errors import InputError
from brakes.files.items import BadRow
from brakes.files.results.columns import Columns
from brakes.files.results.drafts import replacing
from brakes.files.results.xlsx import NUMBER, workbook_rows
from brakes.schemas.case import Case
from brakes.schemas.decision import Decision
from brakes.schemas.policy import Policy

Result = Decision | BadRow


class Write(Protocol):
    def __call__(self, result: Result, case: Case | None = None, /) -> object:
        """With its case, a table's row keeps the input's own columns."""


# Where the list separator is a semicolon, Excel starts a new cell at each one, and a new row at each line break.
_FORMULA_START = re.compile(r'(^|[;\t\r\n])(?=[ "]*[-=+@\uff1d\uff0b\uff0d\uff20])')
_ANY_FORMULA = re.compile(_FORMULA_START.pattern.replace("(^|", "(", 1))  # quicker, after a line break


def json_line(result: Result) -> bytes:
    """One line of JSON. Every one has `id`, `outcome` and `run_id`."""
    if isinstance(result, BadRow):
        fields = {"id": result.id, "outcome": "error", "run_id": None, "place": result.place, "error": result.cause}
        return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)
    return result.__pydantic_serializer__.to_json(result) + b"\n"


@contextmanager
def open_results(
    path: str | os.PathLike[str], policy: Policy, inputs: Iterable[str | os.PathLike[str] | None]
) -> Iterator[Write]:
    """Gives a function that writes one result. The file is replaced only once the block has ended well."""
    shown, target = Path(path), Path(os.path.realpath(path))
    if (suffix := shown.suffix.lower()) not in SUFFIXES:
        raise InputError(f"{shown}: results can be written as {', '.join(SUFFIXES)}; use one of these extensions")
    try:
        _check_target(shown, target, [Path(each) for each in inputs if each is not None])
    except OSError as error:
        raise InputError(f"{shown}: cannot be written: {error.strerror}") from None
    with replacing(target, shown) as file, writing(file, suffix, policy, target.parent) as write:
        yield write


def _check_target(shown: Path, target: Path, inputs: list[Path]) -> None:
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise InputError(f"{shown}: is not a file that may be written; choose another name")
    around = [
        path for path in (target, *target.parents, *(shown.parent.resolve() / shown.name).parents) if path.exists()
    ]
    identities = {_identity(path) for path in around}
    for given in filter(Path.exists, inputs):
        # A link inside an input folder can lead to a file outside it.
        inside = _within(given) if target.exists() else ()
        if any(_identity(path) in identities for path in (given, *inside)):
            relation = "is inside the input folder" if given.is_dir() else "would overwrite the input"
            raise InputError(f"{shown}: {relation} {given}; write the results somewhere else")


def _within(folder: Path) -> Iterator[Path]:
    visited = set()
    for root, folders, files in os.walk(folder, followlinks=True):
        if (identity := _identity(Path(root))) in visited:
            folders.clear()
        visited.add(identity)
        yield from filter(Path.exists, (Path(root, name) for name in files))


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


@contextmanager
def writing(file: BinaryIO, suffix: str, policy: Policy, scratch: Path | None = None) -> Iterator[Write]:
    """A table's rows wait in a nameless file in `scratch`, until the last of them has added its columns."""
    if suffix == ".jsonl":
        yield lambda result, case=None: file.write(json_line(result))
        return
    columns = Columns(policy)
    with TemporaryFile(dir=scratch) as waiting:
        yield lambda result, case=None: pickle.dump(columns.cells(result, case), waiting)
        waiting.seek(0)
        with _TABLES[suffix](file, columns.header, columns.figures) as write_row:
            while waiting.peek(1):
                cells = pickle.load(waiting)
                write_row(cells + [""] * (len(columns.header) - len(cells)))


@contextmanager
def _csv(file: BinaryIO, header: list[str], figures: Container[int]) -> Iterator[Callable[[list[str]], object]]:
    # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
    with io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="") as text:
        write_row = csv.writer(text).writerow
        write_row(_without_formulas(header, ()))
        yield lambda cells: write_row(_without_formulas(cells, figures))


def _without_formulas(cells: list[str], figures: Container[int]) -> list[str]:
    """A fact may have been text under an earlier version of the policy, so a column of figures is checked too."""
    if not _ANY_FORMULA.search("\n".join(["", *cells])):
        return cells
    return [
        cell if not cell or (at in figures and NUMBER.fullmatch(cell)) else _FORMULA_START.sub(r"\1'", cell)
        for at, cell in enumerate(cells)
    ]


_TABLES = {".csv": _csv, ".xlsx": workbook_rows}
SUFFIXES = (*_TABLES, ".jsonl")
