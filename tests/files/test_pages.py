import io
import random
import textwrap

import pytest
from pypdf import PdfWriter
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, Table

from tests.files.makers import PAYSLIP, PAYSLIP_TEXT, pdf, saved, scan

PADDINGS = ("LEFTPADDING", "RIGHTPADDING")
FIRST = (
    "The tenant has lived at the address for six years and has paid the rent on time in every month of that period, "
    "as the statements that are enclosed with this letter will show to anyone who cares to read them through."
)
SECOND = (
    "The landlord has asked for an increase from the first of April, which the tenant is not able to meet out of "
    "her present wages, and so she applies for the grant that the council offers to households such as hers."
)


def lines(text, x, y, width=42):
    return [(x, y + 14 * index, line) for index, line in enumerate(textwrap.wrap(text, width))]


@pytest.mark.parametrize("seed", range(3))
def test_a_pdf_is_read_by_position_whatever_the_drawing_order(document, seed):
    assert document("a.pdf", pdf(random.Random(seed).sample(PAYSLIP, len(PAYSLIP)))).text == PAYSLIP_TEXT


def test_each_cell_has_its_page_and_box(document):
    read = document("a.pdf", pdf("One", "", [(60, 400, "Net pay"), (300, 400, "2,131.25")]))
    assert read.text == "One\n\nNet pay | 2,131.25"
    assert [(read.text[each.start : each.end], each.page, each.left) for each in read.layout] == [
        ("One", 1, 0.1),
        ("Net pay", 3, 0.1),
        ("2,131.25", 3, 0.5),
    ]
    assert read.layout[2][4:] == pytest.approx((0.487, 0.578, 0.504), abs=0.001)


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_is_read_upright(document, angle):
    writer = PdfWriter(clone_from=io.BytesIO(pdf(PAYSLIP)))
    writer.pages[0].rotate(angle)
    upright = document("a.pdf", pdf(PAYSLIP))
    for _ in range(2):
        writer.write(file := io.BytesIO())
        turned = document("a.pdf", file.getvalue())
        assert (turned.text, turned.layout) == (upright.text, upright.layout)
        writer.pages[0].transfer_rotation_to_content()


def test_text_up_the_margin_stays_out_of_the_rows(document):
    def margin(canvas):
        canvas.rotate(90)
        canvas.drawString(620, -30, "Form 12 of 2026")

    assert document("a.pdf", pdf([*PAYSLIP, margin])).text == PAYSLIP_TEXT + "\n\nForm 12 of 2026"


@pytest.mark.parametrize("offset", [0, 6])
def test_two_columns_of_prose_are_read_one_at_a_time(document, offset):
    title = "A report on the application, for the committee that meets in March"
    page = [(60, 60, title), *lines(FIRST, 60, 100), *lines(SECOND, 320, 100 + offset)]
    assert document("a.pdf", pdf(page)).text.replace("\n\n", "¶").replace("\n", " ") == f"{title}¶{FIRST}¶{SECOND}"


def test_the_rules_of_a_tight_table_part_its_cells(document):
    def table(canvas):
        rows = [["Date", "Details", "Paid in"], ["3 May 2026", "Salary from Acme", "2,100.00"]]
        style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), *((side, (0, 0), (-1, -1), 2) for side in PADDINGS)]
        (drawn := Table(rows, style=style)).wrapOn(canvas, 400, 200)
        drawn.drawOn(canvas, 60, 100)

    for name, content in (("a.pdf", pdf(table)), ("a.png", saved(scan(table)))):
        assert document(name, content).text == "Date | Details | Paid in\n3 May 2026 | Salary from Acme | 2,100.00"


def test_a_form_of_long_questions_and_answers_stays_in_rows(document):
    rows = [(f"What did you earn in week {week} of the year?", f"about {week}00 pounds before tax") for week in "12345"]
    page = [(x, 100 + 14 * at, text) for at, row in enumerate(rows) for x, text in zip((60, 340), row, strict=True)]
    assert document("a.pdf", pdf(page)).text.splitlines() == [" | ".join(row) for row in rows]


@pytest.mark.parametrize("font", ["Times-Roman", "Courier"])
def test_wide_gaps_do_not_cut_a_sentence(document, font):
    def justified(canvas):
        paragraph = Paragraph(FIRST, ParagraphStyle("", fontName=font, fontSize=12, leading=14, alignment=4))
        paragraph.wrapOn(canvas, 260, 400)
        paragraph.drawOn(canvas, 60, 400)

    page = [(60, 60, "(a)"), (100, 60, "The term is two years.      It may then be renewed."), justified]
    assert " ".join(document("a.pdf", pdf(page)).text.split()) == (
        f"(a) The term is two years. It may then be renewed. {FIRST}"
    )
