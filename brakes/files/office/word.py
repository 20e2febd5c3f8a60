"""What a Word file shows: its body, tables, forms, text boxes, headers, footers, notes, comments and pictures."""

import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap, qn

from brakes.files.layout.content import Content, InnerFile
from brakes.files.layout.grid import AS_ABOVE, Cell, table_text
from brakes.files.layout.marks import (
    BOX_SPELLINGS,
    BOXES,
    TICKED,
    UNTICKED,
    WHITE,
    Colour,
    doubted,
    hex_colour,
    is_alike,
    raised,
    symbols,
)
from brakes.files.office.archive import drawing_text, open_archive
from brakes.files.office.word_styles import (
    NAMESPACES,
    ON,
    Format,
    WordStyles,
    ground_of,
    is_hidden,
    is_raised,
    name_of,
    own_format,
    shade_of,
    value_at,
)
from brakes.files.opening import MEGABYTE

MAX_UNPACKED = 100 * MEGABYTE
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, tracked deletions, and the second copy of a text box or a picture that is kept for other readers.
_UNSEEN = {"pPr", "rPr", "sdtPr", "sectPr", "del", "moveFrom", "Fallback", "extLst"}
_LINK = f"{{{nsmap['r']}}}"
# What a link from the text may lead to that shows no words.
_WORDLESS = {"hyperlink", "diagramLayout", "diagramQuickStyle", "diagramColors"}


def word_content(content: bytes) -> Content:
    open_archive(io.BytesIO(content), ".docx", MAX_UNPACKED).close()
    return _WordReader(docx.Document(io.BytesIO(content))).read()


def _within(element: Any, name: str) -> Iterator[Any]:
    """Rows or cells, which content controls may wrap."""
    for child in element:
        if name_of(child) == name:
            yield child
        elif name_of(child) in ("sdt", "sdtContent", "customXml") and not _is_placeholder(child):
            yield from _within(child, name)


def _is_placeholder(element: Any) -> bool:
    # Around a whole cell, leaving it out would move the next one into its column.
    is_cell = element.find("w:sdtContent/w:tc", NAMESPACES) is not None
    return not is_cell and value_at(element, "w:sdtPr/w:showingPlcHdr") in ON


class _WordReader:
    def __init__(self, document: Any) -> None:
        self._document = document
        self._part = document.part
        self._styles = WordStyles(document.styles.element)
        self._content = Content()
        self._followed: set[str] = set()
        self._cited: set[tuple[str, str]] = set()
        self._bullets = {key: mark for _, root in self._parts("numbering") for key, mark in _box_bullets(root)}
        # Whatever is drawn behind the text may be its ground.
        has_backdrop = document.element.xpath("w:background | .//wp:anchor[@behindDoc='1']")
        self._paper = None if has_backdrop else WHITE

    def _parts(self, kind: str) -> list[tuple[Any, Any]]:
        links = (link for link in self._document.part.rels.values() if link.reltype.endswith(f"/{kind}"))
        return [(link.target_part, parse_xml(link.target_part.blob)) for link in links if not link.is_external]

    def read(self) -> Content:
        body = self._story(self._document.part, self._document.element)
        notes = [
            self._story(part, note)
            for kind in ("footnote", "endnote", "comment")
            for part, root in self._parts(f"{kind}s")
            for note in root
            if kind == "comment" or (kind, note.get(qn("w:id"))) in self._cited
        ]
        texts = [*self._margins("header"), body, *notes, *self._margins("footer")]
        self._content.text = "\n\n".join(dict.fromkeys(filter(None, map(str.strip, texts))))
        return self._content

    def _margins(self, kind: str) -> Iterator[str]:
        """A file keeps the headers for a first page and for even pages after they are switched off."""
        root = self._document.element
        is_on = {
            "first": any(each.get(qn("w:val"), "1") in ON for each in root.iter(qn("w:titlePg"))),
            "even": self._document.settings.odd_and_even_pages_header_footer,
        }
        for reference in root.iter(qn(f"w:{kind}Reference")):
            if is_on.get(reference.get(qn("w:type")), True):
                part = self._document.part.rels[reference.get(qn("r:id"))].target_part
                yield self._story(part, parse_xml(part.blob))

    def _story(self, part: Any, root: Any) -> str:
        self._part = part
        return self._text(root, self._styles.defaults, self._paper)

    def _text(self, element: Any, look: Format, ground: Colour | None) -> str:
        name = name_of(element)
        if name in _UNSEEN or name in _CHARACTERS:
            return _CHARACTERS.get(name, "")
        if (answer := _answer(element, name, look)) is not None:
            return answer
        if name == "tbl":
            ground = None if self._styles.shades_cells(value_at(element, "w:tblPr/w:tblStyle")) else ground
            ground = hex_colour(shade_of(element.find("w:tblPr/w:shd", NAMESPACES))) or ground
            rows = [row for row in _within(element, "tr") if not value_at(row, "w:trPr/w:del")]
            return table_text([list(self._cells(row, ground)) for row in rows]) + "\n"
        if name == "r":
            return self._run(element, look, ground)
        if name == "p":
            look = self._styles.defaults | self._styles.format(value_at(element, "w:pPr/w:pStyle", self._styles.usual))
            look |= own_format(element)
        elif name == "txbxContent":
            ground = None
        elif name in ("footnoteReference", "endnoteReference"):
            self._cited.add((name.removesuffix("Reference"), element.get(qn("w:id"))))
        for key, link in element.items():
            if key.startswith(_LINK) and link:
                self._follow(self._part.rels[link], element)
        text = "".join(self._text(child, look, ground) for child in element)
        if name == "p":
            bullet = value_at(element, "w:pPr/w:numPr/w:numId"), value_at(element, "w:pPr/w:numPr/w:ilvl", "0")
            return f"{self._bullets[bullet]} {text}\n" if text and bullet in self._bullets else f"{text}\n"
        # The parts of an equation would run together as one number.
        return {"txbxContent": f"\n{text}", "den": f"/{text}", "sup": raised(text)}.get(name, text) if text else ""

    def _run(self, run: Any, look: Format, ground: Colour | None) -> str:
        look = look | self._styles.format(value_at(run, "w:rPr/w:rStyle")) | own_format(run)
        if is_hidden(look):
            return ""
        ink, ground = hex_colour(look.get("color", "")), ground_of(look, ground)
        pieces = []
        for child in run:
            text = self._text(child, look, ground)
            # A text box, or a tick box, does not take its looks from the run that holds it.
            if name_of(child) in ("t", "sym"):
                text = raised(text) if is_raised(look) else text
                if ink and is_alike(ink, ground or WHITE):
                    text = re.sub(r"\S+", "", text) if ground else doubted(text)
            pieces.append(text)
        return "".join(pieces)

    def _cells(self, row: Any, ground: Colour | None) -> Iterator[Cell]:
        if skipped := int(value_at(row, "w:trPr/w:gridBefore", "0")):
            yield Cell("", skipped)
        for cell in _within(row, "tc"):
            shade = hex_colour(shade_of(cell.find("w:tcPr/w:shd", NAMESPACES))) or ground
            if value_at(cell, "w:tcPr/w:vMerge") in ("1", "continue"):
                text = AS_ABOVE
            elif value_at(cell.getparent().getparent(), "w:sdtPr/w:showingPlcHdr") in ON:
                text = ""
            else:
                text = self._text(cell, {}, shade)
            yield Cell(text, int(value_at(cell, "w:tcPr/w:gridSpan", "1")) or 1)

    def _follow(self, link: Any, element: Any) -> None:
        """Whatever the text links to becomes a document, which is unread if nothing can read it."""
        kind = link.reltype.rpartition("/")[2]
        if kind in _WORDLESS:
            return
        if link.is_external:
            self._content.links.append(link.target_ref)
            return
        part, crop = link.target_part, _crop(element)
        if (key := f"{part.partname} {crop}") not in self._followed:
            self._followed.add(key)
            is_drawing = kind in ("chart", "diagramData")
            content = Content(drawing_text(parse_xml(part.blob))) if is_drawing else part.blob
            self._content.parts.append(InnerFile(PurePosixPath(part.partname).name, content, crop=crop))


def _crop(picture: Any) -> tuple[float, ...] | None:
    kept = picture.getparent().find(qn("a:srcRect"))
    return None if kept is None else tuple(max(float(kept.get(side, 0)) / 100_000, 0) for side in "ltrb")


def _answer(element: Any, name: str, look: Format) -> str | None:
    """What a piece of text or a form field shows, or None for any other element."""
    match name:
        case "t":
            return symbols(element.text or "", look.get("rFonts", ""))
        case "sym":
            return symbols(chr(int(element.get(qn("w:char"), "20"), 16)), element.get(qn("w:font"), ""))
        case "textpath":  # a watermark
            return str(element.get("string", ""))
        case "checkBox":
            return f"{TICKED if value_at(element, 'w:checked', value_at(element, 'w:default')) in ON else UNTICKED} "
        case "ddList":
            entries = [each.get(qn("w:val"), "") for each in element.iterfind("w:listEntry", NAMESPACES)]
            return "".join(entries[int(value_at(element, "w:result", value_at(element, "w:default", "0"))) :][:1])
        case "sdt" if (box := element.find("w:sdtPr/{*}checkbox", NAMESPACES)) is not None:
            is_ticked = any(value in ON for state in box.iterfind("{*}checked") for value in state.values())
            end = "" if element.find("w:sdtContent/w:p", NAMESPACES) is None else "\n"
            return f"{TICKED if is_ticked else UNTICKED}{end}"
        case "sdt" if _is_placeholder(element):
            return ""
    return None


def _box_bullets(numbering: Any) -> Iterator[tuple[tuple[str, str], str]]:
    """The lists and levels whose bullet is a tick box."""
    kinds = {each.get(qn("w:abstractNumId")): each for each in numbering.iterfind("w:abstractNum", NAMESPACES)}
    for each in numbering.iterfind("w:num", NAMESPACES):
        kind = kinds.get(value_at(each, "w:abstractNumId"))
        for level in () if kind is None else kind.iterfind("w:lvl", NAMESPACES):
            mark = symbols(value_at(level, "w:lvlText"), own_format(level).get("rFonts", "")).translate(BOX_SPELLINGS)
            if mark in BOXES:
                yield (each.get(qn("w:numId")), level.get(qn("w:ilvl"))), mark
