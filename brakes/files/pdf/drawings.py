"""What a PDF page draws that changes the sense of its words: lines through them, rules between them, and boxes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from brakes.files.layout.content import Box, Word, overlap
from brakes.files.layout.marks import BOX_SPELLINGS, BOXES, TICKS
from brakes.files.layout.pixels import Pixels, box_mark, last_rule, line_through
from brakes.files.pdf.canvas import Canvas
from brakes.files.pdf.glyphs import Drawn

_SMALLEST_BOX, _LARGEST_BOX = 6, 22
_BOX_SCALE = 4
_MOST_BOXES = 500


def unstruck(
    words: list[tuple[Drawn, Word]], canvas: Canvas, bare: Pixels, marked: list[Box]
) -> Iterator[tuple[Drawn, Word]]:
    """Without the letters that a line is drawn through, or that `marked` covers."""
    crossed: dict[tuple[int, int, int], list[Word]] = defaultdict(list)
    for word in canvas.over_ink([word for _, word in words], bare):
        if ends := line_through(bare, *canvas.place(word.box)):
            crossed[*ends, round(word.bottom / 4)].append(word)
    strikes = list(marked)
    for (start, end, _), under in crossed.items():
        left, right = start / canvas.scale, end / canvas.scale
        # A table's rule may stray across a word, but a strike starts and ends with the text.
        first, last = min(under, key=lambda word: word.left), max(under, key=lambda word: word.right)
        if first.left - left < 1.5 * first.height and right - last.right < 1.5 * last.height:
            strikes += [(left, word.top, right, word.bottom) for word in under]
    for drawn, word in words:
        near = [box for box in strikes if box[1] < word.middle < box[3] and box[0] < word.right and word.left < box[2]]
        if not near:
            yield drawn, word
            continue
        middles = [sum(canvas.frame.box(box)[::2]) / 2 for box in drawn.boxes]
        struck = [any(box[0] <= middle <= box[2] for box in near) for middle in middles]
        for is_struck, run in groupby(range(len(struck)), struck.__getitem__):
            if not is_struck:
                kept = list(run)
                part = slice(kept[0], kept[-1] + 1)
                rest = replace(drawn, letters=drawn.letters[part], boxes=drawn.boxes[part])
                yield rest, rest.word(canvas.frame)


def rules_before(words: list[Word], canvas: Canvas, bare: Pixels) -> Iterator[Word]:
    """A bar for each rule of a table that parts two words where their gap would not."""
    for word in canvas.over_ink(words, bare):
        rows, columns = canvas.place((word.left - word.height, word.top, word.left + 3 / canvas.scale, word.bottom))
        if (column := last_rule(bare[rows, columns])) is not None:
            left = min((columns.start + column) / canvas.scale, word.left - 0.01)
            yield Word("|", left, word.top, left + 0.01, word.bottom)


def drawn_boxes(canvas: Canvas, words: list[Word], unknown: list[Word]) -> list[Word]:
    """Tick boxes that are small shapes, or `unknown` characters of some font of icons."""
    shapes = [box for box in map(canvas.box_of, canvas.paths) if _is_small_square(box)]
    squares: list[Box] = []
    # A tick is often a square shape inside the box.
    for box in sorted(shapes, key=lambda box: box[0] - box[2])[:_MOST_BOXES]:
        if not any(overlap(box, other) > 0.5 for other in squares):
            squares.append(box)
    written = [word.box for word in words if word.text not in TICKS]
    labels = [word for word in words if word.text.translate(BOX_SPELLINGS) not in BOXES]
    squares = [
        box
        for box in squares
        if not any(overlap(box, other) > 0.3 for other in written)
        and not _is_in_comb(box, squares)
        and any(word.top < box[3] and box[1] < word.bottom for word in labels)
    ]
    found = [Word(mark, *box) for box in squares if (mark := box_mark(canvas.draw(None, _BOX_SCALE, box)))]
    for word in unknown[:_MOST_BOXES]:
        if mark := box_mark(_trimmed(canvas.draw(None, _BOX_SCALE, word.box))):
            found.append(word._replace(text=mark))
    return found


def _is_small_square(box: Box) -> bool:
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return short >= _SMALLEST_BOX and long <= min(_LARGEST_BOX, 1.25 * short)


def _is_in_comb(box: Box, squares: list[Box]) -> bool:
    """Boxes that touch are for one letter each."""
    return any(abs(box[1] - other[1]) < 1 and 1 < abs(box[0] - other[0]) < box[2] - box[0] + 3 for other in squares)


def _trimmed(grey: Pixels) -> Pixels:
    inked = grey < (int(grey.min()) + int(grey.max())) / 2
    rows, columns = np.flatnonzero(inked.any(axis=1)), np.flatnonzero(inked.any(axis=0))
    if not rows.size or not _is_small_square(
        tuple(each / _BOX_SCALE for each in (columns[0], rows[0], columns[-1], rows[-1]))
    ):
        return grey[:0]
    return grey[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
