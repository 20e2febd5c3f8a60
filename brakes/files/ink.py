"""Marks on a scanned page that the OCR models pass over."""

import cv2
import numpy as np

from brakes.files.ocr_models import Pixels, Strip, strip_around

_SIDE = 800


def lines_of_ink(grey: Pixels, found: list[Strip]) -> list[Strip]:
    """Marks on plain paper that are shaped like lines of text, and were not found as such."""
    scale = min(_SIDE / max(grey.shape), 1)
    if min(grey.shape) * scale < 8:
        return []
    small = cv2.blur(cv2.resize(grey, None, None, scale, scale, cv2.INTER_AREA), (3, 3))
    darkness = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, np.ones((31, 31), np.uint8))
    ink = (darkness > max(0.4 * np.percentile(darkness, 99.5), 10)).astype(np.uint8)
    if np.median(darkness) > 10:  # A scene or a face, with no paper.
        return []
    for strip in found:
        rectangle = (strip.x * scale, strip.y * scale), (strip.length * scale, strip.height * scale), strip.angle
        cv2.fillPoly(ink, [cv2.boxPoints(rectangle).astype(np.int32)], (0,))
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
    strips = []
    for outline in cv2.findContours(joined, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, length, thickness, angle = strip_around(outline)
        if 5 <= thickness < length / 2.5 and cv2.contourArea(outline) > 0.55 * length * thickness:
            strips.append(Strip(x / scale, y / scale, (length + thickness) / scale, 1.4 * thickness / scale, angle))
    return strips
