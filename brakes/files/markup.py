"""The text that a reader of an HTML page sees and that its author has not struck out."""

import re
from typing import Any
from urllib.request import DataHandler, Request

from html_text import cleaner, etree_to_text, parse_html

from brakes.files.content import Content, Part
from brakes.files.grid import Cell, table_text

_UNSEEN_TAGS = ("s", "strike", "del", "template")
_UNSEEN_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|opacity\s*:\s*0(?![.\d])"
    r"|text-decoration(?:-line)?\s*:[\w\s]{0,40}line-through)",
    re.IGNORECASE,
)


def html_content(html: str) -> Content:
    page = parse_html(html)
    selectors = _unseen_selectors("".join(style.text or "" for style in page.iter("style")))
    for element in [each for each in page.iterfind("body//*") if _is_unseen(each, selectors)]:
        element.text, element[:] = None, []  # Emptied, not removed, so that later cells keep their columns.
    sources = [source for image in page.iter("img") if (source := image.get("src", "")).startswith("data:image/")]
    pictures = [_picture(source, number) for number, source in enumerate(sources, 1)]
    cleaner(page)
    for table in reversed(list(page.iter("table"))):  # inner ones first
        _flatten(table)
    return Content(str(etree_to_text(page)), parts=pictures)


def _picture(source: str, number: int) -> Part:
    with DataHandler().data_open(Request(source)) as data:
        return Part(f"image{number}.{data.headers.get_content_subtype()}", data.read())


def _unseen_selectors(css: str) -> set[str]:
    """Of the rules that always apply. One inside `@media` is for another screen, or for print."""
    selectors: set[str] = set()
    depth, selector = 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", re.sub(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->", "", css)):
        if depth == 0:
            selector = text.rpartition(";")[2]
        elif depth == 1 and _UNSEEN_STYLE.search(text):
            selectors.update(map(str.strip, selector.split(",")))
        depth = max(depth + (1 if brace == "{" else -1), 0)
    return selectors


def _is_unseen(element: Any, selectors: set[str]) -> bool:
    if element.tag in _UNSEEN_TAGS or "hidden" in element.attrib or _UNSEEN_STYLE.search(element.get("style", "")):
        return True
    names = [f"#{element.get('id', '')}", *(f".{name}" for name in element.get("class", "").split())]
    return any(name in selectors or element.tag + name in selectors for name in names)


def _flatten(table: Any) -> None:
    """Put the table's text in place of its cells. A caption stays."""
    rows = [list(row.iter("td", "th")) for row in table.iter("tr")]
    text = table_text(
        [[Cell(etree_to_text(cell), _span(cell, "colspan"), _span(cell, "rowspan")) for cell in row] for row in rows]
    )
    for cell in (cell for row in rows for cell in row):
        cell.clear(keep_tail=True)
    for inner in table.iter("tr", "td", "th"):
        inner.tag = "span"
    for line in text.split("\n"):
        table.append(paragraph := table.makeelement("div" if line else "p"))
        paragraph.text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", line)  # which lxml reads but will not take back


def _span(cell: Any, name: str) -> int:
    digits = re.match(r"\s*([1-9]\d{0,3})", cell.get(name, ""))
    return int(digits[1]) if digits else 1
