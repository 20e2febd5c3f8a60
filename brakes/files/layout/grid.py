"""A table inside a document as text, with every cell still in its own column."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from brakes.errors import InputError

MAX_CELLS = 1_000_000
AS_ABOVE = "(as above)"
BLANK, _MERGED, _GAP = "(blank)", "(merged)", " | "


class Cell(NamedTuple):
    text: str
    across: int = 1
    down: int = 1


def table_text(rows: list[list[Cell]]) -> str:
    """A line for each row, so that a label and its value can be quoted together."""
    texts, merged = _lay_out(rows)
    # Rows and columns with no text at all are only there for spacing.
    lines, columns = (sorted({place[axis] for place in texts}) for axis in (0, 1))
    if len(columns) == 1:
        return "\n".join(texts.values())
    check_table_size(len(lines) * len(columns))
    # A table inside a cell keeps its lines.
    shown = merged | {place: text if _GAP in text else " ".join(text.split()) for place, text in texts.items()}
    return "\n".join(_line(shown.get((line, column), BLANK) for column in columns) for line in lines)


def _lay_out(rows: list[list[Cell]]) -> tuple[dict[tuple[int, int], str], dict[tuple[int, int], str]]:
    """By line and column: the cells that have text, and the places that merged cells spread over."""
    texts: dict[tuple[int, int], str] = {}
    merged: dict[tuple[int, int], str] = {}
    size = 0
    for line, cells in enumerate(rows):
        column = 0
        for content, across, down in cells:
            while (line, column) in merged:
                column += 1
            if text := content.strip():
                texts[line, column] = text
            lines = range(line, min(line + down, len(rows)))
            check_table_size(size := size + len(lines) * across)
            for place in product(lines, range(column, column + across)):
                if place != (line, column):
                    merged[place] = BLANK if not text else _MERGED if place[0] == line else AS_ABOVE
            column += across
    return texts, merged


def _line(cells: Iterable[str]) -> str:
    first, *others = cells
    return first if set(others) == {_MERGED} else _GAP.join([first, *others])


def check_table_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"a table in a document may have {MAX_CELLS:,} cells")
