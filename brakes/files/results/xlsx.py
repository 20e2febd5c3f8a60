"""Stream rows of text into an xlsx workbook.

The libraries either keep every row in memory, or keep them in scratch files that a kill would leave behind.
"""

import re
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, contextmanager
from html import escape
from typing import IO, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

ROWS_PER_SHEET = 1_048_575
_BYTES_PER_SHEET = 2**30  # A part twice as large needs a kind of archive that not every spreadsheet opens.
_CELL_LIMIT = 32_767
_WIDTHS = {"questions": 50, "evidence": 70, "stop": 30, "notes": 30, "error": 50, "run_id": 28}
_WIDTHS |= {"reasons": 70, "would_need": 70}
NUMBER = re.compile(r"-?\d+(?:\.\d+)?", re.ASCII)
# What XML cannot hold is written as `_x000D_`, and so is the start of any text that looks like that.
_UNWRITABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_KIND = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_WRAPPED, _BOLD = 1, 2
_STYLES = (
    f'<styleSheet {_MAIN}><fonts><font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills><borders><border/></borders>'
    '<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf xfId="0"/>'
    '<xf xfId="0" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>'
    '<xf xfId="0" fontId="1" applyFont="1"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
)


@contextmanager
def workbook_rows(file: BinaryIO, header: list[str], numbers: Container[int]) -> Iterator[Callable[[list[str]], None]]:
    """Gives a function that writes a row. `numbers` are the columns of figures. A full sheet is followed by another."""
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with ExitStack() as open_sheet:
            sheets, rows, size = 1, 0, 0
            sheet = open_sheet.enter_context(_sheet(archive, sheets, header))

            def write_row(cells: list[str]) -> None:
                nonlocal sheet, sheets, rows, size
                if rows == ROWS_PER_SHEET or size > _BYTES_PER_SHEET:
                    open_sheet.close()
                    sheets, rows, size = sheets + 1, 0, 0
                    sheet = open_sheet.enter_context(_sheet(archive, sheets, header))
                rows += 1
                size += sheet.write(_row(rows + 1, cells, _WRAPPED, numbers))

            yield write_row
        for name, xml in _index(range(1, sheets + 1)).items():
            archive.writestr(name, xml)


@contextmanager
def _sheet(archive: ZipFile, number: int, header: list[str]) -> Iterator[IO[bytes]]:
    widths = (_WIDTHS.get(name, max(14, len(name) + 4)) for name in header)
    columns = "".join(f'<col min="{at}" max="{at}" width="{w}" customWidth="1"/>' for at, w in enumerate(widths, 1))
    frozen = '<pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/>'
    with archive.open(f"xl/worksheets/sheet{number}.xml", "w") as sheet:
        views = f'<sheetViews><sheetView workbookViewId="0">{frozen}</sheetView></sheetViews>'
        sheet.write(f"<worksheet {_MAIN}>{views}<cols>{columns}</cols><sheetData>".encode() + _row(1, header, _BOLD))
        yield sheet
        sheet.write(f'</sheetData><autoFilter ref="A1:{_letters(len(header) - 1)}1048576"/></worksheet>'.encode())


def _row(line: int, cells: list[str], style: int, numbers: Container[int] = ()) -> bytes:
    written = (
        f'<c r="{_letters(at)}{line}" s="{style}"'
        + (f"><v>{cell}</v></c>" if at in numbers and NUMBER.fullmatch(cell) else _as_text(cell))
        for at, cell in enumerate(cells)
        if cell
    )
    return f'<row r="{line}">{"".join(written)}</row>'.encode()


def _as_text(cell: str) -> str:
    text = cell if len(cell) <= _CELL_LIMIT else f"{cell[: _CELL_LIMIT - 1]}…"
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text, quote=False))
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _index(sheets: range) -> dict[str, str]:
    """The parts that say what the workbook holds."""
    parts = {f"worksheets/sheet{number}.xml": "worksheet" for number in sheets} | {"styles.xml": "styles"}
    kinds = "".join(
        f'<Override PartName="/xl/{path}" ContentType="{_KIND}.{kind}+xml"/>'
        for path, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    names = "".join(f'<sheet name="Decisions{f" {n}" * (n > 1)}" sheetId="{n}" r:id="r{n}"/>' for n in sheets)
    links = '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    return {
        "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{links}{kinds}</Types>',
        "_rels/.rels": _links_to({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _links_to(parts),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINKS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{names}</sheets></workbook>",
        "xl/styles.xml": _STYLES,
    }


def _links_to(parts: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="r{number}" Type="{_LINKS}/{kind}" Target="{path}"/>'
        for number, (path, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'
