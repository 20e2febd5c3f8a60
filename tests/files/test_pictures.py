import base64
import io
import subprocess
import sys
from datetime import date
from pathlib import Path

import docx
import pytest
from PIL import Image, ImageFilter
from pypdf import PdfWriter
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from brakes import Policy
from brakes.files import read_cases
from tests.files.makers import PAYSLIP, PAYSLIP_TEXT, logo, mail, pdf, picture, saved, scan

SAID = "My salary is $18,250 a year."


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 4, -7, 93])
def test_a_photo_is_read_in_rows_whichever_way_it_lies(document, angle):
    photo = scan(PAYSLIP).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    read = document("a.jpg", saved(photo, "JPEG"))
    assert (read.text, read.doubtful, read.unread) == (PAYSLIP_TEXT, (), ())
    boxes = {read.text[each.start : each.end]: each for each in read.layout}
    assert boxes["2,131.25"].left == pytest.approx(boxes["This period"].left, abs=0.01)
    assert boxes["2,131.25"].top == pytest.approx(boxes["Net pay"].top, abs=0.015)


@pytest.mark.parametrize("kind", ["png", "tiff", "webp", "bmp", "gif", "avif"])
def test_each_kind_of_picture_is_read(document, kind):
    assert document(f"a.{kind}", saved(picture(SAID), kind)).text == SAID


def test_a_photo_from_an_iphone_is_read(document):
    """The file is `picture(SAID)`, saved by pillow-heif, as the decoder that Brakes installs cannot write."""
    assert document("a.heic", Path(__file__).with_name("photo.heic").read_bytes()).text == SAID


def test_a_mirrored_photo_is_set_right_by_its_exif(document):
    exif = Image.Exif()
    exif[274] = 5
    assert document("a.jpg", saved(picture(SAID).transpose(Image.Transpose.TRANSPOSE), "JPEG", exif=exif)).text == SAID


def test_black_ink_on_a_clear_ground_is_read(document):
    clear = Image.new("RGBA", picture(SAID).size)
    clear.putalpha(picture(SAID).point(lambda shade: 255 - shade))
    assert document("a.png", saved(clear)).text == SAID


def test_each_page_of_a_tiff_is_read(document):
    read = document("a.tif", saved(picture("First page"), "TIFF", save_all=True, append_images=[picture(SAID)]))
    assert (read.text, [each.page for each in read.layout]) == (f"First page\n\n{SAID}", [1, 2])


def test_a_pdf_gives_its_scans_and_the_pictures_among_its_text(document):
    read = document("a.pdf", pdf(scan(PAYSLIP), ["Dear Sir", picture(SAID), (60, 790, "Ann")], [logo(), "End"]))
    assert read.text.startswith(f"{PAYSLIP_TEXT}\n\nDear Sir\n\n{SAID}")
    assert (read.text.split()[-2:], read.unread) == (["Ann", "End"], ())


def test_pictures_inside_other_files_are_documents(read, save):
    content = saved(picture(SAID))
    letter = docx.Document()
    letter.add_picture(io.BytesIO(content))
    letter.add_picture(io.BytesIO(saved(logo())))
    letter.save("a.docx")
    message = mail("<p>See below</p>", "html")
    message.add_related(content, "image", "png", cid="<a>", disposition="inline")
    page = f'<img src="data:image/png;base64,{base64.b64encode(content).decode()}">'
    assert read("a.docx", save("b.eml", message.as_bytes()), save("c.html", page)).texts == {
        "a": {"a.docx/image1.png": SAID},
        "b": {"b.eml": "Subject: Prêt\n\nSee below", "b.eml/attachment 1.png": SAID},
        "c": {"c.html/image1.png": SAID},
    }


@pytest.mark.parametrize("blur", [4.5, 6, 9, 16])
def test_text_that_cannot_be_made_out_is_unread(document, blur):
    smudged = scan(PAYSLIP).filter(ImageFilter.GaussianBlur(blur))
    assert document("a.pdf", pdf("One", smudged)).unread == ("page 2 could not be made out",)


def test_one_smudged_line_makes_its_page_unread_and_a_signature_does_not(document):
    def signature(canvas):
        path = canvas.beginPath()
        path.moveTo(60, 30)
        for at in range(9):
            path.curveTo(70 + at * 14, 70 - at % 3 * 9, 50 + at * 15, 0, 75 + at * 14, 30 + at % 2 * 8)
        canvas.drawPath(path)

    assert document("a.pdf", pdf(["Yours sincerely", signature])).unread == ()
    line = "The tenant has lived at the address for twelve years and pays on time."
    page, band = scan([(40, 30 + 16 * at, line) for at in range(12)]), (0, 166, 1200, 198)
    page.paste(page.crop(band).filter(ImageFilter.GaussianBlur(5)), band)
    assert document("a.png", saved(page)).unread == ("the picture could not be made out",)


def test_a_font_that_does_not_name_its_letters_is_read_by_ocr(document):
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
    writer = PdfWriter(clone_from=io.BytesIO(pdf([lambda canvas: canvas.setFont("Vera", 12), "I earn €18,250 a year"])))
    for font in writer.pages[0]["/Resources"]["/Font"].values():
        font.get_object().pop("/ToUnicode", None)
    writer.write(file := io.BytesIO())
    assert document("a.pdf", file.getvalue()).text == "I earn €18,250 a year"


def test_pictures_past_the_limits_are_refused_unread(document, read, save):
    pages = [Image.new("1", (20, 20))] * 101
    assert document("a.tif", saved(pages[0], "TIFF", save_all=True, append_images=pages[1:])).unread == (
        "the picture could not be read, as a case may have 100 scanned pages and pictures",
    )
    assert "may have 64 million pixels" in read(save("b.png", saved(Image.new("1", (9000, 9000))))).bad[0]


def test_a_case_that_its_fields_decide_opens_no_picture(save):
    save("people.csv", "id,age\na1,17\n")
    save("papers/a1.png", saved(picture(SAID)))
    save("papers/a1 scan.pdf", pdf("One", picture(SAID)))
    script = """
import sys
from pathlib import Path
from brakes import Policy
from brakes.files import Reading, read_cases
facts = {"age": {"type": "integer", "question": "How old?"}, "pay": {"type": "money", "question": "What pay?"}}
policy = Policy(name="loan", facts=facts, eligible_when="age >= 21 and pay > 5")
[row] = read_cases(["people.csv"], policy, Reading(documents=Path("papers")))
print(*(part for each in row.case.documents for part in each.unread), sep="\\n")
print({"onnxruntime", "cv2"} & {*sys.modules})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines() == [
        "page 2 stayed unopened, as the case's fields decide it",
        "the picture stayed unopened, as the case's fields decide it",
        "set()",
    ]


def test_ocr_turns_off_the_reports_that_its_runtime_would_send(save, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    save("a.png", saved(picture(SAID)))
    script = """
import os, sys
from brakes.files import read_text
def check(event, details):
    if event == "import" and details[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(check)
read_text("a.png")
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("1\n", "")


def test_whether_the_fields_decide_goes_by_the_date_of_the_run(save):
    facts = {"ends": {"type": "date", "question": "When does it end?"}, "pay": {"type": "money", "question": "Pay?"}}
    policy = Policy(name="loan", facts=facts, eligible_when="ends > as_of and pay > 5")
    save("ann/case.json", '{"ends": "2020-06-01"}')
    save("ann/pay.png", saved(picture(SAID)))
    for as_of, text in ((None, ""), (date(2020, 1, 1), SAID)):
        [row] = read_cases([Path("ann")], policy, as_of=as_of)
        assert row.case.documents[0].text == text


def test_the_empty_cells_of_a_ruled_table_are_no_smudges(document):
    def table(canvas):
        canvas.grid([55, 200, 380, 560], list(range(40, 200, 16)))

    read = document("a.png", saved(scan([(60, 30, "Other income"), table])))
    assert (read.text, read.unread) == ("Other income", ())
