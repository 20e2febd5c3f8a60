"""The words of a PDF page, each where it is drawn."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from brakes.files.layout.content import Box, Word, around
from brakes.files.layout.marks import symbols

_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
# PDFium marks a hyphen that ends a line.
_SPELLED = str.maketrans({**_LIGATURES, "\x02": "-", "\ufffe": "-", "\xad": "-"} | dict.fromkeys("\u200b\ufeff"))
_NO_LETTER = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")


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


class Pen(NamedTuple):
    """What the characters of one text object have in common."""

    font: str
    is_embedded: bool
    colour: tuple[int, ...]
    mode: int
    size: float
    angle: float  # in degrees anticlockwise


@dataclass(slots=True)
class Drawn:
    """Characters that follow each other with no gap, in the PDF's own coordinates."""

    pen: Pen
    origin: tuple[float, float]
    letters: list[str] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)
    sources: set[int] = field(default_factory=set)  # the addresses of its text objects
    is_mapped: bool = True

    @property
    def text(self) -> str:
        text = "".join(self.letters)
        if not text.isascii():  # Where characters have two halves, PDFium gives one at a time.
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return symbols(text, self.pen.font).translate(_SPELLED)

    def is_legible(self, text: str) -> bool:
        """A font need not say which letters its shapes are."""
        return (self.is_mapped or symbols("A", self.pen.font) != "A") and not _NO_LETTER.search(text)

    def runs_along(self, frame: Frame) -> bool:
        return abs((self.pen.angle - 90 * frame.turns + 180) % 360 - 180) < 10

    def word(self, frame: Frame) -> Word:
        left, top, right, bottom = frame.box(around([self.boxes[0], self.boxes[-1]]))
        size = self.pen.size
        # Fonts differ wildly in the height that they claim. Some have no true size, and then that is all there is.
        if self.runs_along(frame) and 0.5 < (bottom - top) / size < 4:
            baseline = frame.point(*self.origin)[1]
            top, bottom = baseline - 0.88 * size, baseline + 0.24 * size
        return Word(self.text, left, top, right, max(bottom, top + 0.1))


def usual_turns(drawn: Iterable[Drawn], default: int) -> int:
    """Upright is the way that most of the text runs, whatever the page says of itself."""
    counts = Counter({default: 1})
    for each in drawn:
        counts[round(each.pen.angle / 90) % 4] += len(each.letters)
    return counts.most_common(1)[0][0]


def address(pointer: Any) -> int:
    return ctypes.addressof(pointer.contents) if pointer else 0


def drawn_words(text_page: Any) -> Iterator[Drawn]:
    rect, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    pens: dict[int, Pen] = {}
    word: Drawn | None = None
    for index in range(pdfium.FPDFText_CountChars(text_page)):
        letter = chr(min(pdfium.FPDFText_GetUnicode(text_page, index), 0x10FFFF))
        if letter.isspace() and letter not in "\x1c\x1d\x1e\x1f":
            if word:
                yield word
            word = None
            continue
        pdfium.FPDFText_GetLooseCharBox(text_page, index, rect)
        box = rect.left, rect.bottom, rect.right, rect.top
        source = address(pdfium.FPDFText_GetTextObject(text_page, index))
        pen = pens.get(source) or pens.setdefault(source, _pen(text_page, index))
        if word and not _goes_on(word, letter, box, pen):
            yield word
            word = None
        is_first = word is None
        if word is None:
            pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
            word = Drawn(pen, (x.value, y.value))
        if (is_first or not " " < letter <= "~") and pdfium.FPDFText_HasUnicodeMapError(text_page, index) == 1:
            word.is_mapped = False
        word.letters.append(letter)
        word.boxes.append(box)
        word.sources.add(source)
    if word:
        yield word


def _goes_on(word: Drawn, letter: str, box: Box, pen: Pen) -> bool:
    # A row of underscores is a blank to write on, and no part of its label.
    if pen != word.pen or (letter == "_") != (word.letters[-1] == "_"):
        return False
    last, near = word.boxes[-1], 0.2 * pen.size
    if pen.angle == 0:
        return last[0] - near <= box[0] <= last[2] + near and abs(box[1] - last[1]) < near
    return all(box[side] <= last[side + 2] + near and last[side] <= box[side + 2] + near for side in (0, 1))


def _pen(text_page: Any, index: int) -> Pen:
    source = pdfium.FPDFText_GetTextObject(text_page, index)
    font, name = pdfium.FPDFTextObj_GetFont(source), ctypes.create_string_buffer(256)
    pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
    matrix, colour = pdfium.FS_MATRIX(), [ctypes.c_uint() for _ in "RGBA"]
    pdfium.FPDFText_GetMatrix(text_page, index, matrix)
    pdfium.FPDFText_GetFillColor(text_page, index, *colour)
    size = pdfium.FPDFText_GetFontSize(text_page, index)
    return Pen(
        name.value.decode(errors="replace"),
        pdfium.FPDFFont_GetIsEmbedded(font) == 1,
        tuple(channel.value for channel in colour),
        pdfium.FPDFTextObj_GetTextRenderMode(source),
        max(abs(size) * math.hypot(matrix.c, matrix.d), 0.01),
        math.degrees(math.atan2(matrix.b * size, matrix.a * size)),
    )
