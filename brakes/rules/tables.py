"""What a value in a table stands beside and under. Columns are matched by position, so a gap shifts nothing."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from brakes.schemas.case import Document
from brakes.text.sentences import CELL_GAP

ROWS_UP = 30  # how far above a value its column's heading may stand
_FILLERS = ("(blank)", "(merged)", "(as above)")
_LONGEST_HEADING = 50


class Cell(NamedTuple):
    text: str
    start: int
    end: int
    row: int
    left: float
    right: float
    page: int = 0

    @property
    def is_words(self) -> bool:
        """A label or a heading, as against a value."""
        letters, digits = (sum(map(test, self.text)) for test in (str.isalpha, str.isdigit))
        return letters > max(1, 1.5 * digits) and self.text not in _FILLERS

    def overlap(self, other: "Cell") -> float:
        return min(self.right, other.right) - max(self.left, other.left)


class Surroundings(NamedTuple):
    cell: Cell
    label: str  # the nearest words to its left
    heading: str  # the nearest words above it, where those head a column


class Grid:
    """Every line of a document as a row of cells."""

    def __init__(self, document: Document) -> None:
        self.rows = list(_placed_rows(document) if document.layout else _typed_rows(document.text))
        self.cells = [cell for row in self.rows for cell in row]

    def around(self, offset: int) -> Surroundings:
        cell = self.cells[max(0, bisect_right(self.cells, offset, key=lambda each: each.start) - 1)]
        before = [each for each in self.rows[cell.row] if each.start < cell.start and each.is_words]
        return Surroundings(cell, before[-1].text if before else "", self._heading(cell, is_labelled=bool(before)))

    def _heading(self, cell: Cell, *, is_labelled: bool) -> str:
        for row in reversed(self.rows[max(0, cell.row - ROWS_UP) : cell.row]):
            above = max(row, key=cell.overlap, default=cell)
            if above.page != cell.page:
                break
            if above is cell or cell.overlap(above) <= 0 or not above.is_words:
                continue
            # In a form, what stands above a value is the value of the line before.
            beside = [each for each in row if each.start < above.start]
            is_value = bool(beside) and beside[-1].text.endswith(":")
            is_title = is_labelled and len(row) == 1 and above.left < cell.left - (cell.right - cell.left)
            return "" if is_value or is_title or len(above.text) > _LONGEST_HEADING else above.text
        return ""


grid_of = lru_cache(maxsize=32)(Grid)


def _placed_rows(document: Document) -> Iterator[list[Cell]]:
    row: list[Cell] = []
    number, text = 0, document.text
    for placed in document.layout:
        if row and "\n" in text[row[-1].end : placed.start]:
            yield row
            row, number = [], number + 1
        start, end, page, left, _, right, _ = placed
        row.append(Cell(text[start:end], start, end, number, left, right, page))
    yield row


def _typed_rows(text: str) -> Iterator[list[Cell]]:
    """Bars and tabs give a cell its column. Spaces give it its place in the line."""
    for number, line in enumerate(re.finditer(r"[^\n]+", text)):
        edges = [0, *(edge for gap in CELL_GAP.finditer(line[0]) for edge in gap.span()), len(line[0])]
        is_delimited, row = "|" in line[0] or "\t" in line[0], []
        for column, (start, end) in enumerate(list(pairwise(edges))[::2]):
            if words := line[0][start:end].strip():
                start = line[0].index(words, start)
                left, right = (column, column + 1) if is_delimited else (start, start + len(words))
                row.append(Cell(words, line.start() + start, line.start() + start + len(words), number, left, right))
        yield row
