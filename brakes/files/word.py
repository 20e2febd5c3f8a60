"""The text of a Word file: its body, tables, text boxes, headers, footers, footnotes and comments."""

import io
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

from brakes.errors import InputError
from brakes.files.content import Content, Part
from brakes.files.grid import AS_ABOVE, Cell, table_text
from brakes.files.office import open_archive
from brakes.files.text import MEGABYTE

MAX_UNPACKED = 100 * MEGABYTE
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, tracked deletions, and the second copy of each text box that is kept for old readers.
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback"}
_MARKS = ("vanish", "strike", "dstrike")
_ON = ("1", "true", "on")
_NAMESPACES = {"w": nsmap["w"]}
_STYLE_DEPTH = 20  # Styles can be based on each other in a circle.

# Whether each way to hide or strike out text is switched on or off.
Marks = dict[str, bool]


def word_content(content: bytes) -> Content:
    open_archive(io.BytesIO(content), ".docx", MAX_UNPACKED).close()
    document = docx.Document(io.BytesIO(content))
    links = [link for link in document.part.rels.values() if not link.is_external]

    def parts(*kinds: str) -> list[Any]:
        return [link.target_part for link in links if link.reltype.rpartition("/")[2] in kinds]

    if parts("aFChunk"):
        raise InputError("holds another file that Word has yet to merge; open it in Word and save it")
    reader = _Reader(document.styles.element)
    roots = [
        *(parse_xml(part.blob) for part in parts("header")),
        document.element,
        *(parse_xml(part.blob) for part in parts("footnotes", "endnotes", "comments", "footer")),
    ]
    texts = [reader.text(root, {}) for root in roots]
    text = "\n\n".join(dict.fromkeys(filter(None, map(str.strip, texts))))
    pictures = [part for part in document.part.package.iter_parts() if part.partname.startswith("/word/media/")]
    return Content(text, parts=[Part(part.partname.filename, part.blob) for part in pictures])


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _value(element: Any, path: str, default: str = "") -> str:
    """The `val` of the element at this path. One that is there without it means on."""
    found = element.find(path, _NAMESPACES)
    return default if found is None else str(found.get(qn("w:val"), "1"))


def _within(element: Any, name: str) -> Iterator[Any]:
    """Rows or cells, which content controls may wrap."""
    for child in element:
        if _name(child) == name:
            yield child
        elif _name(child) in ("sdt", "sdtContent", "customXml"):
            yield from _within(child, name)


class _Reader:
    def __init__(self, styles: Any) -> None:
        by_id = {style.get(qn("w:styleId")): style for style in styles.iterfind("w:style", _NAMESPACES)}
        self._styles = {name: _inherited_marks(name, by_id) for name in by_id}

    def text(self, element: Any, marks: Marks) -> str:
        name = _name(element)
        if name == "t":
            return element.text or ""
        if name in _UNSEEN or name in _CHARACTERS:
            return _CHARACTERS.get(name, "")
        if name == "checkBox":
            return "☒ " if _value(element, "w:checked", _value(element, "w:default")) in _ON else "☐ "
        if name == "tbl":
            rows = [row for row in _within(element, "tr") if not _value(row, "w:trPr/w:del")]
            return table_text([list(self._cells(row)) for row in rows]) + "\n"
        if name == "p":
            marks = self._styles.get(_value(element, "w:pPr/w:pStyle"), {})
        elif name == "r" and any(self._marks_of_run(element, marks).values()):
            return ""
        return "".join(self.text(child, marks) for child in element) + ("\n" if name == "p" else "")

    def _marks_of_run(self, run: Any, of_paragraph: Marks) -> Marks:
        return of_paragraph | self._styles.get(_value(run, "w:rPr/w:rStyle"), {}) | _own_marks(run)

    def _cells(self, row: Any) -> Iterator[Cell]:
        if skipped := int(_value(row, "w:trPr/w:gridBefore", "0")):
            yield Cell("", skipped)
        for cell in _within(row, "tc"):
            continues = _value(cell, "w:tcPr/w:vMerge") in ("1", "continue")
            yield Cell(AS_ABOVE if continues else self.text(cell, {}), int(_value(cell, "w:tcPr/w:gridSpan", "1")) or 1)


def _own_marks(element: Any) -> Marks:
    formats = element.iterfind("w:rPr/*", _NAMESPACES)
    return {_name(each): each.get(qn("w:val"), "1") in _ON for each in formats if _name(each) in _MARKS}


def _inherited_marks(name: str, styles: dict[str, Any]) -> Marks:
    marks: Marks = {}
    for _ in range(_STYLE_DEPTH):
        if (style := styles.get(name)) is None:
            break
        marks, name = _own_marks(style) | marks, _value(style, "w:basedOn")
    return marks
