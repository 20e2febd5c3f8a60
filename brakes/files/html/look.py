"""How the text of an HTML element looks: whether it can be seen, and whether it is raised."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import tinycss2
from tinycss2.color4 import parse_color

from brakes.files.html.css import Declared
from brakes.files.layout.marks import BLACK, SMALLEST_TYPE, WHITE, Colour, hex_colour, is_alike

_STRUCK = ("s", "strike", "del")
_NEVER_SHOWN = {"head", "script", "style", "template", "title", "datalist", "noembed", "noframes", "desc", "metadata"}
_PIXELS = {"px": 1, "": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 37.8, "mm": 3.78, "rem": 16, "vw": 12.8, "vh": 8}
_OFF_SCREEN = -900
_FAINTEST_OPACITY = 0.08


class Look(NamedTuple):
    """What an element hands down. `ground` is None where a picture, or a sheet that is not in the file, may set it."""

    ink: Colour = BLACK
    ground: Colour | None = WHITE
    opacity: float = 1
    is_clear: bool = False
    size: float = 16
    is_hidden: bool = False
    is_raised: bool = False
    keeps_lines: bool = False
    font: str = ""

    @property
    def is_unseen(self) -> bool:
        is_faint = self.is_clear or (self.ground is not None and is_alike(self.ink, self.ground))
        return is_faint or self.is_hidden or self.size * 0.75 < SMALLEST_TYPE

    @property
    def is_doubtful(self) -> bool:
        return self.ground is None and is_alike(self.ink, WHITE)

    def within(self, tag: str, attributes: Mapping[str, str], declared: Declared) -> "Look | None":
        """The look of a child element, or None if nothing in it can show."""
        if _is_gone(tag, attributes, declared):
            return None
        if not (declared or attributes or tag in ("sup", "pre", "textarea", "mark")):
            return self
        opacity = self.opacity * _fraction(declared.get("opacity", "1"))
        if opacity < _FAINTEST_OPACITY:
            return None
        legacy = attributes.get(
            {"font": "color", "body": "text"}.get(tag, "fill"), "blue" if "href" in attributes else ""
        )
        ink, ink_opacity = _colour(declared.get("color", legacy)) or (self.ink, 0 if self.is_clear else 1)
        size = length(declared.get("font-size") or _size_in(declared.get("font", "")), self.size)
        size = self.size if size is None else size
        shift = length(declared.get("vertical-align", ""), size) or -(length(declared.get("top", ""), size) or 0)
        is_raised = tag == "sup" or declared.get("vertical-align") == "super" or (size < self.size and shift > 0)
        return Look(
            ink,
            (255, 255, 0) if tag == "mark" else self._ground(attributes, declared),
            opacity,
            ink_opacity * opacity < _FAINTEST_OPACITY,
            size,
            {"hidden": True, "collapse": True, "visible": False}.get(declared.get("visibility", ""), self.is_hidden),
            self.is_raised or is_raised,
            self.keeps_lines or tag in ("pre", "textarea") or declared.get("white-space", "").startswith("pre"),
            declared.get("font-family") or attributes.get("face") or self.font,
        )

    def _ground(self, attributes: Mapping[str, str], declared: Declared) -> Colour | None:
        painted = f"{declared.get('background', '')} {declared.get('background-image', '')}"
        if "background" in attributes or re.search(r"url\(|gradient\(|var\(", painted):
            return None
        values = [declared.get("background-color", ""), *_parts(painted), attributes.get("bgcolor", "")]
        if found := next(filter(None, map(_colour, values)), None):
            return found[0] if found[1] > 0.9 else None if found[1] else self.ground
        # What is placed freely may stand on anything.
        return None if declared.get("position") in ("absolute", "fixed") else self.ground


def _is_gone(tag: str, attributes: Mapping[str, str], declared: Declared) -> bool:
    if tag in _NEVER_SHOWN or tag in _STRUCK:
        return True
    is_closed = "hidden" in attributes or (tag == "dialog" and "open" not in attributes)
    if declared.get("display", attributes.get("display", "none" if is_closed else "")) == "none":
        return True
    if not declared:
        return False
    if "line-through" in declared.get("text-decoration", "") + declared.get("text-decoration-line", ""):
        return True
    is_placed = declared.get("position", "static") != "static"
    shifts = ("text-indent", "margin-left", *(("left", "top") if is_placed else ()))
    if any((length(declared.get(name, "")) or 0) < _OFF_SCREEN for name in shifts):
        return True
    sizes = (length(declared.get(name, "")) for name in ("width", "height", "max-width", "max-height"))
    is_cut = any(declared.get(name) in ("hidden", "clip") for name in ("overflow", "overflow-x", "overflow-y"))
    return (is_cut and any(size is not None and size <= 1 for size in sizes)) or bool(
        re.fullmatch(r"rect\(([01](px)?[ ,]*){4}\)", declared.get("clip", ""))
        or re.fullmatch(r"inset\((50|100)%\)|circle\(0\w*\)", declared.get("clip-path", ""))
        or re.search(r"scale[xy]?\(0\)", declared.get("transform", ""))
    )


def length(value: str, em: float = 16) -> float | None:
    """In pixels."""
    if not (found := re.fullmatch(r"([-+]?\d*\.?\d+)([a-z%]*)", value.strip())):
        return None
    unit = {"em": em, "%": em / 100}.get(found[2]) if found[2] in ("em", "%") else _PIXELS.get(found[2])
    return None if unit is None else float(found[1]) * unit


def _fraction(value: str) -> float:
    found = length(value, 1)
    return 1 if found is None else found


def _parts(value: str) -> list[str]:
    return [token.serialize() for token in tinycss2.parse_component_value_list(value.strip())]


def _size_in(font: str) -> str:
    """A bare number in the `font` shorthand is a weight, unless it is 0."""
    return next((part for part in _parts(font) if length(part) is not None and not re.fullmatch(r"\d00", part)), "")


def _colour(value: str) -> tuple[Colour, float] | None:
    """And its opacity."""
    if bare := hex_colour(value):
        return bare, 1
    found = parse_color(value) if value else None
    if found is None or isinstance(found, str) or found.space not in ("srgb", "hsl", "hwb"):
        return None
    return tuple(round(255 * (channel or 0)) for channel in found.to("srgb").coordinates), found.alpha
