"""How a run of Word text looks, once its styles are applied."""

from functools import cache
from typing import Any

from docx.oxml.ns import nsmap, qn

from brakes.files.layout.marks import SMALLEST_TYPE, Colour, hex_colour

NAMESPACES = {"w": nsmap["w"]}
ON = ("1", "true", "on")
_STYLE_DEPTH = 20  # WordStyles can be based on each other in a circle.
_ATTRIBUTES = {"shd": "w:fill", "rFonts": "w:ascii"}
_HIGHLIGHTS = {"black": "000000", "white": "FFFFFF", "yellow": "FFFF00", "red": "FF0000", "blue": "0000FF"}

# Each property of a run, such as `strike` or `color`, and its value.
Format = dict[str, str]


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def value_at(element: Any, path: str, default: str = "") -> str:
    """The `val` of the element at this path. One that is there without it means on."""
    found = element.find(path, NAMESPACES)
    return default if found is None else str(found.get(qn("w:val"), "1"))


def own_format(element: Any) -> Format:
    shading = element.iterfind("w:pPr/w:shd", NAMESPACES)
    found = {}
    for each in (*shading, *element.iterfind("w:rPr/*", NAMESPACES)):
        name = name_of(each)
        value = shade_of(each) if name == "shd" else each.get(qn(_ATTRIBUTES.get(name, "w:val")), "1")
        if name != "shd" or value:
            found[name] = value
    return found


def shade_of(shading: Any) -> str:
    if shading is None:
        return ""
    colour = shading.get(qn("w:color" if shading.get(qn("w:val")) == "solid" else "w:fill"), "auto")
    return "" if colour == "auto" else str(colour)


class WordStyles:
    def __init__(self, styles: Any) -> None:
        self._by_id = {style.get(qn("w:styleId")): style for style in styles.iterfind("w:style", NAMESPACES)}
        usual = styles.find("w:style[@w:type='paragraph'][@w:default='1']", NAMESPACES)
        self.usual = "" if usual is None else usual.get(qn("w:styleId"))
        defaults = styles.find("w:docDefaults/w:rPrDefault", NAMESPACES)
        self.defaults = {} if defaults is None else own_format(defaults)
        self.format = cache(self._format)

    def _lineage(self, name: str) -> list[Any]:
        lineage: list[Any] = []
        while (style := self._by_id.get(name)) is not None and len(lineage) < _STYLE_DEPTH:
            lineage.insert(0, style)
            name = value_at(style, "w:basedOn")
        return lineage

    def _format(self, name: str) -> Format:
        return {key: value for style in self._lineage(name) for key, value in own_format(style).items()}

    def shades_cells(self, name: str) -> bool:
        return any(shade_of(each) for style in self._lineage(name) for each in style.iter(qn("w:shd")))


def is_hidden(run: Format) -> bool:
    is_tiny = run.get("sz", "").isdecimal() and int(run["sz"]) / 2 < SMALLEST_TYPE
    return is_tiny or any(run.get(mark) in ON for mark in ("vanish", "strike", "dstrike"))


def is_raised(run: Format) -> bool:
    return run.get("vertAlign") == "superscript" or (run.get("position", "").isdecimal() and int(run["position"]) > 3)


def ground_of(run: Format, outer: Colour | None) -> Colour | None:
    if (highlight := run.get("highlight", "none")) != "none":
        return hex_colour(_HIGHLIGHTS.get(highlight, "808080"))
    return hex_colour(run.get("shd", "")) or outer
