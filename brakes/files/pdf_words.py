"""The words of a PDF page, each where it is drawn."""

import ctypes
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from brakes.files.content import Word

Box = tuple[float, float, float, float]

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
# PDFium marks a hyphen that ends a line.
_SPELLED = str.maketrans({**_LIGATURES, "\x02": "-", "\ufffe": "-", "\xad": "-", "\0": "\ufffd"})


class Frame(NamedTuple):
    """Turns a PDF's own coordinates into those of the upright page. `turns` are quarters, clockwise."""

    edges: Box
    turns: int

    @property
    def size(self) -> tuple[float, float]:
        left, bottom, right, top = self.edges
        return (top - bottom, right - left) if self.turns % 2 else (right - left, top - bottom)

    def point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self.edges
        return ((x - left, top - y), (y - bottom, x - left), (right - x, y - bottom), (top - y, right - x))[self.turns]

    def box(self, box: Box) -> Box:
        (x1, y1), (x2, y2) = self.point(*box[:2]), self.point(*box[2:])
        return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


@dataclass(slots=True)
class Drawn:
    """Characters that follow each other with no gap, in the PDF's own coordinates."""

    text: str
    box: Box
    origin: tuple[float, float]
    size: float
    angle: float  # in degrees anticlockwise
    source: Any  # the text object

    def runs_along(self, frame: Frame) -> bool:
        return abs((self.angle - 90 * frame.turns + 180) % 360 - 180) < 10

    def word(self, frame: Frame) -> Word:
        left, top, right, bottom = frame.box(self.box)
        # Fonts differ wildly in the height that they claim. Some have no true size, and then that is all there is.
        if self.runs_along(frame) and 0.5 < (bottom - top) / self.size < 4:
            baseline = frame.point(*self.origin)[1]
            top, bottom = baseline - 0.88 * self.size, baseline + 0.24 * self.size
        return Word(self.text, left, top, right, max(bottom, top + 0.1))


def usual_turns(drawn: list[Drawn], default: int) -> int:
    """Upright is the way that most of the text runs, whatever the page says of itself."""
    counts = Counter({default: 1})
    for each in drawn:
        counts[round(each.angle / 90) % 4] += len(each.text)
    return counts.most_common(1)[0][0]


def drawn_words(text_page: Any) -> Iterator[Drawn]:
    rect = pdfium.FS_RECTF()
    word: Drawn | None = None
    last: Box = (0, 0, 0, 0)
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        letter = chr(min(pdfium.FPDFText_GetUnicode(text_page, index), 0x10FFFF))
        is_space = letter.isspace()
        if not is_space:
            pdfium.FPDFText_GetLooseCharBox(text_page, index, rect)
            box = rect.left, rect.bottom, rect.right, rect.top
        if word and (is_space or not _follows(last, box, word)):
            yield _finished(word, last)
            word = None
        if not is_space:
            word = word or _start(text_page, index, box)
            word.text += letter
            last = box
    if word:
        yield _finished(word, last)


def _follows(last: Box, box: Box, word: Drawn) -> bool:
    near = 0.2 * word.size
    if word.angle == 0:
        return last[0] - near <= box[0] <= last[2] + near and abs(box[1] - last[1]) + abs(box[3] - last[3]) < near
    return (
        box[0] <= last[2] + near and last[0] <= box[2] + near and box[1] <= last[3] + near and last[1] <= box[3] + near
    )


def _start(text_page: Any, index: int, box: Box) -> Drawn:
    matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetMatrix(text_page, index, matrix)
    pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
    size = pdfium.FPDFText_GetFontSize(text_page, index)
    angle = math.degrees(math.atan2(matrix.b * size, matrix.a * size))
    size = max(abs(size) * math.hypot(matrix.c, matrix.d), 0.01)
    return Drawn("", box, (x.value, y.value), size, angle, pdfium.FPDFText_GetTextObject(text_page, index))


def _finished(word: Drawn, last: Box) -> Drawn:
    word.box = around([word.box, last])
    # Where characters have two halves, PDFium gives one at a time.
    word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_SPELLED)
    return word


def around(boxes: list[Box]) -> Box:
    first, second, third, fourth = zip(*boxes, strict=True)
    return min(first), min(second), max(third), max(fourth)
