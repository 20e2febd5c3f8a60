"""Make real files for the tests to read."""

import io
import struct
from email.message import EmailMessage

import docx
import pypdfium2
import xlsxwriter
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    PdfObject,
    StreamObject,
    TextStringObject,
)
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

PAYSLIP = [
    (60, 60, "Harbour Foods Limited"),
    *((x, 110, text) for x, text in ((60, "Description"), (300, "This period"), (440, "Year to date"))),
    *((x, 128, text) for x, text in ((60, "Gross pay"), (300, "2,450.00"), (440, "19,600.00"))),
    *((x, 146, text) for x, text in ((60, "Income tax"), (300, "318.75"), (440, "2,550.00"))),
    *((x, 164, text) for x, text in ((60, "Net pay"), (300, "2,131.25"), (440, "17,050.00"))),
]
PAYSLIP_TEXT = """Harbour Foods Limited

Description | This period | Year to date
Gross pay | 2,450.00 | 19,600.00
Income tax | 318.75 | 2,550.00
Net pay | 2,131.25 | 17,050.00"""


def pdf(*pages, size=(600, 800), **options):
    """A page is a text, a picture, a function that draws, an (x, y, text) from the top left, or a list of these."""
    canvas = Canvas(file := io.BytesIO(), pagesize=size, **options)
    for page in pages:
        for item in page if isinstance(page, list) else [page]:
            if isinstance(item, Image.Image):
                canvas.drawImage(ImageReader(item), 0, 0, size[0], size[0] * item.height / item.width)
            elif callable(item):
                item(canvas)
            else:
                x, y, text = (60, 60, item) if isinstance(item, str) else item
                canvas.drawString(x, size[1] - y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scan(page, height=240):
    return pypdfium2.PdfDocument(pdf(page, size=(600, height)))[0].render(2).to_pil()


def picture(text):
    image = Image.new("L", (600, 70), 255)
    ImageDraw.Draw(image).text((20, 18), text, font=ImageFont.load_default(28))
    return image


def logo():
    image = Image.new("RGB", (160, 160), "white")
    ImageDraw.Draw(image).polygon([(10, 150), (60, 20), (100, 90), (120, 60), (150, 150)], "teal")
    return image


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def mail(body, subtype="plain", **options):
    message = EmailMessage()
    message["Subject"] = "Prêt"
    message.set_content(body, subtype=subtype, **options)
    return message


def entry(value):
    """A PDF object from plain Python. A string that starts with `/` is a name."""
    if isinstance(value, PdfObject):
        return value
    if isinstance(value, dict):
        return DictionaryObject({NameObject(f"/{key}"): entry(each) for key, each in value.items()})
    if isinstance(value, list):
        return ArrayObject(map(entry, value))
    if isinstance(value, str):
        return NameObject(value) if value.startswith("/") else TextStringObject(value)
    return NumberObject(value)


def stream(content, **keys):
    made = StreamObject()
    made.set_data(content)
    made.update(entry(keys))
    return made


def note(kind, x, y, width=120, **keys):
    """An annotation on the line of text that `pdf` would draw at (x, y)."""
    return {"Subtype": f"/{kind}", "Rect": [x, 797 - y, x + width, 811 - y], **keys}


def annotated(content, *notes, attached=()):
    writer = PdfWriter(clone_from=io.BytesIO(content))

    def stored(value):
        if isinstance(value, dict) and not isinstance(value, PdfObject):
            return {key: stored(each) for key, each in value.items()}
        return writer._add_object(value) if isinstance(value, StreamObject) else value

    writer.pages[0][NameObject("/Annots")] = entry([writer._add_object(entry(stored(each))) for each in notes])
    for name, file in attached:
        writer.add_attachment(name, file)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def run(text, format=""):
    return f'<w:r><w:rPr>{format}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(*paragraphs, then=None):
    """Each paragraph is its XML, and `then` may change the document further."""
    document = docx.Document()
    for inner in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w', 'w14', 'r')}>{inner}</w:p>"))
    if then:
        then(document)
    document.save(file := io.BytesIO())
    return file.getvalue()


def workbook(fill):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        fill(book, book.add_worksheet("Pay"))
    return file.getvalue()


def outlook(properties, attachments=(), header=32):
    """The storage of an Outlook message, for `compound`. A value is text, bytes, a number or another message."""
    kinds = {str: "001F", bytes: "0102", dict: "000D"}
    storage = {
        f"__substg1.0_{tag:04X}{kinds[type(value)]}": value.encode("utf-16-le") if type(value) is str else value
        for tag, value in properties.items()
        if type(value) in kinds
    }
    numbers = (struct.pack("<HHIQ", 3, tag, 6, v if type(v) is int else 0) for tag, v in properties.items())
    storage["__properties_version1.0"] = bytes(header) + b"".join(numbers)
    return storage | {f"__attach_version1.0_#{at:08X}": outlook(each, header=8) for at, each in enumerate(attachments)}


def compound(root):
    """A compound file (MS-CFB) of nested dicts of bytes."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE
    spaces = {size: (bytearray(), []) for size in (64, 512)}
    entries = []

    def store(data, size=512):
        space, table = spaces[size]
        start, count = len(table), -(-len(data) // size)
        space += data.ljust(count * size, b"\0")
        table += [*range(start + 1, start + count), end][:count]
        return start if count else end

    def add(name, value):
        entries.append(item := {"name": name, "kind": 1, "next": free, "child": free, "start": 0, "size": 0})
        index = len(entries) - 1
        if isinstance(value, bytes):
            item.update(kind=2, start=store(value, 64 if len(value) < 4096 else 512), size=len(value))
        else:
            for child in [add(*pair) for pair in value.items()]:
                entries[child]["next"], item["child"] = item["child"], child
        return index

    def packed(table):
        return struct.pack(f"<{len(table)}I", *table).ljust(-(-len(table) // 128) * 512, b"\xff")

    add("Root Entry", root)
    small, small_table = spaces[64]
    entries[0].update(kind=5, start=store(bytes(small)), size=len(small))
    small_start = store(packed(small_table))
    rows = (
        (each["name"].encode("utf-16-le"), 2 * len(each["name"]) + 2, each["kind"], 1, free, *list(each.values())[2:])
        for each in entries
    )
    directory = store(b"".join(struct.pack("<64sHBBIII36xIQ", *row) for row in rows))
    space, table = spaces[512]
    own = list(range(len(table), len(table) + len(table) // 127 + 1))
    counts = len(own), directory, 0, 4096, small_start, -(-len(small_table) // 128), end, 0
    header = bytes.fromhex("D0CF11E0A1B11AE1") + struct.pack("<16x5H10x8I", 62, 3, 0xFFFE, 9, 6, *counts)
    return (header + packed(own))[:512] + space + packed(table + [0xFFFFFFFD] * len(own))
