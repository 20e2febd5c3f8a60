"""Find a table's header and read each row below it as a case, whatever format the cells came from."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from brakes.errors import InputError
from brakes.files.items import BadRow, Item, Notice, Source, Unclear
from brakes.files.tables.columns import Columns, Names
from brakes.schemas.policy import name_key
from brakes.schemas.values import as_text
from brakes.wording import counted, excerpt, suggest

HEADER_WITHIN = 50
MAX_COLUMNS = 2_000
UNCLEAR = "has struck-out, white or raised text; delete that, or clear its format"
_SPLIT_NUMBER = re.compile(r"(?<![\w.-])\d{1,3}\n\d{3}(?:\.\d+)?\n")
_TOTALS = {"total", "totals", "total:", "grand total", "subtotal", "sum"}

# A row that is not blank: its line, its cells, and why it could not be split into cells, if so.
TableLine = tuple[int, Sequence[object], str | None]


class Table(NamedTuple):
    """One way to see a file as a table: a sheet, or the text split at one separator."""

    place: str
    lines: Callable[[], Iterator[TableLine]]
    height: int
    # In text, a stray separator moves every later cell to the wrong column.
    cells_can_shift: bool
    title: str  # the name of its sheet or file, which may be that of the list whose items it holds
    # What people have noted on a sheet's cells, by line.
    comments: Mapping[int, str] = {}


class Header(NamedTuple):
    known: int
    at: int
    top: list[TableLine]

    @property
    def cells(self) -> Sequence[object]:
        return self.top[self.at][1] if self.top else ()


def find_header(table: Table, names: Names) -> Header:
    """The first row with the most known names. `known` is 0 where there is none."""
    top = list(islice(table.lines(), HEADER_WITHIN))
    scores = [_score(cells[:MAX_COLUMNS], names) for _, cells, _ in top] or [0]
    return Header(max(scores), scores.index(max(scores)), top)


def _score(cells: Sequence[object], names: Names) -> int:
    known = names.count_known(cells)
    numbers = sum(not isinstance(cell, str) or cell.isdecimal() for cell in cells)
    # A row of data may hold a word such as "letter" by chance.
    return 0 if known == 1 and numbers else known


def table_source(table: Table, header: Header, names: Names, label: str) -> Source:
    """`label` starts the id of each row in a table that has no id column."""
    reading = names.reading
    if not header.top:
        raise InputError(f"{table.place}: is empty")
    if reading.columns:
        columns = columns_of(table, reading.columns, names)
        # The option also renames the columns of a table that has a header.
        skip = header.at + 1 if header.known > 1 else 0
    elif header.known:
        columns, skip = columns_of(table, header.cells, names), header.at + 1
    else:
        raise InputError(_no_header(table, header, names))
    place = f"{table.place}:{header.top[max(skip - 1, 0)][0]}"
    sample = [cells for _, cells, _ in header.top[skip:]]
    _check(columns, sample, place)
    notices = [Notice(place, hint) for hint in _hints(columns, sample)]
    for line, cells, _ in header.top[: max(skip - 1, 0)]:
        if _filled(cells) >= max(2, _filled(columns.header)):
            notices.append(Notice(f"{table.place}:{line}", "this row is above the header, so it is not read"))
    header_cells = header.top[skip - 1][1] if skip else None
    amounts = [*(each[:2] for each in columns.facts), *((each.at, each.key) for each in columns.parts)]
    names.currencies.see_rows(amounts, islice(table.lines(), skip, None), table.place)
    padded = Counter(map(len, sample)).most_common(1)[0][0]

    def read() -> Iterator[Item]:
        yield from notices
        yield from _rows(table, islice(table.lines(), skip, None), columns, header_cells, padded, label)

    return Source(max(table.height - skip, 1), read, bool(columns.parts))


def columns_of(table: Table, header: Sequence[object], names: Names) -> Columns:
    try:
        return Columns([as_text(cell) for cell in header], names, title=table.title)
    except InputError as error:
        raise InputError(f"{table.place}: {error}") from None


def _filled(cells: Sequence[object]) -> int:
    return sum(cell != "" for cell in cells)


def _no_header(table: Table, header: Header, names: Names) -> str:
    line, cells, _ = max(header.top, key=lambda row: _filled(row[1]))
    facts = list(names.policy.facts)
    for cell in cells[:MAX_COLUMNS]:
        if fact := names.nearest(str(cell), facts):
            return (
                f"{table.place}:{line}: no column names a fact; if {excerpt(str(cell))!r} is {fact!r}, rename it or "
                "add it to that fact's aliases, or if there is no header, name the columns with --columns"
            )
    return (
        f"{table.place}:{line}: found no header that names a fact ({excerpt(', '.join(facts))}); "
        f"add one, or name the {counted(len(cells), 'column')} in order with --columns a,b,c"
    )


def _check(columns: Columns, sample: list[Sequence[object]], place: str) -> None:
    reading, header = columns.names.reading, columns.header
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{place}: a table may have {MAX_COLUMNS:,} columns")
    if not sample:
        raise InputError(f"{place}: has a header but no rows")
    for wanted in filter(None, (reading.id_column, *reading.text_columns)):
        if name_key(wanted) not in map(name_key, header):
            raise InputError(f"{place}: has no column {wanted!r}" + suggest(wanted, filter(None, header)))
    if reading.columns and not any(len(cells) >= len(header) and not _filled(cells[len(header) :]) for cells in sample):
        raise InputError(f"{place}: has {counted(len(sample[0]), 'column')}, but --columns names {len(header)}")
    if columns.parts and columns.id_at is None:
        listed = columns.parts[0].listed
        raise InputError(f"{place}: each row is one of the {listed}, so add a column `id` that says of which case")
    if reading.documents and columns.id_at is None:
        raise InputError(f"{place}: --documents finds each case's files by its id; name the column with --id-column")


def _hints(columns: Columns, sample: list[Sequence[object]]) -> Iterator[str]:
    yield from columns.hints(sample)
    absent = [fact for fact in columns.absent_facts() if fact not in columns.names.looked_up]
    if columns.names.policy.lists:  # Another table may hold the list, or the rest of each case.
        absent = columns.absent_parts()
    if absent and not columns.texts and not columns.names.reading.documents:
        yield f"no column gives {excerpt(', '.join(absent), 160)}, and there are no documents to find that in"


def _splits_a_number(cells: Sequence[object], width: int) -> bool:
    """An unquoted `$52,000` before an empty last column looks like a row with a separator at its end."""
    return len(cells) > width and bool(_SPLIT_NUMBER.search("\n".join(map(str, cells))))


def _unclear_cell(cells: Sequence[object], columns: Columns) -> str | None:
    """One in a spare column decides nothing."""
    spare = {at for at, _ in columns.others}
    named = enumerate(zip(columns.header, cells, strict=False))
    return next(
        (f"{name}: {UNCLEAR}" for at, (name, cell) in named if name and at not in spare and type(cell) is Unclear), None
    )


def _rows(
    table: Table, lines: Iterator[TableLine], columns: Columns, header: Sequence[object] | None, padded: int, label: str
) -> Iterator[Item]:
    named = bool(columns.names.reading.columns)
    width = max(at for at, name in enumerate(columns.header, 1) if name or named)
    # Empty cells at the end are fine where the header or most rows have them too.
    widths = (width, len(columns.header), padded)
    number = 0
    for line, cells, fault in lines:
        if cells == header:
            continue
        place = f"{table.place}:{line}"
        if (first := str(cells[0])).casefold() in _TOTALS and columns.id_of(cells) in (None, first):
            yield Notice(place, "this row is a total, so it is not read")
            continue
        number += 1
        if fault == UNCLEAR:
            fault = _unclear_cell(cells, columns)
        if len(cells) != width and table.cells_can_shift and not fault:
            if len(cells) < width:
                fault = f"has {counted(len(cells), 'cell')} for {width} columns; add the missing ones, even if empty"
            elif len(cells) not in widths or any(cells[width:]) or _splits_a_number(cells, len(columns.header)):
                fault = (
                    f"has {len(cells)} cells for {width} columns; put quotes around a value that holds the separator"
                )
        if fault:
            yield BadRow(columns.id_of(cells), place, fault)
        else:
            yield columns.row(cells, place, f"{label}-{number}", table.comments.get(line, "").strip())
