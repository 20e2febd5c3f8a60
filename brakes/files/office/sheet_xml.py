"""What a person sees in a sheet but calamine does not report.

A cell shown as 35% holds 0.35, one shown as 00123 holds 123, one shown as €500 holds 500, a formula that was never
calculated holds 0 or nothing, and a struck-out cell holds its value still. A library that reports these is several
times slower, so the few such cells are found in the sheet's XML.
"""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import partial
from itertools import repeat
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring

from brakes.errors import InputError
from brakes.files.items import Unclear
from brakes.files.layout.marks import WHITE, hex_colour, is_alike
from brakes.files.opening import MEGABYTE
from brakes.schemas.fact import Fact
from brakes.schemas.values import UNCALCULATED, Formatted
from brakes.text.currencies import currencies_named

MAX_CELLS = 30_000_000
# A text that many cells share is stored once, and calamine makes a copy for each of them.
MAX_SHARED_TEXT = 300 * MEGABYTE
_LONG_TEXT = 48
_MARKED_TEXT = re.compile(
    rb'<(?:\w+:)?(?:strike(?: val="(?:1|true)")? ?/|vertAlign val="superscript"|color (?:theme="0"|rgb="\w*FFFFFF") ?/)'
)
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_CELL = re.compile(rb'\br="([A-Z]+)(\d+)"')
_SHARED = re.compile(rb"""t=["']s["'][^>]*>\s*<v>(\d+)""")

# Takes a cell's value and the one above it.
Rewrite = Callable[[object, object], object]
Rewrites = dict[int, list[tuple[int, Rewrite]]]


class SheetFindings(NamedTuple):
    rewrites: Rewrites  # by line
    has_uncalculated: bool


class SheetScanner:
    def __init__(self, archive: zipfile.ZipFile, facts: Iterable[Fact], max_cells: int = MAX_CELLS) -> None:
        self.archive = archive
        self.max_cells = max_cells
        self.cells = self.shared_text = 0
        self.long_texts: dict[bytes, int] = {}
        self.marked_texts: set[bytes] = set()
        for name in archive.namelist():
            if name.casefold() == "xl/sharedstrings.xml":
                self._note_texts(archive.read(name))
        self.currencies = {each for fact in facts for each in currencies_named(fact.unit or "").values()}
        book = self._xml("xl/workbook.xml")
        targets = {link.get("Id"): link.attrib["Target"] for link in self._xml("xl/_rels/workbook.xml.rels")}
        self.parts = {
            sheet.get("name", ""): f"xl/{targets[value].removeprefix('/').removeprefix('xl/')}"
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        self.never_calculated = book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        self.styles = dict(self._styles()) if "xl/styles.xml" in archive.namelist() else {}

    def _note_texts(self, xml: bytes) -> None:
        has_marks = _MARKED_TEXT.search(xml)
        for number, text in enumerate(re.split(rb"<(?:\w+:)?si\b", xml)[1:]):
            if len(text) > _LONG_TEXT:
                self.long_texts[b"%d" % number] = len(text)
            if has_marks and _is_marked(text):
                self.marked_texts.add(b"%d" % number)

    def _xml(self, name: str) -> Element:
        return fromstring(self.archive.read(name))

    def _styles(self) -> Iterator[tuple[bytes, Rewrite]]:
        styles = self._xml("xl/styles.xml")
        own = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
        fonts, fills = styles.findall("{*}fonts/{*}font"), styles.findall("{*}fills/{*}fill")
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
            key = style.get("numFmtId", "")
            code = own.get(key) or _BUILT_IN_FORMATS.get(key, "")
            font, fill = fonts[int(style.get("fontId", 0)) :][:1], fills[int(style.get("fillId", 0)) :][:1]
            if code == ";;;" or (font and fill and _is_unseen(*font, *fill)):
                yield b"%d" % number, _unclear
            elif is_percent(code):
                yield b"%d" % number, _as_percent
            elif re.fullmatch("00+", code):
                yield b"%d" % number, partial(_zero_padded, len(code))
            elif sign := self._foreign_sign(code):
                yield b"%d" % number, partial(_as_money, sign)

    def _foreign_sign(self, code: str) -> str | None:
        """The format's currency, if some fact is in another. Most amounts are in the right one, and cost no time."""
        signs = currencies_named(" ".join(shown_signs(code))).items()
        return next((sign for sign, meant in signs if any(map(meant.isdisjoint, self.currencies))), None)

    def scan(self, sheet: str) -> SheetFindings:
        """Raises InputError for a sheet that would not fit in memory beside those scanned before."""
        rewrites: Rewrites = defaultdict(list)
        width = height = 1
        has_uncalculated = False
        for xml in self._rows(sheet):
            # Cells that are formatted but empty end in `/>`, and take no memory.
            wide = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>]*(?<!/)>', xml))
            width = max(width, 26, *(_column(letters) + 1 for letters in wide))
            if (end := xml.rfind(b"</c>")) > 0 and (last := _CELL.search(xml, xml.rfind(b"<c ", 0, end))):
                height = max(height, int(last[2]))
            for left, top, right, bottom in re.findall(rb'<mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"', xml):
                self.cells += abs((_column(right) - _column(left) + 1) * (int(bottom) - int(top) + 1))
            if self.cells + width * height > self.max_cells:
                raise InputError(
                    f"a workbook may span {self.max_cells:,} cells; clear stray cells in {sheet!r}, or use CSV"
                )
            if self.long_texts:
                self.shared_text += sum(map(self.long_texts.get, _SHARED.findall(xml), repeat(0)))
                if self.shared_text > MAX_SHARED_TEXT:
                    raise InputError(f"a workbook's cells may hold {MAX_SHARED_TEXT // MEGABYTE} MB of text; use CSV")
            for tag, rewrite in self._special_cells(xml):
                has_uncalculated |= rewrite is _uncalculated
                if cell := _CELL.search(tag):
                    rewrites[int(cell[2])].append((_column(cell[1]), rewrite))
            for letters, top, bottom in re.findall(rb'<mergeCell ref="([A-Z]+)(\d+):\1(\d+)"', xml):
                for line in range(int(top) + 1, min(int(bottom), height) + 1):
                    rewrites[line].append((_column(letters), _as_above))
        self.cells += width * height
        return SheetFindings(rewrites, has_uncalculated)

    def comments(self, sheet: str) -> dict[int, str]:
        """By line. Excel keeps a plain copy of each thread of replies here too."""
        folder, _, name = self.parts[sheet].rpartition("/")
        links = self._xml(path) if (path := f"{folder}/_rels/{name}.rels") in self.archive.namelist() else ()
        found: dict[int, str] = defaultdict(str)
        for link in (each for each in links if each.get("Type", "").endswith("/comments")):
            part = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for comment in self._xml(part).iterfind("{*}commentList/{*}comment"):
                line = int(re.findall(r"\d+", comment.attrib["ref"])[0])
                found[line] += "".join(run.text or "" for run in comment.iterfind(".//{*}t")) + "\n\n"
        return found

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
        for found in _SHARED.finditer(xml) if self.marked_texts else ():
            if found[1] in self.marked_texts:
                yield xml[xml.rfind(b"<c ", 0, found.start()) : found.end()], _unclear
        for found in re.finditer(rb"<is><r>.*?</is>", xml, re.DOTALL):
            if _is_marked(found[0]):
                yield xml[xml.rfind(b"<c ", 0, found.start()) : found.start()], _unclear
        placeholder = rb"|<v>0</v>" if self.never_calculated else b""
        for found in re.finditer(rb"<f\b[^>]*(?:/>|>[^<]*</f>)(?:</c>|<v ?/>|<v></v>%b)" % placeholder, xml):
            # A formula whose result is empty text has been calculated.
            if b't="str"' not in (tag := xml[xml.rfind(b"<c ", 0, found.start()) : found.start()]):
                yield tag, _uncalculated


def as_compared(number: float) -> Decimal:
    """A spreadsheet compares 15 digits, so that a sum stored as 39999.999999999993 is 40,000."""
    return Decimal(f"{number:.15g}")


def is_percent(code: str) -> bool:
    """Whether a number format multiplies by 100. A quoted or escaped sign does not."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", code)


def shown_signs(code: str) -> tuple[str, str]:
    """What a number format writes before and after the digits of a positive number."""
    # `[$€-407]` shows €. `[$-407]`, `[Red]` and the padding `_€` show nothing.
    tokens = re.findall(r'"([^"]*)"|\[\$([^]-]*)[^]]*]|\[[^]]*]|[_*].|\\(.)|(General|[0#?@;])|([^.,%Ee+/])', code)
    sides = ["", ""]
    side = 0
    for quoted, currency, escaped, digit, plain in tokens:
        if digit == ";":
            break
        side = 1 if digit else side
        sides[side] += quoted or currency or escaped or plain
    return sides[0].lstrip(), sides[1].strip(" -()")


def _is_marked(text: bytes) -> bool:
    """The raised ending of `1st` changes nothing."""
    runs = (run for run in text.split(b"</r>") if _MARKED_TEXT.search(run))
    return any(not re.search(rb"superscript.*>(?:st|nd|rd|th)<", run) for run in runs)


def _is_unseen(font: Element, fill: Element) -> bool:
    def is_white(colour: Element | None) -> bool:
        if colour is None or float(colour.get("tint", 0)):
            return False
        rgb = hex_colour(colour.get("rgb", ""))
        return is_alike(rgb, WHITE) if rgb else colour.get("theme") == "0" or colour.get("indexed") in ("1", "9")

    strike, pattern = font.find("{*}strike"), fill.find("{*}patternFill")
    if strike is not None and strike.get("val", "1") in ("1", "true"):
        return True
    is_bare = pattern is not None and pattern.get("patternType", "none") == "none"
    return is_white(font.find("{*}color")) and (is_bare or is_white(fill.find("*/{*}fgColor")))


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


def _unclear(cell: object, above: object) -> object:
    return cell if cell == "" else Unclear(cell)


def _uncalculated(cell: object, above: object) -> object:
    return UNCALCULATED


def _as_above(cell: object, above: object) -> object:
    return above
