"""Write pages out as one text in the order that a person reads them, keeping where each cell stands."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from statistics import median

from brakes.files.layout.cells import PageRow, is_prose, rows_of
from brakes.files.layout.content import Content, Page, Word
from brakes.files.layout.pen_marks import with_pen_marks
from brakes.files.layout.tick_boxes import boxes_first
from brakes.schemas.case import MAX_CHARACTERS, Placed
from brakes.wording import excerpt

_FEWEST_COLUMN_LINES = 4


def content_of(pages: Iterable[Page], *, numbered: bool = True) -> Content:
    writer = _Writer()
    faults: dict[str, list[int]] = defaultdict(list)
    angles = []
    for number, page in enumerate(pages, 1):
        angles.append(page.angle)
        sheets = [with_pen_marks(each) for each in (page, *page.turned)]
        if fault := next((each.fault for each in sheets if each.fault), None):
            faults[fault].append(number)
        for sheet in sheets:
            blocks = [*_columns(rows_of(sheet.words), sheet.width), *([[[aside]]] for aside in sheet.asides)]
            for paragraph in (paragraph for block in blocks for paragraph in _paragraphs(boxes_first(block))):
                writer.add(paragraph, sheet, number)
        if writer.length > MAX_CHARACTERS:  # The case will be refused, so reading on would only delay that.
            break
    unread = [f"{_named(numbers) if numbered else 'the picture'} {fault}" for fault, numbers in faults.items()]
    return Content("".join(writer.pieces), writer.layout, writer.doubtful, unread, angles=angles)


def _named(pages: list[int]) -> str:
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
    return f"page{'s' if len(pages) > 1 else ''} {excerpt(listed)}"


class _Writer:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.length = 0
        self.layout: list[Placed] = []
        self.doubtful: list[tuple[int, int]] = []

    def add(self, paragraph: list[PageRow], page: Page, number: int) -> None:
        separator = "\n\n" if self.length else ""
        for row in paragraph:
            for cell in row:
                start = end = self.length + len(separator)
                for word in cell:
                    if word.doubtful:
                        self.doubtful.append((end, end + len(word.text)))
                    end += len(word.text) + 1
                self.pieces += separator, " ".join(word.text for word in cell)
                self.length, separator = end - 1, " | "
                self.layout.append(Placed(start, self.length, number, *_edges(cell, page)))
            separator = "\n"


def _edges(cell: list[Word], page: Page) -> list[float]:
    edges = (
        min(word.left for word in cell) / page.width,
        min(word.top for word in cell) / page.height,
        max(word.right for word in cell) / page.width,
        max(word.bottom for word in cell) / page.height,
    )
    return [round(min(max(edge, 0.0), 1.0), 4) for edge in edges]


def _words(rows: Iterable[PageRow]) -> list[Word]:
    return [word for row in rows for cell in row for word in cell]


def _paragraphs(rows: list[PageRow]) -> Iterator[list[PageRow]]:
    """A paragraph ends at a step down that is clearly longer than the usual one, which may be double spacing."""
    if not rows:
        return
    lines = [_words([row]) for row in rows]
    places = [(median(word.middle for word in line), median(word.height for word in line)) for line in lines]
    steps = [(low - high) / max(first, second) for (high, first), (low, second) in pairwise(places)]
    usual = min(max(sorted(steps)[len(steps) // 4], 1.0), 2.2) if steps else 1.0
    start = 0
    for index, step in enumerate(steps, 1):
        if step > 1.3 * usual:
            yield rows[start:index]
            start = index
    yield rows[start:]


def _columns(rows: list[PageRow], width: float) -> list[list[PageRow]]:
    """Blocks in reading order. Only prose is parted at a gutter, since a table or a form is read across."""
    starts: dict[int, list[float]] = defaultdict(list)
    lines = [_words([row]) for row in rows]
    for last, word in (pair for line in lines for pair in pairwise(line)):
        letter = (word.right - word.left) / len(word.text)
        if word.left - last.right > max(0.55 * word.height, min(1.4 * letter, 0.8 * word.height)):
            starts[round(100 * word.left / width)].append(word.left - 0.2 * word.height)
    for first in (line[0] for line in lines if line[0].left > width / 5):
        starts[round(100 * first.left / width)].append(first.left - 0.2 * first.height)
    common = Counter({place: len(lefts) for place, lefts in starts.items()}).most_common(8)
    for gutter in sorted(min(starts[place]) for place, count in common if count >= _FEWEST_COLUMN_LINES - 1):
        end = 0
        for crossed, group in groupby(_crosses(line, gutter) for line in lines):
            start, end = end, end + len(list(group))
            if crossed or end - start < _FEWEST_COLUMN_LINES:
                continue
            start, stop = _without_tables(rows, start, end, gutter)
            words = _words(rows[start:stop])
            left = rows_of(word for word in words if word.left < gutter)
            right = rows_of(word for word in words if word.left >= gutter)
            if _is_running_text(left) and _is_running_text(right):
                parts = (rows[:start], left, right, rows[stop:])
                return [block for part in parts for block in _columns(part, width)]
    return [rows]


def _crosses(line: list[Word], gutter: float) -> bool:
    return any(word.left < gutter < word.right + 0.1 * word.height for word in line)


def _without_tables(rows: list[PageRow], start: int, end: int, gutter: float) -> tuple[int, int]:
    """Labels and their values, just above or below two columns, may leave the same gutter clear."""

    def is_pair(row: PageRow) -> bool:
        return row[0][0].left < gutter < row[-1][0].left and min(map(len, row)) < 3 and not is_prose(row[-1])

    while start < end and is_pair(rows[start]):
        start += 1
    while start < end and is_pair(rows[end - 1]):
        end -= 1
    # A note under both columns would cut the sentence that runs from one to the other.
    *upper, note = list(_paragraphs(rows[start:end])) or [[]]
    if upper and len(note) < _FEWEST_COLUMN_LINES and all(word.left < gutter for word in _words(note)):
        foot = [word for word in _words(upper[-1]) if word.left < gutter]
        end -= len(note) if foot and foot[-1].text[-1].isalpha() else 0
    return start, end


def _is_running_text(rows: list[PageRow]) -> bool:
    """Most lines fill the column, and many carry on a sentence."""
    lines = [row[0] for row in rows]
    if len(lines) < _FEWEST_COLUMN_LINES or median(map(len, lines)) < 4:
        return False
    widths = [line[-1].right - line[0].left for line in lines]
    full = sum(each > 0.75 * max(widths) for each in widths)
    carried = sum(line[0].text[0].islower() for line in lines)
    prompts = sum(line[-1].text[-1] in ":?" for line in lines)
    return full >= 0.55 * len(lines) and carried >= 0.3 * len(lines) and prompts < 0.2 * len(lines)
