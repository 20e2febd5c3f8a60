"""Put the words of a page into rows and cells, by where they stand. Distances are in heights of a line."""

import re
from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise
from statistics import median

from brakes.files.layout.content import Word, overlap
from brakes.files.layout.marks import BOXES, raised
from brakes.text.currencies import CURRENCIES

PageCell = list[Word]
PageRow = list[PageCell]

_LONGEST_MARK = 5
_DESCENT = 0.21
_TOUCHING = 0.08
_WIDEST_IN_PROSE = 2.5
_CLAUSE_MARK = re.compile(r"\(?(?:\d{1,2}(?:\.\d{1,2})*|[A-Za-z]|[ivxIVX]{1,5})[.)]|[^\w\s]")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+")


def rows_of(words: Iterable[Word]) -> list[PageRow]:
    rows = (
        [cell for run in _between_bars(line) for cell in _cells(_whole_words(run))]
        for line in _lines(_with_raised(_without_filled_blanks(list(words))))
    )
    return [row for row in rows if row]


def _without_filled_blanks(words: list[Word]) -> list[Word]:
    """An answer is typed on top of its row of underscores or dots."""
    blanks = {word for word in words if len(word.text) > 2 and not word.text.strip("_.…")}
    others = [word.box for word in words if word not in blanks] if blanks else []
    filled = {blank for blank in blanks if any(overlap(blank.box, other) > 0.3 for other in others)}
    return [word for word in words if word not in filled] if filled else words


def _with_raised(words: list[Word]) -> list[Word]:
    """A small mark above the end of a word is written as raised, and set on that word's line."""
    by_right = sorted(words, key=lambda word: word.right)
    rights = [word.right for word in by_right]
    placed = []
    for word in words:
        if len(word.text) <= _LONGEST_MARK:
            near = by_right[slice(*(bisect(rights, word.left + side * word.height) for side in (-0.2, 0.2)))]
            if base := next((each for each in near if each.text != "|" and _is_above(word, each)), None):
                word = word._replace(text=raised(word.text), left=base.right, top=base.top, bottom=base.bottom)
        placed.append(word)
    return placed


def _is_above(mark: Word, base: Word) -> bool:
    lift = (base.bottom - mark.bottom - _DESCENT * (base.height - mark.height)) / base.height
    return 0.15 < lift < 0.65 and (mark.height < 0.9 * base.height or (lift > 0.25 and len(mark.text) < 3))


def _between_bars(line: list[Word]) -> list[list[Word]]:
    """A typed `|` is a table's rule."""
    runs: list[list[Word]] = [[]]
    for word in line:
        if "|" not in word.text:
            runs[-1].append(word)
            continue
        step = (word.right - word.left) / len(word.text)
        for piece in re.finditer(r"\||[^|]+", word.text):
            left, right = (word.left + step * index for index in piece.span())
            if piece[0] == "|":
                runs.append([])
            else:
                runs[-1].append(word._replace(text=piece[0], left=left, right=right))
    return [run for run in runs if run]


def _lines(words: Iterable[Word]) -> list[list[Word]]:
    lines: list[list[Word]] = []
    middles = heights = 0.0
    for word in sorted(words, key=lambda word: word.middle):
        count = len(lines[-1]) if lines else 0
        if not (count and _is_on(lines[-1], word, middles / count, heights / count)):
            lines.append([])
            middles = heights = 0.0
        lines[-1].append(word)
        middles, heights = middles + word.middle, heights + word.height
    return [sorted(line, key=lambda word: word.left) for line in lines]


def _is_on(line: list[Word], word: Word, middle: float, height: float) -> bool:
    drop = (word.middle - middle) / min(word.height, height)
    if drop < 0.2 or drop > 0.55:
        return drop < 0.2
    # In tightly set text, a word that stands under another starts the next line.
    return not any(min(word.right, other.right) - max(word.left, other.left) > height / 2 for other in line)


def _whole_words(line: list[Word]) -> list[Word]:
    """A word may be drawn in pieces."""
    words = line[:1]
    for word in line[1:]:
        last = words[-1]
        is_level = abs(last.middle - word.middle) < 0.25 * max(last.height, word.height)
        if -3 * _TOUCHING < _gap(last, word) < _TOUCHING and is_level and not {last.text, word.text} & {*BOXES}:
            words[-1] = last._replace(
                text=last.text + word.text, right=word.right, doubtful=last.doubtful or word.doubtful
            )
        else:
            words.append(word)
    return words


def _gap(first: Word, second: Word) -> float:
    return (second.left - first.right) / max(first.height, second.height)


def _cells(words: list[Word]) -> PageRow:
    gaps = [_gap(*pair) for pair in pairwise(words)]
    cells = [words[:1]]
    for index, gap in enumerate(gaps, 1):
        if gap > 0.6 and _starts_cell(words, index, gaps):
            cells.append([])
        cells[-1].append(words[index])
    return cells


def _starts_cell(words: list[Word], index: int, gaps: list[float]) -> bool:
    last, word, gap = words[index - 1], words[index], gaps[index - 1]
    # A typewriter's space is as wide as its letters.
    letter = (last.right - last.left + word.right - word.left) / len(last.text + word.text) / word.height
    least = 0.0 if _is_figure(last.text) and _is_figure(word.text) else 0.9
    if gap < max(min(1.6 * letter, 1.0), least):
        return False
    if last.text in BOXES:
        return gap > _WIDEST_IN_PROSE
    if _is_figure(word.text):
        # Accountants set a currency sign at the far side of its cell.
        if last.text in CURRENCIES and not last.text.isalpha():
            return False
        if _is_figure(last.text):
            return True
    elif index == 1 and gap < 6 and _opens_clause(words, gaps):
        return False
    if gap > _WIDEST_IN_PROSE or len(words) < 5:
        return True
    is_justified = gap < 1.2 * median(gaps) and min(gaps) > gap / 2
    if is_prose(words):
        return not (is_justified or last.text.rstrip("\"”’')")[-1:] in ".,;!")
    return not (is_justified and len(words) > 7 and gap < 1.2)


def _opens_clause(words: list[Word], gaps: list[float]) -> bool:
    """A bare `2.5` could be a quantity, so it takes a sentence to make it a clause's number."""
    first = words[0].text
    if _SECTION_NUMBER.fullmatch(first):
        return len(words) > 4 and max(gaps[1:]) < _WIDEST_IN_PROSE
    return bool(_CLAUSE_MARK.fullmatch(first))


def _is_figure(text: str) -> bool:
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))


def is_prose(words: list[Word]) -> bool:
    """Labels and headings are mostly capitalised, and the words of a sentence are not."""
    return sum(word.text[0].islower() for word in words) >= 0.35 * len(words)
