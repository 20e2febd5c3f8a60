"""What a PDF page draws that changes the sense of its words: lines through them, rules between them, and boxes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from statistics import median

import numpy as np

from brakes.files.layout.content import Box, PenMark, Word, overlap
from brakes.files.layout.marks import BOX_SPELLINGS, BOXES, FAINTEST, TICKS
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


def pen_marks(canvas: Canvas, words: list[Word], typeset: set[Word]) -> Iterator[PenMark]:
    """Drawn with a stylus or a mouse. Those inside a picture were found when it was scanned."""
    from brakes.files.scans.ink import Strokes  # OpenCV takes longer to load than most PDFs take to read.

    def scaled(box: Box, by: float) -> Box:
        return box[0] * by, box[1] * by, box[2] * by, box[3] * by

    bare, scale = canvas.draw(()), canvas.scale
    for image in canvas.images:
        bare[canvas.place(canvas.box_of(image))] = 255
    drawn, undrawn = ([scaled(word.box, scale) for word in some] for some in (set(words) - typeset, typeset))
    for mark in Strokes(bare, scale * median(word.height for word in words), 0).pen_marks(drawn, undrawn):
        yield PenMark(*scaled(mark.box, 1 / scale), mark.is_ring)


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
    found = []
    for box in squares:
        grey = canvas.draw(None, _BOX_SCALE, box)
        # A bare tick between two words could be for either, so it is left as a pen mark.
        if (mark := box_mark(grey)) and (_has_frame(grey) or not _follows_a_word(box, labels)):
            found.append(Word(mark, *box))
    for word in unknown[:_MOST_BOXES]:
        if mark := box_mark(_trimmed(canvas.draw(None, _BOX_SCALE, word.box))):
            found.append(word._replace(text=mark))
    return found


def _has_frame(grey: Pixels) -> bool:
    """A square and a circle both have ink at the middle of each side."""
    inked, depth = grey < grey.max() - FAINTEST, len(grey) // 4
    sides = (inked, inked[::-1], inked.T, inked.T[::-1])
    return all(side[:depth, side.shape[1] // 2].any() for side in sides)


def _follows_a_word(box: Box, words: list[Word]) -> bool:
    return any(
        word.top < box[3] and box[1] < word.bottom and 0 < box[0] - word.right < 2 * word.height for word in words
    )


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
