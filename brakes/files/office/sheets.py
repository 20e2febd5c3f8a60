"""A workbook or a CSV file among a case's documents: each sheet as a table, with its comments and drawings."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import PurePosixPath
from typing import Any

import openpyxl
from lxml import etree
from openpyxl.styles.colors import COLOR_INDEX

from brakes.files.layout.content import Content, InnerFile
from brakes.files.layout.grid import MAX_CELLS, Cell, check_table_size, table_text
from brakes.files.layout.marks import (
    BLACK,
    SMALLEST_TYPE,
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
from brakes.files.office.sheet_xml import SheetScanner, as_compared, is_percent, shown_signs
from brakes.files.opening import MEGABYTE

MAX_UNPACKED = 20 * MEGABYTE
# The first two colours of nearly every theme.
_THEME = {0: WHITE, 1: BLACK}
_MARGIN_CODE = re.compile(r'(?<!&)&(?:"[^"]*"|K[\w+-]{6}|\d+|[A-Za-z])')


def delimited_content(text: str) -> Content:
    """A table, if some separator gives most rows the same number of cells."""
    tables = [[row for row in csv.reader(io.StringIO(text, newline=""), delimiter=each) if row] for each in "\t;,"]
    for rows in filter(None, tables):
        [(width, count)] = Counter(map(len, rows)).most_common(1)
        # A longer row has a separator inside a value, as in 52,000.
        if width > 1 and count > max(len(rows) / 2, 1) and max(map(len, rows)) == width:
            return Content(table_text([list(map(Cell, row)) for row in rows]))
    return Content(text)


def workbook_content(content: bytes) -> Content:
    read = Content()
    with open_archive(io.BytesIO(content), ".xlsx", MAX_UNPACKED) as archive:
        scanner = SheetScanner(archive, (), max_cells=MAX_CELLS)
        for name in scanner.parts:
            if scanner.scan(name).has_uncalculated:
                read.unread.append(f"sheet {name!r} has formulas that were never calculated; open it and save it")
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), data_only=True, rich_text=True, keep_links=False)
        texts = [text for sheet in book.worksheets for text in _sheet(sheet, read, len(book.worksheets) > 1)]
        read.text = "\n\n".join(filter(None, map(str.strip, [*texts, *_drawn(archive, read)])))
    return read


def _sheet(sheet: Any, read: Content, is_named: bool) -> Iterator[str]:
    # No public view of the cells is sparse.
    cells = [cell for cell in sheet._cells.values() if cell.value is not None or cell.comment]
    spans = [(each.min, each.max) for each in sheet.column_dimensions.values() if each.hidden]
    rows = {number for number, each in sheet.row_dimensions.items() if each.hidden}
    shown = [cell for cell in cells if cell.row not in rows and not any(a <= cell.column <= b for a, b in spans)]
    # A filter or a fold hides rows that are still part of the record.
    if cells and sheet.sheet_state != "visible":
        read.unread.append(f"sheet {sheet.title!r} is hidden; show it or delete it")
        return
    if len(shown) < len(cells):
        read.unread.append(f"sheet {sheet.title!r} has hidden rows or columns; show them or delete them")
    merged = {(each.min_row, each.min_col): each.size for each in sheet.merged_cells.ranges}
    covered = {place for each in sheet.merged_cells.ranges for place in each.cells} - merged.keys()
    is_styled = bool(sheet.tables or sheet.conditional_formatting)
    texts = {(cell.row, cell.column): _cell_text(cell, None if is_styled else WHITE) for cell in shown}
    height, width = (max((place[axis] for place in texts), default=0) for axis in (0, 1))
    check_table_size(height * width)

    def at(*place: int) -> Cell:
        size = merged.get((place[0], place[1]), {})
        return Cell(texts.get((place[0], place[1]), ""), size.get("columns", 1), size.get("rows", 1))

    table = table_text([[at(y, x) for x in range(1, width + 1) if (y, x) not in covered] for y in range(1, height + 1)])
    yield f"{sheet.title}\n\n{table}" if table and is_named else table
    yield from (cell.comment.text for cell in shown if cell.comment)


def _cell_text(cell: Any, paper: Colour | None) -> str:
    ground = _colour(getattr(cell.fill, "fgColor", None)) if cell.fill.fill_type else paper
    if not cell.number_format.strip(";"):
        return ""
    if isinstance(cell.value, list):
        return "".join(_seen(str(run), getattr(run, "font", cell.font), ground) for run in cell.value)
    return _seen(_written(cell.value, cell.number_format), cell.font, ground)


def _seen(text: str, font: Any, ground: Colour | None) -> str:
    ink = _colour(font.color) if font.color else BLACK
    if font.strike or (font.sz or 11) < SMALLEST_TYPE or (ink and ground and is_alike(ink, ground)):
        return ""
    text = symbols(text, getattr(font, "rFont", None) or getattr(font, "name", None) or "")
    text = raised(text) if font.vertAlign == "superscript" else text
    return doubted(text) if ink and not ground and is_alike(ink, WHITE) else text


def _colour(colour: Any) -> Colour | None:
    if colour is None or colour.tint:
        return None
    if colour.type == "indexed":
        return hex_colour("".join(COLOR_INDEX[colour.value : colour.value + 1]))
    if colour.type == "theme":
        return _THEME.get(colour.value)
    return hex_colour(colour.value) if colour.type == "rgb" else None


def _written(value: object, code: str) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value)
    if not isinstance(value, int | float):
        return "" if value is None else str(value)
    number, (before, after) = as_compared(value), shown_signs(code)
    if is_percent(code):
        return f"{number.scaleb(2):f}%"
    digits = f"{abs(number):f}".zfill(len(code) if re.fullmatch("00+", code) else 0)
    # Three decimals could be taken for thousands.
    digits += "0" if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits) else ""
    return f"{'-' if number < 0 else ''}{before}{digits} {after}".strip()


def _drawn(archive: zipfile.ZipFile, read: Content) -> Iterator[str]:
    """What lies over and around the cells."""
    parser = etree.XMLParser(recover=True, resolve_entities=False)  # Excel's own VML is not always well formed.
    for path in map(PurePosixPath, archive.namelist()):
        folder = path.parent.name
        if folder in ("media", "embeddings", "activeX") and path.suffix != ".svg":  # An SVG has a PNG beside it.
            read.parts.append(InnerFile(path.name, archive.read(str(path))))
        elif folder == "worksheets" and b"headerFooter>" in (xml := archive.read(str(path))):
            margins = etree.fromstring(xml, parser).iterfind("{*}headerFooter/*")
            yield from (_MARGIN_CODE.sub(" ", margin.text or "").replace("&&", "&") for margin in margins)
        elif folder in ("drawings", "charts", "diagrams") and path.suffix in (".xml", ".vml"):
            root = etree.fromstring(archive.read(str(path)), parser)
            yield drawing_text(root, with_values=False)
            yield "\n".join(_controls(root, read))


def _controls(drawing: Any, read: Content) -> Iterator[str]:
    for control in drawing.iter("{*}ClientData"):
        kind = control.get("ObjectType")
        label = " ".join(
            "".join(text for box in control.getparent().iter("{*}textbox") for text in box.itertext()).split()
        )
        if kind == "Checkbox" and label:
            yield f"{TICKED if control.findtext('{*}Checked', '0').strip() == '1' else UNTICKED} {label}"
        elif kind in ("Checkbox", "Radio", "Drop", "List", "Edit"):
            # What they answer shows only from the cells that they float over.
            read.unread.append("its buttons and lists cannot be read; print it to a PDF")
