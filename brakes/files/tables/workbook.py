"""Read the sheets of an xlsx workbook as tables."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from brakes.errors import InputError
from brakes.files.items import Item, Notice, Source, Unclear, encodable
from brakes.files.office.archive import open_archive
from brakes.files.office.sheet_xml import Rewrites, SheetScanner, as_compared
from brakes.files.opening import MEGABYTE, os_errors
from brakes.files.tables.columns import Names
from brakes.files.tables.rows import UNCLEAR, Table, TableLine, columns_of, find_header, table_source
from brakes.wording import suggest

MAX_UNPACKED = 1_000 * MEGABYTE


def workbook_source(path: Path, names: Names, label: str) -> Source:
    """Reads the sheets that were asked for, or else the only one that has a header of known names."""
    policy = names.policy
    parts = [part for fact in policy.lists.values() for part in fact.of.values()]
    with os_errors(path), path.open("rb") as file:
        try:
            with open_archive(file, ".xlsx", MAX_UNPACKED) as archive, CalamineWorkbook.from_path(path) as workbook:
                scanner = SheetScanner(archive, [*policy.facts.values(), *parts])
                tables = _tables(path, workbook, scanner, names.reading.sheets)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except Exception:  # Three libraries read it, and each has its own many ways to fail.
            raise InputError(f"{path}: is damaged, or is not a workbook; open it and save it again") from None
    headers = {name: find_header(table, names) for name, table in tables.items()}
    chosen = list(tables)
    filled = [name for name, each in headers.items() if policy.lists and each.known > 1 and each.top[each.at + 1 :]]
    listing = [name for name in filled if columns_of(tables[name], headers[name].cells, names).parts]
    if listing and not names.reading.sheets:  # The sheets that hold lists go with the one that holds the cases, if any.
        chosen = _only_one(path, [name for name in filled if name not in listing]) + listing
    elif not names.reading.sheets:
        best = max(chosen, key=lambda name: (headers[name].known, bool(headers[name].top)))
        # One known name may be chance, as on a sheet of notes that explains each column.
        needed = min(2, headers[best].known)
        chosen = [name for name, each in headers.items() if each.known >= needed and len(each.top) > each.at + 1]
        chosen = (_only_one(path, chosen) if needed or names.reading.columns else chosen[:1]) or [best]
    sources = [
        table_source(
            tables[name], headers[name], names, label if len(chosen) - len(listing) <= 1 else f"{label}-{name}"
        )
        for name in chosen
    ]
    unread = [name for name, header in headers.items() if name not in chosen and len(header.top) > 1]

    def read() -> Iterator[Item]:
        if unread:
            yield Notice(str(path), f"read the sheet {chosen[0]!r}, and not {', '.join(map(repr, unread))}")
        for source in sources:
            yield from source.read()

    return Source(sum(source.estimate for source in sources), read, any(each.has_item_rows for each in sources))


def _only_one(path: Path, sheets: list[str]) -> list[str]:
    if len(sheets) > 1:
        listed = ", ".join(map(repr, sheets))
        raise InputError(f"{path}: the sheets {listed} could each hold the cases; pass --sheet for each one to read")
    return sheets


def _tables(path: Path, workbook: CalamineWorkbook, scanner: SheetScanner, wanted: tuple[str, ...]) -> dict[str, Table]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    by_key = {sheet.name.strip().casefold(): sheet.name for sheet in sheets}
    chosen = [] if wanted else [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    for name in wanted:
        if (key := name.strip().casefold()) not in by_key:
            raise InputError(f"has no sheet {name!r}" + suggest(name, by_key.values()))
        chosen.append(by_key[key])
    if not chosen:
        raise InputError("has no visible sheet of cells")
    tables = {}
    for name in chosen:
        rewrites = scanner.scan(name).rewrites
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        place = encodable(f"{path}[{name}]" if len(sheets) > 1 else path)
        tables[name] = Table(place, partial(_lines, sheet, rewrites), sheet.height, False, name, scanner.comments(name))
    return tables


def _number(cell: float) -> int | float:
    """To the 15 digits that a spreadsheet compares."""
    if not cell.is_integer():
        cell = float(as_compared(cell))
    return int(cell) if cell.is_integer() else cell


def _lines(sheet: CalamineSheet, rewrites: Rewrites) -> Iterator[TableLine]:
    if not sheet.start:
        return
    left = sheet.start[1]
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    above: list[object] = []
    for line, row in enumerate(rows, 1):
        cells: list[object] = [
            cell.strip() if type(cell) is str
            else _number(cell) if type(cell) is float
            else cell.value if type(cell) is CellError
            else cell
            for cell in row
        ]  # fmt: skip
        fault = None
        for column, rewrite in rewrites.get(line, ()):
            if 0 <= (at := column - left) < len(cells):
                cells[at] = rewrite(cells[at], above[at] if above else "")
                fault = UNCLEAR if type(cells[at]) is Unclear else fault
        if cells.count("") < len(cells):
            yield line, cells, fault
        above = cells
