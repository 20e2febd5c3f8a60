"""Write decisions and bad rows as CSV, xlsx or JSON Lines."""

import csv
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import BinaryIO

import orjson

from brakes.errors import InputError
from brakes.files.items import BadRow
from brakes.files.results.drafts import replacing
from brakes.files.results.xlsx import workbook_rows
from brakes.schemas.decision import Decision, Evidence, Missing, Quote
from brakes.schemas.fact import NUMERIC, Value
from brakes.schemas.policy import Policy
from brakes.wording import show_value

Result = Decision | BadRow
Write = Callable[[Result], object]

_BEFORE = ("id", "outcome")
_AFTER = ("questions", "evidence", "stop", "notes", "error", "cost_usd", "run_id", "why_asked")
_MET = {True: "met", False: "not met", None: "unknown"}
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
    if not (writer := _WRITERS.get(shown.suffix.lower())):
        raise InputError(f"{shown}: results can be written as {', '.join(_WRITERS)}; use one of these extensions")
    try:
        _check_target(shown, target, [Path(each) for each in inputs if each is not None])
    except OSError as error:
        raise InputError(f"{shown}: cannot be written: {error.strerror}") from None
    with replacing(target, shown) as file, writer(file, policy) as write:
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


def _header(policy: Policy) -> list[str]:
    criteria = (f"{name} (criterion)" if name in _BEFORE + _AFTER else name for name in policy.criteria)
    header = [*_BEFORE, *criteria, *_AFTER]
    for name, kind in (
        ("reasons", "result"),
        ("would_need", "result"),
        *((name, "value") for name in policy.value_types),
    ):
        header.append(f"{name} ({kind})" if name in header else name)
    return header


def _cells(result: Result, policy: Policy) -> list[str]:
    if isinstance(result, BadRow):
        return [
            result.id or "",
            "error",
            *[""] * len(policy.criteria),
            "",
            "",
            "",
            "",
            str(result),
            *[""] * (5 + len(policy.value_types)),
        ]
    met = {criterion.name: criterion.met for criterion in result.criteria}
    usd = result.used.usd
    return [
        result.id,
        result.outcome,
        *[_MET[met.get(name)] for name in policy.criteria],
        "\n".join([missing.question for missing in result.missing]),
        "\n".join([f"{each.fact}: {_grounds(each)}" for each in result.evidence]),
        f"{result.stop.reason}: {result.stop.message}" if result.stop else "",
        "\n".join(result.notes),
        "",
        "unknown" if usd is None else f"{usd:f}",
        result.run_id,
        "\n".join([_why_asked(each) for each in result.missing if each.why]),
        "\n".join(result.reasons),
        "\n".join(result.would_need),
        *[_value(result.values.get(name)) for name in policy.value_types],
    ]


def _value(value: Value | None) -> str:
    """A number is plain, so that a spreadsheet can add it up."""
    if isinstance(value, Decimal):
        return f"{value:f}"
    return "" if value is None else show_value(value) if isinstance(value, bool) else str(value)


def _why_asked(missing: Missing) -> str:
    conflict = f": {_quoted(missing.conflict)}" if missing.conflict else ""
    suggested = f"; suggested {_grounds(missing.suggestion)}" if missing.suggestion else ""
    return f"{missing.fact}: {missing.why}{conflict}{suggested}"


def _grounds(evidence: Evidence) -> str:
    value = evidence.shown if evidence.between or evidence.type == "boolean" else evidence.value
    return f"{value}, {_quoted(evidence.quotes)}" + (f", working: {evidence.working}" if evidence.working else "")


def _quoted(quotes: Iterable[Quote]) -> str:
    return " and ".join(f'"{each.quote}" ({each.place})' for each in quotes)


@contextmanager
def _json_lines(file: BinaryIO, policy: Policy) -> Iterator[Write]:
    yield lambda result: file.write(json_line(result))


@contextmanager
def _csv(file: BinaryIO, policy: Policy) -> Iterator[Write]:
    # Excel reads a file as UTF-8 only if it starts with a byte-order mark.
    with io.TextIOWrapper(file, encoding="utf-8-sig", errors="replace", newline="") as text:
        write_row = csv.writer(text).writerow
        write_row(_header(policy))
        figures = _figures(policy)
        yield lambda result: write_row(_without_formulas(_cells(result, policy), figures))


def _figures(policy: Policy) -> list[int]:
    """The columns that hold a number which Brakes worked out."""
    header, types = _header(policy), policy.value_types
    values = enumerate(types.values(), len(header) - len(types))
    return [header.index("cost_usd"), *(at for at, kind in values if kind in NUMERIC)]


def _without_formulas(cells: list[str], figures: list[int]) -> list[str]:
    if not _ANY_FORMULA.search("\n".join(["", *cells])):
        return cells
    return [cell if at in figures else _FORMULA_START.sub(r"\1'", cell) for at, cell in enumerate(cells)]


@contextmanager
def _xlsx(file: BinaryIO, policy: Policy) -> Iterator[Write]:
    with workbook_rows(file, _header(policy), _figures(policy)) as write_row:
        yield lambda result: write_row(_cells(result, policy))


_WRITERS = {".csv": _csv, ".xlsx": _xlsx, ".jsonl": _json_lines}
