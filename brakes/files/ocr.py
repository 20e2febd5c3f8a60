"""Read the words in a picture, whichever way up it is, and say which of them are doubtful."""

import math
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean, median

import numpy as np
from PIL import Image

from brakes.files.content import Page, Word
from brakes.files.ink import lines_of_ink
from brakes.files.ocr_models import Letter, Pixels, Strip, cut_out, find_strips, read_line

SURE_DIGIT = 0.9
_LEGIBLE = 0.75
_PLAIN = 0.95
_MOST_ILLEGIBLE = 0.25
# Fewer could be the bars of a logo.
_FEWEST_SMUDGES = 3
# A strip has a margin, so a line of type is this much of its height.
_TYPE = 0.8


def read_picture(picture: Image.Image) -> tuple[Page, int]:
    """The page set upright and straight, and how many quarter turns anticlockwise that took."""
    grey, turns = np.asarray(picture), 0
    strips = find_strips(grey)
    if sum(strip.length * (1 if abs(strip.angle) > 45 else -1) for strip in strips if _is_long(strip)) > 0:
        grey, turns = np.ascontiguousarray(np.rot90(grey)), 1
        strips = find_strips(grey)
    height, width = grey.shape
    if _is_upside_down(grey, strips):
        grey, turns = np.ascontiguousarray(np.rot90(grey, 2)), turns + 2
        strips = [strip._replace(x=width - strip.x, y=height - strip.y) for strip in strips]
    skew = _skew(strips)
    lines = [_read(grey, strip, skew) for strip in strips]
    # A shape in a drawing can pass for a character or two.
    lines = [(strip, letters) for strip, letters in lines if _is_long(strip) or _score(letters) >= _LEGIBLE]
    if not any(len(letters) > 1 for _, letters in lines):
        lines = []
    passed_over = [_read(grey, strip, skew) for strip in lines_of_ink(grey, [strip for strip, _ in lines])]
    smudges = []
    for strip, letters in passed_over:
        if _score(letters) > _PLAIN and sum(letter.text.isalnum() for letter in letters) > 2:
            lines.append((strip, letters))
        else:
            smudges.append(strip)
    page = Page(width, height)
    for strip, letters in lines:
        words = list(_words(letters, strip, skew, page, _score(letters) >= _LEGIBLE))
        if abs(strip.angle - skew) < 20:
            page.words += words
        elif words:
            page.asides.append(_as_one(words))
    missed = [strip for strip, letters in lines if _score(letters) < _LEGIBLE]
    missed += smudges if len(smudges) >= _FEWEST_SMUDGES else []
    whole = {*missed, *(strip for strip, _ in lines)}
    if sum(strip.length for strip in missed) > _MOST_ILLEGIBLE * sum(strip.length for strip in whole):
        page.fault = "could not be made out"
    return page, turns


def _is_long(strip: Strip) -> bool:
    return strip.length > 2.5 * strip.height


def _score(letters: list[Letter]) -> float:
    return fmean([letter.score for letter in letters if letter.text != " "] or [0])


def _is_upside_down(grey: Pixels, strips: list[Strip]) -> bool:
    level = sorted((strip for strip in strips if abs(strip.angle) <= 45), key=lambda strip: -strip.length)
    lines = [cut_out(grey, strip._replace(length=min(strip.length, 8 * strip.height))) for strip in level[:5]]
    if not lines or (upright := fmean(_score(read_line(line)) for line in lines)) > _PLAIN:
        return False
    return fmean(_score(read_line(line[::-1, ::-1])) for line in lines) > upright


def _skew(strips: list[Strip]) -> float:
    """The angle, near that of the long lines, at which the most text falls into rows."""
    level = [strip for strip in strips if _is_long(strip) and abs(strip.angle) <= 45]
    if not level:
        return 0.0
    usual, height = median(strip.angle for strip in level), median(strip.height for strip in level)
    points = np.array(
        [
            complex(strip.x, strip.y) + along * np.exp(1j * math.radians(strip.angle))
            for strip in level
            for along in np.linspace(-strip.length / 2, strip.length / 2, round(strip.length / strip.height))
        ]
    )

    def sharpness(angle: float) -> float:
        depths = (points * np.exp(-1j * math.radians(angle))).imag / height * 20
        counts = np.bincount((depths - depths.min()).astype(int))
        return float((np.convolve(counts, np.hanning(13)) ** 2).sum())

    return max((usual + step / 20 for step in sorted(range(-40, 41), key=abs)), key=sharpness)


def _read(grey: Pixels, strip: Strip, skew: float) -> tuple[Strip, list[Letter]]:
    if not _is_long(strip):
        # A word of a letter or two does not show which way it runs.
        is_tall = abs(strip.angle - skew) > 45
        length, height = (strip.height, strip.length) if is_tall else (strip.length, strip.height)
        strip = Strip(strip.x, strip.y, length, height, skew)
    letters = read_line(line := cut_out(grey, strip))
    if _is_long(strip) and (_score(letters) < _LEGIBLE or abs(strip.angle - skew) > 45):
        turned = read_line(line[::-1, ::-1])
        if _score(turned) > max(_score(letters), _LEGIBLE):
            return strip._replace(angle=strip.angle + 180), turned
    return strip, letters


def _words(letters: list[Letter], strip: Strip, skew: float, page: Page, is_legible: bool) -> Iterator[Word]:
    steps = [second.place - first.place for first, second in pairwise(letters)]
    half = min(median(steps) * strip.length if steps else strip.length, 0.6 * strip.height) / 2
    half_height = _TYPE * strip.height / 2
    last_right = -math.inf
    for word in _split(letters, max(4.4 * half, 0.9 * strip.height) / strip.length):
        text = "".join(letter.text for letter in word)
        (x1, y1), (x2, y2) = (_straightened(strip, letter.place, skew, page) for letter in (word[0], word[-1]))
        left, right, middle = min(x1, x2) - half, max(x1, x2) + half, (y1 + y2) / 2
        if abs(strip.angle - skew) < 20:  # Places are rough, and words that touched would be joined.
            left = max(left, last_right + strip.height / 5)
            last_right = right = max(right, left + 1)
        yield Word(
            text, left, middle - half_height, right, middle + half_height, _has_unsure_digit(word) or not is_legible
        )


def _has_unsure_digit(word: list[Letter]) -> bool:
    """What stands beside a digit counts too: a point, a sign, or a letter that is really another digit."""
    near = (word[max(index - 1, 0) : index + 2] for index, letter in enumerate(word) if letter.text.isdigit())
    return any(letter.score < SURE_DIGIT for letters in near for letter in letters)


def _split(letters: list[Letter], longest_step: float) -> list[list[Letter]]:
    """The model often gives no space for a wide gap."""
    words: list[list[Letter]] = [[]]
    for letter in letters:
        if letter.text.isspace() or (words[-1] and letter.place - words[-1][-1].place > longest_step):
            words.append([])
        if not letter.text.isspace():
            words[-1].append(letter)
    return [word for word in words if word]


def _straightened(strip: Strip, place: float, skew: float, page: Page) -> tuple[float, float]:
    along, angle, back = (place - 0.5) * strip.length, math.radians(strip.angle), math.radians(-skew)
    x = strip.x + along * math.cos(angle) - page.width / 2
    y = strip.y + along * math.sin(angle) - page.height / 2
    return (
        page.width / 2 + x * math.cos(back) - y * math.sin(back),
        page.height / 2 + x * math.sin(back) + y * math.cos(back),
    )


def _as_one(words: list[Word]) -> Word:
    texts, lefts, tops, rights, bottoms, doubts = zip(*words, strict=True)
    return Word(" ".join(texts), min(lefts), min(tops), max(rights), max(bottoms), any(doubts))
