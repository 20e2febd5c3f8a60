import zipfile
from pathlib import Path

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from reportlab.lib.pdfencrypt import StandardEncryption

from brakes import InputError
from brakes.files import read_text
from tests.files.makers import logo, mail, pdf, picture, saved


def test_a_lone_document_is_a_case(read, save):
    assert read(save("ann.TXT", "\ufeffI am 34.\r\nAnn\r\n")).texts == {"ann": {"ann.TXT": "I am 34.\nAnn"}}


def test_a_pdf_that_only_forbids_editing_is_read(save):
    locked = StandardEncryption("", "owner", canModify=0)
    assert read_text(save("a.pdf", pdf("One", "", "Two", encrypt=locked))) == "One\n\nTwo"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf("One", encrypt="secret"), "needs a password"),
        ("a.pdf", lambda: pdf(*[""] * 2001), "a PDF may have 2,000 pages"),
        ("a.pdf", lambda: pdf("One")[:200], "is damaged"),
        ("a.docx", lambda: b"plain text", "is damaged, or is not a real .docx"),
        ("a.txt", lambda: "José".encode("cp1252"), "not UTF-8 text"),
        ("a.txt", lambda: b" \n", "is empty"),
        ("a.txt", lambda: b"x" * 10_000_001, "documents: a case may have 10,000,000 characters"),
        ("a.txt", lambda: b"id\tage\na1\t34\n", "looks like a table of cases"),
    ],
)
def test_a_document_that_cannot_be_read_is_named_while_the_others_go_on(read, save, name, content, cause):
    result = read(save(name, content()), save("b.md", "Fine"))
    assert list(result.texts) == ["b"]
    [bad] = result.bad
    assert bad.startswith(f"{name}: {cause}")


def test_a_word_file_gives_its_tables_headers_and_tracked_changes_as_they_stand():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Acme Ltd"
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph = document.add_paragraph("Ann is ")._p
    for markup in (
        f"<w:del {namespace}><w:r><w:delText>19</w:delText></w:r></w:del>",
        f"<w:ins {namespace}><w:r><w:t>34</w:t><w:br/></w:r></w:ins>",
        f'<w:r {namespace}><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox><w:t>Employed</w:t></w:r>',
    ):
        paragraph.append(parse_xml(markup))
    label, value = document.add_table(1, 2).rows[0].cells
    label.text, value.text = "Salary", "$52,000"
    document.save("a.docx")
    assert read_text("a.docx") == "Acme Ltd\n\nAnn is 34\n☒ Employed\nSalary | $52,000\n\nConfidential"


def test_a_word_zip_bomb_is_refused_unopened():
    docx.Document().save("a.docx")
    with zipfile.ZipFile("a.docx", "a") as archive:
        archive.writestr("word/filler.xml", "")
        archive.getinfo("word/filler.xml").file_size = 200_000_000
    with pytest.raises(InputError, match="may unpack to 100 MB"):
        read_text("a.docx")


def test_an_email_gives_its_body_and_each_attachment(read, save):
    message = mail("<style>p {}</style><p>I&rsquo;m <b>34</b>.</p><p>José</p>", "html", charset="iso-8859-1")
    message.add_related(saved(logo()), "image", "png", cid="<logo>", disposition="inline")
    message.add_attachment(pdf("Payslip"), maintype="application", subtype="pdf", filename="pay.pdf")
    message.add_attachment(pdf("Another"), maintype="application", subtype="pdf", filename="pay.pdf")
    message.add_attachment(mail("Forwarded"))
    result = read(save("a.eml", message.as_bytes()))
    assert result.texts["a"] == {
        "a.eml": "Subject: Prêt\n\nI’m 34.\n\nJosé",
        "a.eml/pay.pdf": "Payslip",
        "a.eml/pay.pdf (2)": "Another",
        "a.eml/attachment 4.eml": "Subject: Prêt\n\nForwarded",
    }


def test_an_email_in_two_forms_is_read_once_and_its_scan_is_not_dropped(read, save):
    message = mail("Please view this in HTML")
    message.add_alternative("<p>I am 34.</p>", subtype="html")
    assert read_text(save("a.eml", message.as_bytes())) == "Subject: Prêt\n\nI am 34."
    message.add_attachment(saved(picture("Net pay 900"), "JPEG"), maintype="image", subtype="jpeg", filename="pay.jpg")
    assert read(save("a.eml", message.as_bytes())).texts["a"]["a.eml/pay.jpg"] == "Net pay 900"


def test_a_folder_is_one_case_and_a_folder_of_them_is_many(read, save):
    save("all/10/letter.txt", "Ten")
    save("all/2/bank/may.md", "May")
    save("all/2/Case.json", '{"id": "ann", "age": 34}')
    for junk in ("all/.DS_Store", "all/2/~$letter.docx", "all/10/Thumbs.db", "all/__MACOSX/x"):
        save(junk, b"\xff")
    Path("all/11").mkdir()
    result = read("all")
    assert list(result.texts.items()) == [("ann", {"bank/may.md": "May"}), ("10", {"letter.txt": "Ten"})]
    assert (result.fields["ann"], result.bad) == ({"age": 34}, [f"{Path('all/11')}: the folder is empty"])
    assert read("all/2").texts == {"ann": {"bank/may.md": "May"}}
    assert list(read("all/10/letter.txt", "all/10/Thumbs.db").texts) == ["letter"]


def test_a_folder_of_case_files_is_read_file_by_file(read, save):
    save("all/a.json", '{"age": 1}')
    save("all/b.csv", "age\n2")
    assert read("all").fields == {"a": {"age": 1}, "b-1": {"age": 2}}


@pytest.mark.parametrize("other", ["all/ann/letter.txt", "all/people.csv"])
def test_a_folder_that_could_be_one_case_or_several_is_refused(read, save, other):
    save("all/README.txt", "About")
    save(other, "age\n34")
    with pytest.raises(InputError, match="could be one case or several"):
        read("all")


def test_links_that_loop_are_bad_rows_and_those_that_lead_nowhere_are_unread(read, save):
    save("all/a/letter.txt", "One")
    save("all/b/letter.txt", "Two")
    Path("all/a/back").symlink_to(".")
    Path("all/b/gone.txt").symlink_to("nowhere")
    result = read("all")
    [looped] = result.bad
    assert "may nest 10 deep" in looped
    assert result.unread == {"gone.txt": ("No such file or directory",)}


def test_documents_are_joined_to_rows_by_id(read, save):
    table = save("people.csv", "id,age,notes\nA1,34,Called\nA10,35,\nb2,36,\nB2,37,\nAnn,38,\n")
    for name in ("A1/letter.txt", "a1_payslip.txt", "A10.txt", "B2.txt", "A1-2.txt", "Ann Lee.txt"):
        save(f"letters/{name}", "Text")
    result = read(table, documents=Path("letters"))
    assert {case: list(texts) for case, texts in result.texts.items()} == {
        "A1": ["notes", "A1/letter.txt", "a1_payslip.txt"],
        "A10": ["A10.txt"],
        "b2": [],
        "B2": ["B2.txt"],
        "Ann": [],
    }
    assert result.fields["A1"] == {"age": 34}
    assert str(result.items[0]).startswith("letters: 2 not read, as no case has their id: A1-2.txt, Ann Lee.txt")
    with pytest.raises(InputError, match="--id-column"):
        read(save("unnamed.csv", "age\n34"), documents=Path("letters"))


def test_a_word_table_keeps_each_value_in_its_column():
    document = docx.Document()
    table = document.add_table(6, 3)
    texts = [["Means", "", ""], ["", "Applicant", "Partner"], ["Income", "", "$60,000"], ["Rent", "$900", ""]]
    for row, cells in zip(table.rows, [*texts, ["", "$5", "$6"], ["Old", "1", "2"]], strict=True):
        for cell, text in zip(row.cells, cells, strict=True):
            cell.text = text
    for first, last in (((0, 0), (0, 2)), ((3, 1), (3, 2)), ((3, 0), (4, 0))):
        table.cell(*first).merge(table.cell(*last))
    table.rows[5]._tr.get_or_add_trPr().append(docx.oxml.OxmlElement("w:del"))
    document.save("a.docx")
    assert read_text("a.docx").splitlines() == [
        "Means",
        "(blank) | Applicant | Partner",
        "Income | (blank) | $60,000",
        "Rent | $900 | (merged)",
        "(as above) | $5 | $6",
    ]


def test_an_html_table_keeps_each_value_in_its_column_inside_a_table_for_layout(save):
    inner = """<table><caption>Means</caption><tr><th></th><th>Applicant</th><th>Partner</th></tr>
        <tr><td rowspan=2>Income</td><td>&nbsp;</td><td><p>$60,000</p></td></tr>
        <tr><td hidden>$1</td><td>$2</td></tr><tr><td colspan="2">Rent</td><td>$900</td></tr></table>"""
    page = f"Before<table><tr><td></td><td><p>Dear Sir</p><p>See below.</p>{inner}</td></tr></table>After"
    assert list(filter(None, read_text(save("a.html", page)).splitlines())) == [
        *("Before", "Dear Sir", "See below.", "Means"),
        "(blank) | Applicant | Partner",
        "Income | (blank) | $60,000",
        "(as above) | (blank) | $2",
        "Rent | (merged) | $900",
        "After",
    ]


def test_cells_that_span_a_huge_table_are_refused(save):
    with pytest.raises(InputError, match="may have 1,000,000 cells"):
        read_text(save("a.html", "<table>" + "<tr><td colspan=9999 rowspan=9999>x" * 200))


@pytest.mark.parametrize("mark", ["strike", "double_strike", "hidden"])
def test_word_text_that_is_struck_out_or_hidden_is_not_read(mark):
    document = docx.Document()
    paragraph = document.add_paragraph("I have ")
    setattr(paragraph.add_run("never ").font, mark, True)
    setattr(paragraph.add_run("missed one.").font, mark, False)
    setattr(document.styles.add_style("Gone", WD_STYLE_TYPE.CHARACTER).font, mark, True)
    paragraph.add_run(" I am 19.", "Gone")
    setattr(document.styles.add_style("Draft", WD_STYLE_TYPE.PARAGRAPH).font, mark, True)
    document.styles.add_style("Old draft", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Draft"]
    setattr(document.add_paragraph("I earn $1. ", "Old draft").add_run("Ann").font, mark, False)
    document.save("a.docx")
    assert read_text("a.docx") == "I have missed one.\nAnn"


@pytest.mark.parametrize(
    "never",
    [
        *(f"<{tag}>never</{tag}>" for tag in ("s", "strike", "del")),
        *(f'<b style="{style}">never</b>' for style in ("DISPLAY: none", "text-decoration: red line-through")),
        *(f"<span {mark}>never</span>" for mark in ("hidden", 'class="big old"', "id=gone")),
    ],
)
def test_html_text_that_is_struck_out_or_hidden_is_not_read(save, never):
    style = "/* Old */ span.old, #gone {visibility: hidden} @media print { .screen {display: none} }"
    page = f'<style>{style}</style><p class="screen" style="opacity: 0.9">I have {never} missed one.</p>'
    assert read_text(save("a.html", page)) == "I have missed one."
    assert read_text(save("a.eml", mail(page, "html").as_bytes())).endswith("\nI have missed one.")


def test_markdown_that_is_struck_out_or_commented_out_is_not_read(save):
    text = "I earn ~~$60,000~~$30,000.<!-- I am\n19 -->\n~~~\nCode\n~~~"
    assert read_text(save("a.md", text)) == "I earn $30,000.\n\nCode"


@pytest.mark.parametrize(
    ("text", "is_table"),
    [
        ("Applicants\n\nname,age\nAnn,34\nBob,19\n", True),
        ("id | age | salary\na | 34 | 1\nb | 19 | 2\n", True),
        ("Name   Age\nAnn    34\nBob    19\n", True),
        ("Name\tAnn\nAge\t34\nSalary\t52000\nMissed payment\tno\nStarted\tMay\nTown\tYork\n", False),
        ("Dear Sir, hello\nI am 34, and\nwell, thanks\n", False),
    ],
)
def test_a_table_that_is_read_as_one_cases_text_is_pointed_out(read, save, text, is_table):
    for path in (save("ann/a.txt", text), "ann"):
        assert ["ONE case" in notice for notice in read(path).notices] == [True] * is_table


def test_control_characters_do_not_spoil_a_page(save):
    text = read_text(save("a.html", "<p>I am <s>19</s>34\x01</p><table><tr><td>\x02Rent<td>$900</table>"))
    assert text.replace("\x01", "").split() == ["I", "am", "34", "Rent", "|", "$900"]


@pytest.mark.parametrize("saved_as", ["cp1252", "utf-8"])
def test_a_page_is_read_in_the_encoding_that_it_declares(document, saved_as):
    page = '<meta http-equiv=Content-Type content="text/html; charset=windows-1252"><p>Zoë earns £900'
    assert document("a.htm", page.encode(saved_as)).text == "Zoë earns £900"
