"""Write rows of text to an xlsx workbook. Only its compressed form is ever held in memory."""

import io
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from traceback import clear_frames
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

ROWS_PER_SHEET = 1_048_575
_CELL_LIMIT = 32_767
_WIDTHS = {"questions": 50, "evidence": 70, "stop": 30, "notes": 30, "error": 50, "run_id": 28}


@contextmanager
def _workbook(file: BinaryIO, scratch: Path) -> Iterator[Any]:
    packed = io.BytesIO()
    scratch.mkdir(mode=0o700)
    try:
        with Workbook(packed, {"constant_memory": True, "tmpdir": str(scratch)}) as book:
            yield book
    except FileCreateError as error:
        # The archive that failed finishes itself when it is dropped, which prints a traceback unless it can write.
        clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    file.write(packed.getbuffer())


@contextmanager
def sheets(
    file: BinaryIO, header: list[str], number_column: int, scratch: Path
) -> Iterator[Callable[[list[str]], None]]:
    """Gives a function that writes a row. Past Excel's last row, another sheet is started."""
    with _workbook(file, scratch) as book:
        bold = book.add_format({"bold": True})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        written = count()

        def add_sheet() -> Any:
            sheet = book.add_worksheet(f"Decisions {len(book.worksheets()) + 1}".removesuffix(" 1"))
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, ROWS_PER_SHEET, len(header) - 1)
            for column, name in enumerate(header):
                sheet.set_column(column, column, _WIDTHS.get(name, max(14, len(name) + 4)), wrapped)
                sheet.write_string(0, column, name, bold)
            return sheet

        sheet = add_sheet()

        def write_row(cells: list[str]) -> None:
            nonlocal sheet
            full_sheets, above = divmod(next(written), ROWS_PER_SHEET)
            if full_sheets and not above:
                sheet = add_sheet()
            for column, cell in enumerate(cells):
                if not cell:
                    continue
                if column == number_column:
                    with suppress(ValueError):
                        sheet.write_number(above + 1, column, float(cell))
                        continue
                if cell.startswith("<r>"):
                    # XlsxWriter takes text that looks like this for its own markup, and would not escape it.
                    cell = f" {cell}"
                text = cell if len(cell) <= _CELL_LIMIT else f"{cell[: _CELL_LIMIT - 1]}…"
                sheet.write_string(above + 1, column, text)

        yield write_row
