"""What a person sees in a sheet but calamine does not report.

A cell shown as 35% holds 0.35, one shown as 00123 holds 123, one shown as €500 holds 500, and a formula that was
never calculated holds 0 or nothing. A library that reports these is several times slower, so the few such cells are
found in the sheet's XML.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import partial
from xml.etree.ElementTree import Element, fromstring

from brakes.errors import InputError
from brakes.files.text import MEGABYTE
from brakes.schemas.fact import Fact
from brakes.schemas.numbers import currencies_named
from brakes.schemas.values import UNCALCULATED, Formatted

MAX_CELLS = 30_000_000
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_CELL = re.compile(rb'\br="([A-Z]+)(\d+)"')

# Takes a cell's value and the one above it.
Rewrite = Callable[[object, object], object]
Rewrites = dict[int, list[tuple[int, Rewrite]]]


class SheetScanner:
    def __init__(self, archive: zipfile.ZipFile, facts: Iterable[Fact]) -> None:
        self.archive = archive
        self.currencies = {each for fact in facts for each in currencies_named(fact.unit or "").values()}
        book = self._xml("xl/workbook.xml")
        targets = {link.get("Id"): link.attrib["Target"] for link in self._xml("xl/_rels/workbook.xml.rels")}
        self.parts = {
            sheet.get("name"): f"xl/{targets[value].removeprefix('/').removeprefix('xl/')}"
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        self.never_calculated = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        self.styles = dict(self._styles()) if "xl/styles.xml" in archive.namelist() else {}

    def _xml(self, name: str) -> Element:
        return fromstring(self.archive.read(name))

    def _styles(self) -> Iterator[tuple[bytes, Rewrite]]:
        styles = self._xml("xl/styles.xml")
        own = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            key = style.get("numFmtId", "")
            code = own.get(key) or _BUILT_IN_FORMATS.get(key, "")
            if "%" in re.sub(r'"[^"]*"|[\\_*].', "", code):
                yield b"%d" % number, _as_percent
            elif re.fullmatch("00+", code):
                yield b"%d" % number, partial(_zero_padded, len(code))
            elif sign := self._foreign_sign(code):
                yield b"%d" % number, partial(_as_money, sign)

    def _foreign_sign(self, code: str) -> str | None:
        """The format's currency, if some fact is in another. Most amounts are in the right one, and cost no time."""
        # `[$€-407]` shows €. `[$-407]`, `[Red]` and the padding `_€` show nothing.
        shown = re.sub(r"\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].", r" \1 ", code).replace("\\", "")
        signs = currencies_named(shown).items()
        return next((sign for sign, meant in signs if any(map(meant.isdisjoint, self.currencies))), None)

    def scan(self, sheet: str) -> Rewrites:
        """By line, the cells to rewrite. Raises InputError for a sheet that would not fit in memory."""
        rewrites: Rewrites = defaultdict(list)
        width = height = 1
        for xml in self._rows(sheet):
            # Cells that are formatted but empty end in `/>`, and take no memory.
            wide = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', xml))
            width = max(width, 26, *(_column(letters) + 1 for letters in wide))
            if (end := xml.rfind(b"</c>")) > 0 and (last := _CELL.search(xml, xml.rfind(b"<c ", 0, end))):
                height = max(height, int(last[2]))
            if width * height > MAX_CELLS:
                raise InputError(f"a sheet may span {MAX_CELLS:,} cells; clear stray cells in {sheet!r}, or use CSV")
            for tag, rewrite in self._special_cells(xml):
                if cell := _CELL.search(tag):
                    rewrites[int(cell[2])].append((_column(cell[1]), rewrite))
            for letters, top, bottom in re.findall(rb'<mergeCell ref="([A-Z]+)(\d+):\1(\d+)"', xml):
                for line in range(int(top) + 1, min(int(bottom), height) + 1):
                    rewrites[line].append((_column(letters), _as_above))
        return rewrites

    def _rows(self, sheet: str) -> Iterator[bytes]:
        """The XML in pieces that end between rows, without the namespace prefix that some programs write."""
        with self.archive.open(self.parts[sheet]) as file:
            xml = file.read(MEGABYTE)
            prefix = re.search(rb"<(\w+:)worksheet\b", xml[:2000])
            while xml:
                more = file.read(MEGABYTE)
                rows, end, rest = xml.rpartition(b"row>")
                rows, xml = (rows + end, rest + more) if more and end else (xml, more)
                yield re.sub(rb"(</?)" + prefix[1], rb"\1", rows) if prefix else rows

    def _special_cells(self, xml: bytes) -> Iterator[tuple[bytes, Rewrite]]:
        if self.styles:
            for found in re.finditer(rb' s="(%b)"[^>]*(?<!/)>' % b"|".join(self.styles), xml):
                if (tag := xml[xml.rfind(b"<", 0, found.start()) : found.end()]).startswith(b"<c "):
                    yield tag, self.styles[found[1]]
        placeholder = rb"|<v>0</v>" if self.never_calculated else b""
        for found in re.finditer(rb"<f\b[^>]*(?:/>|>[^<]*</f>)(?:</c>|<v ?/>|<v></v>%b)" % placeholder, xml):
            # A formula whose result is empty text has been calculated.
            if b't="str"' not in (tag := xml[xml.rfind(b"<c ", 0, found.start()) : found.start()]):
                yield tag, _uncalculated


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("@")
    return number - 1


def _as_percent(cell: object, above: object) -> object:
    return Formatted(f"{Decimal(str(cell)).scaleb(2):f}%") if type(cell) in (int, float) else cell


def _as_money(sign: str, cell: object, above: object) -> object:
    return Formatted(f"{Decimal(str(cell)):f} {sign.upper()}") if type(cell) in (int, float) else cell


def _zero_padded(digits: int, cell: object, above: object) -> object:
    return f"{cell:0{digits}}" if type(cell) is int else cell


def _uncalculated(cell: object, above: object) -> object:
    return UNCALCULATED


def _as_above(cell: object, above: object) -> object:
    return above
