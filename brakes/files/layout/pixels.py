"""What can be told from the shades of a page with no model: ticks, lines through words, and possible writing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from brakes.files.layout.content import Box
from brakes.files.layout.marks import TICKED, UNTICKED

Pixels = NDArray[Any]

_CONTRAST = 40
_TILE = 16
_RULE = 12


def box_mark(grey: Pixels) -> str | None:
    """For a small square or circle that fills `grey`. One that is solid is a bullet."""
    height, width = grey.shape
    if min(height, width) < 6:
        return None
    down, across = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    distance = np.hypot(down, across)
    inside, rim = grey[distance < 0.6], grey[(distance > 0.7) & (distance < 1.05)]
    dark, light = np.percentile(inside, [4, 96])
    if light - dark > 1.5 * _CONTRAST or np.percentile(rim, 90) - light > 2 * _CONTRAST:
        return TICKED
    return UNTICKED if dark - np.percentile(rim, 5) > _CONTRAST / 2 else None


def line_through(grey: Pixels, rows: slice, columns: slice) -> tuple[int, int] | None:
    """The ends of an unbroken line across the middle of this part of a page that has no text drawn on it."""
    part = grey[rows, columns]
    if not part.size or np.ptp(part) < _CONTRAST:
        return None
    first, last = int(len(part) * 0.35), int(len(part) * 0.7) + 1
    shades = part.astype(np.int16)
    # A line differs from what is above it and from what is below, which the edge of a shaded band does not.
    above, below = shades[max(first - 2, 0)], shades[min(last + 1, len(part) - 1)]
    inked = np.minimum(abs(shades[first:last] - above), abs(shades[first:last] - below)) > _CONTRAST
    if not inked.size or inked.sum(axis=1).max() < min(len(part) * 0.8, 0.8 * part.shape[1]):
        return None
    row = int(inked.sum(axis=1).argmax())
    at = columns.start + int(np.median(np.flatnonzero(inked[row])))
    line = grey[rows.start + first + row].astype(np.int16)
    breaks = np.flatnonzero(abs(line - line[at]) > _CONTRAST / 2)
    start, end = int(breaks[breaks < at].max(initial=-1)) + 1, int(breaks[breaks > at].min(initial=len(line)))
    return (start, end) if end - start >= min(len(part) * 0.8, 0.8 * part.shape[1]) else None


def last_rule(grey: Pixels) -> int | None:
    """The last column in which a line runs down the whole of this part of a page."""
    if not grey.size or np.ptp(grey) < _CONTRAST / 2:
        return None
    columns = np.flatnonzero((grey.max(axis=1, keepdims=True) - grey > _CONTRAST / 2).all(axis=0))
    # More than a few are the shading behind a word, which may stand in a sentence.
    return int(columns[-1]) if 0 < len(columns) <= 4 and columns[-1] < grey.shape[1] - 1 else None


def busy_parts(grey: Pixels, scale: float) -> list[Box]:
    """Where there is more than rules and shading, and so perhaps writing. `scale` is in pixels a point."""
    if min(grey.shape) <= 2 * _TILE or not np.ptp(grey):
        return []
    counts = []
    for shades in (grey, grey.T):
        edges = np.maximum(shades[:, 2:], shades[:, :-2]) - np.minimum(shades[:, 2:], shades[:, :-2]) > _CONTRAST
        # The edge of a rule goes on for longer than that of any letter.
        edges &= ~(np.roll(edges, _RULE, axis=0) | np.roll(edges, -_RULE, axis=0))
        rows, columns = ((side - 2) // _TILE for side in shades.shape)
        counts.append(edges[: rows * _TILE, : columns * _TILE].reshape(rows, _TILE, columns, _TILE).sum(axis=(1, 3)))
    busy = np.minimum(counts[0], counts[1].T) >= _TILE
    tops, lefts = np.nonzero(busy[:, 1:] & busy[:, :-1])
    tile = _TILE / scale
    return [
        ((left - 2) * tile, (top - 2) * tile, (left + 4) * tile, (top + 3) * tile)
        for top, left in zip(tops.tolist(), lefts.tolist(), strict=True)
    ]
