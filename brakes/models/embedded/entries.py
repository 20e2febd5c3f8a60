"""A form's or a table's entries: each run of words, with the label that stands before it or above it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brakes.models.embedded.statements import Statement
from brakes.rules.tables import Cell, grid_of, heads_a_table

_LONGEST = 10  # words, in a label or a value
_BY_COLON = re.compile(r"(?P<label>[^\W\d][^:]*?)\s*:\s*(?P<value>\S.*?)(?=\s+[^\W\d]\S*\s?:|\Z)")
_BEFORE_CODE = re.compile(r"(?P<label>[^\W\d][^:]*?)[\s#](?P<value>[^\s:]*\d[^:]{3,})\Z")
_HOLDS_LABEL = re.compile(r"[^\W\d][\s.]*:")
_BRACKETS = {"(": ")", "[": "]", "“": "”"}


class Entry(NamedTuple):
    statement: Statement
    start: int  # of the value, within the line
    end: int
    label: str = ""
    is_below: bool = False  # its label heads its column

    @property
    def words(self) -> str:
        return " ".join(self.statement.line.text[self.start : self.end].replace("|", " ").split())

    @property
    def shown(self) -> str:
        return f"{self.label}: {self.words}" if self.label else self.words

    @property
    def is_label(self) -> bool:
        """Whether it stands where a label does: before a colon, or in a row of headings."""
        line = self.statement.line
        row = grid_of(line.document).row_at(line.start)
        return line.text[self.end :].lstrip(" |.").startswith(":") or (len(_runs(row)) > 2 and heads_a_table(row))


def entries_in(statement: Statement) -> list[Entry]:
    """Nothing but its meaning tells a label from a value, so each run of words is tried as both."""
    line = statement.line
    if not line.is_row and not statement.field and len(statement.text.split()) > _LONGEST:
        return []
    found = [trim(each._replace(label=each.label.strip(" :;#(*"))) for each in _pairs(statement)]
    return [each for each in found if all(0 < len(part.split()) <= _LONGEST for part in (each.words, each.label))]


def opening_run(statement: Statement) -> Entry:
    """A line's first words, up to a wide gap."""
    return trim(next(_placed(statement), (None, Entry(statement, 0, 0)))[1])


def trim(entry: Entry) -> Entry:
    """Without the marks around it, but for an abbreviation's full stop and a bracket that opens within it."""
    text, start, end = entry.statement.line.text, entry.start, entry.end
    while start < end and not text[start].isalnum() and text[start] != "+":
        start += 1
    while start < end and not text[end - 1].isalnum():
        closes = any(text[end - 1] == last and first in text[start:end] for first, last in _BRACKETS.items())
        if closes or re.search(r"\b[A-Z][A-Za-z]{0,2}\.\Z", text[start:end]):
            break
        end -= 1
    return entry._replace(start=start, end=end)


def _pairs(statement: Statement) -> Iterator[Entry]:
    text, grid, label = statement.line.text, grid_of(statement.line.document), ""
    for cell, run in _placed(statement):
        own = list(_BY_COLON.finditer(text, run.start, run.end))
        for each in own or filter(None, [_BEFORE_CODE.search(text, run.start, run.end)]):
            yield Entry(statement, *each.span("value"), " ".join(each["label"].replace("|", " ").split()))
        if not _HOLDS_LABEL.search(run.words):
            yield run._replace(label=label)
            if statement.line.is_row and cell.row and heads_a_table(grid.rows[cell.row - 1]):
                yield run._replace(label=grid.around(cell.start).heading, is_below=True)
        label = run.words if any(map(str.isalpha, run.words)) and not own else ""


def _placed(statement: Statement) -> Iterator[tuple[Cell, Entry]]:
    """Each run of the statement's line, with its first cell."""
    line = statement.line
    for run in _runs(grid_of(line.document).row_at(line.start)):
        start, end = max(run[0].start - line.start, statement.start), min(run[-1].end - line.start, statement.end)
        if start < end:
            yield run[0], Entry(statement, start, end)


def _runs(row: Sequence[Cell]) -> list[list[Cell]]:
    """A row's cells, with those joined again that only a scan's uneven spacing has parted."""
    runs: list[list[Cell]] = []
    for cell in row:
        if runs and runs[-1][-1].adjoins(cell) and ":" not in runs[-1][-1].text:
            runs[-1].append(cell)
        else:
            runs.append([cell])
    return runs
