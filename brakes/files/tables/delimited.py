"""Read CSV and its relatives."""

import csv
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from brakes.files.items import Source, encodable
from brakes.files.opening import FENCE, MAX_LINE, count_lines, open_text
from brakes.files.tables.columns import Names
from brakes.files.tables.rows import Header, Table, TableLine, find_header, table_source

_SEPARATORS = ",;\t|"


def delimited_source(path: Path, names: Names, label: str) -> Source:
    """The separator is the one that brings out the most known names in a header."""
    encoding = names.reading.encoding
    height = count_lines(path, encoding)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    tables = [
        Table(encodable(path), partial(_lines, path, encoding, mark), height, True, path.stem) for mark in _SEPARATORS
    ]
    table, header = max(((table, find_header(table, names)) for table in tables), key=lambda pair: _fit(pair[1]))
    return table_source(table, header, names, label)


def _fit(header: Header) -> tuple[int, int]:
    rows = [header.top[header.at]] if header.known else header.top
    return header.known, sum(len(cells) for _, cells, _ in rows)


def _lines(path: Path, encoding: str, separator: str) -> Iterator[TableLine]:
    """A quote that is never closed spoils its own row only: the lines that it swallowed are read again."""
    split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    taken: list[str] = []
    again: deque[str] = deque()
    with open_text(path, encoding) as file:

        def feed() -> Iterator[str]:
            while text := again.popleft() if again else file.readline():
                taken.append(text)
                yield text

        line = 1
        reader = split(feed(), strict=True)
        while True:
            fault = None
            try:
                cells = next(reader)
            except StopIteration:
                return
            except csv.Error:
                # With its quotes in pairs, a line fails only for what follows one, as in `"Bob" Smith`.
                cells = next(split([taken[0][:MAX_LINE]]))
                if taken[0].count('"') % 2:
                    fault = 'a quote (") is opened and not closed; close it, or remove it'
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
                reader = split(feed(), strict=True)
            if any(cells := list(map(str.strip, cells))) and not cells[0].startswith(FENCE):
                yield line, cells, fault
            line += len(taken)
            taken.clear()
