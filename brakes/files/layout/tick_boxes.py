"""Put each tick box straight before its label, wherever the form has it."""

import re
from functools import partial
from itertools import groupby

from brakes.files.layout.cells import PageCell, PageRow
from brakes.files.layout.content import Word
from brakes.files.layout.grid import BLANK
from brakes.files.layout.marks import BOX_SPELLINGS, BOXES, TICKED, UNTICKED

_TYPED = re.compile(r"(?<!\w)\[(?:( {0,2}|_)| ?[xX✓✔] ?)\](?![\w(,])")
_ANY_BOX = re.compile(rf"[{TICKED}{UNTICKED}]|{_TYPED.pattern}")
_IN_PLACE = re.compile(rf"^[{TICKED}{UNTICKED}] (?=\w)", re.MULTILINE)
_HEADER_WITHIN = 60
_LONGEST_OPTION = 3


def text_with_boxes_first(text: str) -> str:
    text = text.translate(BOX_SPELLINGS)
    if not any(mark in text for mark in (*BOXES, "[")):
        return text
    return "\n\n".join(map(_block_with_boxes_first, text.split("\n\n")))


def _block_with_boxes_first(text: str) -> str:
    if not _ANY_BOX.search(_IN_PLACE.sub("", text)):
        return text
    lines = text.split("\n")
    rows = [[[Word(word, 0, 0, 0, 0) for word in cell.split()] for cell in line.split(" | ")] for line in lines]
    before = [_spelled([cell for cell in row if cell]) for row in rows]
    return "\n".join(
        line if new == old and not re.search(f"[{TICKED}{UNTICKED}]\\S", line) else _written(new)
        for line, old, new in zip(lines, before, _moved(before), strict=True)
    )


def boxes_first(rows: list[PageRow]) -> list[PageRow]:
    return _moved([_spelled(row) for row in rows])


def _written(row: PageRow) -> str:
    return " | ".join(" ".join(word.text for word in cell) for cell in row)


def _spelled(row: PageRow) -> PageRow:
    """Every box as a word of its own."""
    if not _ANY_BOX.search(_written(row).translate(BOX_SPELLINGS)):
        return row
    cells: PageRow = []
    for cell in row:
        words: PageCell = []
        for word in cell:
            if words and re.fullmatch(r"\[ ?[xX✓✔]?", words[-1].text) and re.match(r"[xX✓✔]?\]|[xX✓✔]$", word.text):
                words[-1] = words[-1]._replace(text=f"{words[-1].text} {word.text}", right=word.right)
            else:
                words.append(word)
        cells.append([word._replace(text=piece) for word in words for piece in _pieces(word.text)])
    return cells


def _pieces(text: str) -> list[str]:
    text = _TYPED.sub(lambda typed: TICKED if typed[1] is None else UNTICKED, text.translate(BOX_SPELLINGS))
    return [piece.strip() for piece in re.split(f"([{TICKED}{UNTICKED}])", text) if piece.strip()]


def _is_box(word: Word) -> bool:
    return word.text in BOXES


def _is_lone(cell: PageCell) -> bool:
    return len(cell) == 1 and _is_box(cell[0])


def _has_box(row: PageRow) -> bool:
    return any(_is_box(word) for cell in row for word in cell)


def _moved(rows: list[PageRow]) -> list[PageRow]:
    moved = list(rows)
    for index, row in enumerate(rows):
        if not _has_box(row):
            continue
        if under_headers := _under_headers(row, rows[max(index - _HEADER_WITHIN, 0) : index]):
            moved[index] = under_headers
        elif not _boxes_trail(row):
            moved[index] = _joined(row)
        else:
            moved[index] = row = _before_labels(row)
            # A label of several lines has its box beside the last.
            start = index
            while start and _carries_on(moved[start - 1], moved[start]):
                start -= 1
            if start < index and _is_box(row[0][0]) and sum(_is_box(word) for cell in row for word in cell) == 1:
                moved[start] = [[moved[start][0][0]._replace(text=row[0][0].text), *moved[start][0]]]
                moved[index] = [row[0][1:], *row[1:]]
    return moved


def _carries_on(above: PageRow, row: PageRow) -> bool:
    if len(above) != 1 or _has_box(above) or above[0][-1].text[-1] in ".?!:":
        return False
    return next((word.text[0].islower() for word in row[0] if not _is_box(word)), False)


def _under_headers(row: PageRow, above: list[PageRow]) -> PageRow | None:
    """In a grid, a box's label is at the top of its column."""
    first = next((index for index, cell in enumerate(row) if _is_lone(cell)), None)
    if first is None:
        return None
    is_placed = row[first][0].right > 0
    is_grid = any(kept and len(list(cells)) > 1 for kept, cells in groupby(row, _is_answer))
    for header in (each for each in reversed(above) if len(each) > 1 and not _has_box(each)):
        if is_placed:
            # A row may have a mark in only one of the columns, and a column may have no header.
            options = [cell for cell in header if not first or cell[0].left > row[first - 1][-1].right]
            labels = [min(header, key=partial(_apart, cell)) for cell in row[first:]]
            is_under = _apart(labels[0], row[first]) < 2 * (labels[0][-1].right - labels[0][0].left)
            is_header = is_grid or (first == len(row) - 1 > 0 and len(options) > 1 and is_under)
        else:
            labels, is_header = header[first - len(row) :], is_grid and len(header) >= len(row) - first
        if is_header:
            return row[:first] + [
                [*cell, *(cell[0]._replace(text=word.text) for word in label)] if _is_lone(cell) else cell
                for cell, label in zip(row[first:], labels, strict=True)
            ]
    return None


def _is_answer(cell: PageCell) -> bool:
    return len(cell) == 1 and cell[0].text in (*BOXES, BLANK)


def _apart(first: PageCell, second: PageCell) -> float:
    return abs(first[0].left + first[-1].right - second[0].left - second[-1].right)


def _boxes_trail(row: PageRow) -> bool:
    places = [(at, index) for at, cell in enumerate(row) for index, word in enumerate(cell) if _is_box(word)]
    (first_at, first), (last_at, last) = places[0], places[-1]
    if (first_at, first) == (0, 0):
        return False
    if last == len(row[last_at]) - 1 and (first or last_at == len(row) - 1):
        return True
    # As in "Missed a payment? Yes ☐ No ☒ If so, say when".
    before = row[first_at][:first]
    return len(places) > 1 and 0 < len(before) - _after_prompt(before) <= _LONGEST_OPTION < len(row[last_at]) - last


def _after_prompt(words: PageCell) -> int:
    return max((index for index, word in enumerate(words, 1) if word.text[-1] in ":?"), default=0)


def _joined(row: PageRow) -> PageRow:
    cells: PageRow = []
    for cell in row:
        if cells and _is_box(cells[-1][-1]) and not _is_box(cell[0]):
            cells[-1] = [*cells[-1], *cell]
        else:
            cells.append(cell)
    return cells


def _before_labels(row: PageRow) -> PageRow:
    cells: PageRow = []
    for cell in row:
        if cells and _is_box(cell[0]) and not _is_box(cells[-1][-1]):
            cells[-1] += cell
        else:
            cells.append(list(cell))
    for cell in cells:
        boxes = [index for index, word in enumerate(cell) if _is_box(word)]
        starts = [_first_label(cell, boxes), *(index + 1 for index in boxes[:-1])] if boxes else []
        for start, index in zip(starts, boxes, strict=True):
            cell.insert(start, cell.pop(index))
    return cells


def _first_label(cell: PageCell, boxes: list[int]) -> int:
    """Where the label of a cell's first box starts, after any question."""
    before = cell[: boxes[0]]
    if 0 < (start := _after_prompt(before)) < len(before):
        return start
    if len(boxes) > 1 and boxes[1] - boxes[0] == 2 and before and before[-1].text[0].isupper():
        return len(before) - 1
    return max((index for index, word in enumerate(before[:-1], 1) if word.text[-1] in ".!"), default=0)
