"""Draw a PDF page with only some of its text, to learn what a person sees of each word."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from brakes.files.layout.content import Box, Word, around
from brakes.files.layout.marks import FAINTEST, SMALLEST_TYPE, WHITE, is_alike
from brakes.files.layout.pixels import Pixels
from brakes.files.pdf.glyphs import Drawn, Frame, address

_PIXELS = 1_000_000
_MOST_LAYERS = 8
_DEEPEST_FORM = 64
_LAST_LATIN = "\u024f"
_LETTER_PAPER = 612


class Canvas:
    """The upright page. `bare` is all that it shows apart from its text, at `scale` pixels a point."""

    def __init__(self, page: Any, frame: Frame) -> None:
        self._page, self.frame = page, frame
        page.set_rotation(90 * frame.turns)
        width, height = frame.size
        self.scale: float = min((_PIXELS / width / height) ** 0.5, 4_000 / max(width, height))
        objects = list(page.get_objects(max_depth=_DEEPEST_FORM))
        self._texts = {address(each.raw): each.raw for each in objects if each.type == pdfium.FPDF_PAGEOBJ_TEXT}
        self._shown = set(self._texts)
        self.images = [each for each in objects if each.type == pdfium.FPDF_PAGEOBJ_IMAGE]
        self.paths = [each for each in objects if each.type == pdfium.FPDF_PAGEOBJ_PATH]

    def box_of(self, drawn: Any) -> Box:
        box = drawn.get_bounds()
        while drawn := drawn.container:
            box = drawn.get_matrix().on_rect(*box)
        return self.frame.box(box)

    def has_freehand(self) -> bool:
        """Whether any path is more than a rule or a rectangle."""
        shapes = (each for each in self.paths if pdfium.FPDFPath_CountSegments(each.raw) not in (4, 5))
        return any(min(right - left, bottom - top) > 5 for left, top, right, bottom in map(self.box_of, shapes))

    def draw(
        self, texts: Collection[int] | None, scale: float | None = None, within: Box | None = None, *, grey: bool = True
    ) -> Pixels:
        """With the text objects at these addresses, or with all of them."""
        shown = set(self._texts if texts is None else texts) & self._texts.keys()
        for source in shown ^ self._shown:
            pdfium.FPDFPageObj_SetIsActive(self._texts[source], source in shown)
        self._shown = shown
        width, height = self.frame.size
        left, top, right, bottom = within or (0, 0, width, height)
        crop = [max(each, 0) for each in (left, height - bottom, width - right, top)]
        bitmap = self._page.render(scale or self.scale, crop=crop, grayscale=grey, may_draw_forms=False)
        pixels: Pixels = bitmap.to_numpy().copy()
        bitmap.close()
        return pixels

    def place(self, box: Box) -> tuple[slice, slice]:
        scale = self.scale
        rows = slice(max(int(box[1] * scale), 0), max(int(box[3] * scale) + 1, 0))
        return rows, slice(max(int(box[0] * scale), 0), max(int(box[2] * scale) + 1, 0))

    def over_ink(self, words: list[Word], bare: Pixels) -> list[Word]:
        """Those level with anything that is drawn. On most pages they are few."""
        inked = [0, *np.cumsum(bare.min(axis=1) != bare.max(axis=1)).tolist()]
        edges = np.clip(np.array([(word.top, word.bottom) for word in words]) * self.scale, 0, len(bare)).astype(int)
        return [word for word, (top, bottom) in zip(words, edges.tolist(), strict=True) if inked[bottom] > inked[top]]

    def seen(self, words: list[tuple[Drawn, Word]], bare: Pixels) -> list[tuple[Drawn, Word]]:
        """Those that change the page. White, covered, clipped and invisible words do not."""
        smallest = SMALLEST_TYPE * min(min(self.frame.size) / _LETTER_PAPER, 1)
        large = [(drawn, word) for drawn, word in words if word.height >= 1.12 * smallest]
        # PDFium gives no characters for a text that repeats another in the same place, which may be its shadow.
        twins = self._texts.keys() - {source for drawn, _ in words for source in drawn.sources}
        unseen: set[int] = set()
        for layer in self._layers(large, bare.shape):
            sources = twins.union(*(drawn.sources for drawn, _ in layer))
            faint = self._unchanged(layer, bare, self.draw(sources))
            # Two colours can be the same shade of grey.
            if any(
                len(set(drawn.pen.colour[:3])) > 1 or bare[self.place(word.box)].min(initial=255) < 235
                for drawn, word in faint
            ):
                faint = self._unchanged(faint, self.draw((), grey=False), self.draw(sources, grey=False))
            unseen.update(id(drawn) for drawn, word in faint if not _lacks_font(drawn, word))
        return [(drawn, word) for drawn, word in large if id(drawn) not in unseen]

    def _unchanged(self, words: list[tuple[Drawn, Word]], before: Pixels, after: Pixels) -> list[tuple[Drawn, Word]]:
        changed = np.maximum(before, after) - np.minimum(before, after) >= FAINTEST
        return [
            (drawn, word)
            for drawn, word in words
            if not changed[self._core(word.box, any(map(str.isalnum, word.text)))].any()
        ]

    def _core(self, box: Box, has_letters: bool) -> tuple[slice, slice]:
        """Without the edges, where the ink may be a neighbour's. A point or a dash may have none in the middle."""
        left, top, right, bottom = box
        across, down = min(1.2 / self.scale, (right - left) / 2.5), (bottom - top) / 4 if has_letters else 0
        return self.place((left + across, top + down, right - across, bottom - down))

    def _layers(self, words: list[tuple[Drawn, Word]], shape: tuple[int, ...]) -> Iterator[list[tuple[Drawn, Word]]]:
        """Groups in which no word lies on another, as a new figure does on the one that it has whited out."""
        by_source = defaultdict(list)
        for drawn, word in words:
            by_source[min(drawn.sources)].append((drawn, word))
        taken = np.zeros(shape, np.uint8)
        layers: dict[int, list[tuple[Drawn, Word]]] = defaultdict(list)
        for group in by_source.values():
            # One text object is one run of a line.
            core = taken[self._core(around([word.box for _, word in group]), True)]
            used = int(np.bitwise_or.reduce(core, axis=None))
            layer = next((each for each in range(_MOST_LAYERS) if not used >> each & 1), 0)
            core |= 1 << layer
            layers[layer] += group
        yield from layers.values()


def _lacks_font(drawn: Drawn, word: Word) -> bool:
    """PDFium brings only Latin fonts, so on a bare server it may draw nothing where a viewer shows text."""
    pen = drawn.pen
    is_inked = (
        pen.mode != pdfium.FPDF_TEXTRENDERMODE_INVISIBLE and pen.colour[3] and not is_alike(pen.colour[:3], WHITE)
    )
    return bool(is_inked and not pen.is_embedded and all(letter > _LAST_LATIN for letter in drawn.letters))
