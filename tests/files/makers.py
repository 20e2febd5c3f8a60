"""Make real files for the tests to read."""

import io
from email.message import EmailMessage

import pypdfium2
from PIL import Image, ImageDraw, ImageFont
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
