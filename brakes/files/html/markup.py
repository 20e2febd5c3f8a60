"""What a reader of an HTML page or of Markdown sees, and its author has not struck out."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from mimetypes import guess_extension
from urllib.request import DataHandler, Request

import webencodings
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser, LexborNode

from brakes.errors import InputError
from brakes.files.html.css import Declared, StyleSheets
from brakes.files.html.look import Look, length
from brakes.files.layout.content import Content, InnerFile
from brakes.files.layout.grid import Cell, table_text
from brakes.files.layout.marks import TICKED, UNTICKED, doubted, raised, symbols
from brakes.text.currencies import CURRENCIES

MAX_TAGS = 300_000
_FORMATTING = re.compile(r"<(/?)(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)\b[^<>]*>", re.IGNORECASE)
_LINE, _PARAGRAPH = "\ufdd2", "\ufdd3"
_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "ul", "ol", "dl", "figure", "hr"}
_LINES = {
    *("div", "li", "dt", "dd", "table", "caption", "section", "article", "aside", "header", "footer", "main", "nav"),
    *("form", "fieldset", "legend", "address", "center", "details", "summary", "figcaption", "dialog", "text"),
}
_SOURCES = {
    **dict.fromkeys(("img", "iframe", "frame", "embed", "video", "audio", "source"), "src"),
    "object": "data",
    "image": "href",
}
_UNWRITTEN_INPUTS = ("hidden", "password", "submit", "reset", "button", "image", "file", "color")
_ICON_PIXELS = 48


def declared_encoding(page: bytes) -> str | None:
    """What the page says of itself, as one saved by Word does. One that is now UTF-8 may be out of date."""
    if page.decode(errors="ignore").encode() == page:
        return None
    label = re.search(rb"<meta\b[^>]*charset\s*=[\s\"']*([\w-]+)", page[:4096], re.IGNORECASE)
    encoding = webencodings.lookup(label[1].decode()) if label else None
    return str(encoding.codec_info.name) if encoding else None


def markdown_content(text: str) -> Content:
    parser = MarkdownIt("js-default", {"html": True, "breaks": True})
    tokens = parser.parse(text)
    # The parser drops whatever is deeper.
    if any(token.level >= parser.options["maxNesting"] - 1 for token in tokens):
        raise InputError(f"Markdown may nest {parser.options['maxNesting'] - 2} deep")
    return html_content(parser.renderer.render(tokens, parser.options, {}))


def html_content(html: str) -> Content:
    if html.count("<") + _reopened(html) > MAX_TAGS:
        raise InputError(f"a page may have {MAX_TAGS:,} tags")
    page = LexborHTMLParser(html)
    reader = _HtmlReader(StyleSheets(page))
    look = Look(ground=None) if page.css_first("link[rel~=stylesheet]") else Look()
    reader.content.text = reader.read(page.root, look) if page.root else ""
    if not reader.content.text and page.css_first("script"):
        reader.content.unread.append("a script writes its text; print it to a PDF")
    return reader.content


def _reopened(html: str) -> int:
    """Roughly how many tags the parser adds, as it opens each unclosed format again in every later paragraph."""
    tags = [(found[0], found[1]) for found in _FORMATTING.finditer(html)]
    unclosed = sum(-1 if is_end else 1 for _, is_end in tags)
    return max(min(unclosed, len(set(tags))), 0) * html.count("<") // 20


@dataclass
class _Open:
    """An element whose end has not been reached."""

    node: LexborNode
    look: Look
    edge: str
    start: int  # among the pieces
    rows: list[list[Cell]] = field(default_factory=list)
    items: int = 0


class _HtmlReader:
    def __init__(self, styles: StyleSheets) -> None:
        self.content = Content()
        self._styles = styles
        self._pieces: list[str] = []
        self._open: list[_Open] = []
        self._tables: list[_Open] = []

    def read(self, root: LexborNode, look: Look) -> str:
        """With no recursion, since tags that are never closed nest without end."""
        node: LexborNode | None = root
        while node or self._open:
            if node is None:
                node = self._close(self._open.pop()).next
            elif node.is_element_node and self._enter(node, self._open[-1].look if self._open else look):
                node = node.first_child
            else:
                if node.is_text_node and self._open:
                    self._write(node.text_content or "", self._open[-1].look)
                node = node.next
        return self._take(0)

    def _write(self, text: str, look: Look) -> None:
        if look.is_unseen:
            self._pieces.append(" " if text != text.strip() else "")
            return
        text = symbols(text, look.font) if look.font else text
        text = text.replace("\t", " ").replace("\xa0", " ") if look.keeps_lines else re.sub(r"\s+", " ", text)
        text = raised(text) if look.is_raised else text
        self._pieces.append(doubted(text) if look.is_doubtful else text)

    def _take(self, start: int) -> str:
        text = "".join(self._pieces[start:])
        del self._pieces[start:]

        def gap(found: re.Match[str]) -> str:
            breaks = found[0].count("\n")
            return "\n\n" if _PARAGRAPH in found[0] or breaks > 1 else "\n" if breaks or _LINE in found[0] else " "

        return re.sub(f"[ \n{_LINE}{_PARAGRAPH}]{{2,}}|[{_LINE}{_PARAGRAPH}]", gap, text).strip()

    def _enter(self, node: LexborNode, outer: Look) -> bool:
        """Whether to read what is inside it."""
        tag, declared = node.tag or "", self._styles.of(node)
        attributes = {name: value or "" for name, value in node.attributes.items()}
        look = outer.within(tag, attributes, declared)
        if tag == "input" and attributes.get("type", "").lower() in ("checkbox", "radio"):
            # A page often hides the real box and draws its own on the label.
            if look or node.id or (node.parent and node.parent.tag == "label"):
                self._pieces.append(f" {TICKED if 'checked' in attributes else UNTICKED} ")
            return False
        if look is None:
            if tag in ("td", "th") and self._tables and self._tables[-1].rows:
                self._tables[-1].rows[-1].append(Cell(""))  # so that later cells keep their columns
            return False
        if not look.is_hidden:
            self._embedded(tag, attributes, declared)
        if tag in ("input", "select"):
            self._write(self._answer(node, attributes), look._replace(ink=(0, 0, 0), ground=None))
            return False
        edge = _edge(tag, declared)
        self._pieces.append("\n" if tag == "br" else edge)
        if tag == "li" and self._open[-1].node.tag == "ol":
            self._open[-1].items += 1
            self._write(f"{self._open[-1].items + _number(self._open[-1].node, 'start') - 1}. ", look)
        self._open.append(_Open(node, look, edge, len(self._pieces)))
        if tag == "table":
            self._tables.append(self._open[-1])
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])
        if attributes.get("role") in ("checkbox", "radio", "switch"):
            self._write(f" {TICKED if attributes.get('aria-checked') == 'true' else UNTICKED} ", look)
        if generated := self._styles.generated(node, "before"):
            self._write(generated, look)
        return tag != "iframe"

    def _close(self, element: _Open) -> LexborNode:
        node = element.node
        if generated := self._styles.generated(node, "after"):
            self._write(generated, element.look)
        if node.tag in ("td", "th") and self._tables and self._tables[-1].rows:
            cell = Cell(self._take(element.start), _number(node, "colspan"), _number(node, "rowspan"))
            self._tables[-1].rows[-1].append(cell)
        elif node.tag == "table":
            self._pieces += _LINE, table_text(self._tables.pop().rows)
        self._pieces.append(element.edge)
        return node

    def _answer(self, node: LexborNode, attributes: Mapping[str, str]) -> str:
        """What a field shows. Its printed label is beside it already."""
        if node.tag == "input":
            value = "" if attributes.get("type", "").lower() in _UNWRITTEN_INPUTS else attributes.get("value", "")
        else:
            chosen = node.css("option[selected]")[0 if "multiple" in attributes else -1 :]
            shown = (each for each in chosen if not {"disabled", "hidden"} & each.attributes.keys())
            value = ", ".join(each.attrs.get("label") or each.text().strip() for each in shown)
            # A list shows its first entry until one is chosen, and a saved page often loses the choice.
            if not chosen and "multiple" not in attributes and (first := node.css_first("option")):
                value = doubted(first.text().strip()) if first.attrs.get("value") != "" else ""
        if not value.strip():
            return " "
        before = next((piece.strip() for piece in reversed(self._pieces) if piece.strip(" ")), "")
        label = attributes.get("aria-label") or attributes.get("title") or attributes.get("placeholder")
        if before[-1:].isalnum() or before[-1:] in (*":?)", *CURRENCIES):
            return f" {value} "
        return f" {label}: {value} " if label and not re.search(r"\d", label) else f" {value} "

    def _embedded(self, tag: str, attributes: Mapping[str, str], declared: Declared) -> None:
        if "srcdoc" in attributes:
            self.content.parts.append(InnerFile("frame.html", attributes["srcdoc"].encode(), "utf-8"))
            return
        painted = declared.get("background", "") + declared.get("background-image", "")
        sources = re.findall(r"url\([\"']?(data:[^\"')]+)", painted) if painted else []
        if tag in _SOURCES:
            sources.append(
                attributes.get(_SOURCES[tag]) or attributes.get("xlink:href") or attributes.get("srcset", "")
            )
        for source in filter(None, map(str.strip, sources)):
            if source[:5].lower() == "data:":
                self.content.parts.append(_unpacked(source, len(self.content.parts) + 1))
            elif source != "about:blank" and not _is_icon(attributes, declared):
                self.content.links.append(source)


def _edge(tag: str, declared: Declared) -> str:
    display = declared.get("display", "")
    if display in ("inline-block", "table-cell") or tag in ("textarea", "label", "button"):
        return " "
    if display == "inline":
        return ""
    if tag in _PARAGRAPHS:
        return _PARAGRAPH
    if tag in _LINES or display in ("block", "flex", "grid", "table-row", "list-item"):
        return _LINE
    is_set_apart = any(name.startswith(("margin", "padding", "float", "position")) for name in declared)
    return " " if is_set_apart and tag != "sup" else ""


def _is_icon(attributes: Mapping[str, str], declared: Declared) -> bool:
    sizes = [declared.get(name) or attributes.get(name, "") for name in ("width", "height")]
    pixels = [size for each in sizes if not each.endswith("%") and (size := length(each)) is not None]
    return bool(pixels) and (min(pixels) < 8 or (len(pixels) == 2 and max(pixels) <= _ICON_PIXELS))


def _unpacked(source: str, number: int) -> InnerFile:
    try:
        with DataHandler().data_open(Request(source)) as data:
            kind = data.headers.get_content_type()
            suffix = guess_extension(kind) or f".{data.headers.get_content_subtype()}"
            return InnerFile(f"{'image' if kind.startswith('image') else 'file'}{number}{suffix}", data.read())
    except ValueError:
        return InnerFile(f"image{number}", Content(unread=["is damaged"]))


def _number(node: LexborNode, name: str) -> int:
    digits = re.match(r"\s*([1-9]\d{0,8})", node.attrs.sget(name))
    return min(int(digits[1]), 9999) if digits and name != "start" else int(digits[1]) if digits else 1
