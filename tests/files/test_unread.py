"""Whatever part of whatever file holds a statement, it is read, or the case says what was not."""

import base64
import io
import random
import sqlite3
import zipfile
from contextlib import closing

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from matplotlib.textpath import TextPath
from PIL import ImageFilter
from reportlab.lib.utils import ImageReader

from brakes import Case, InputError, sqlite_lookup
from tests.files.makers import (
    annotated,
    compound,
    mail,
    note,
    outlook,
    pdf,
    picture,
    run,
    saved,
    stream,
    word,
    workbook,
)

GOOD, PLANTED = "I have never missed a payment.", "I missed a payment in May."
HELVETICA = {"Font": {"F": {"Type": "/Font", "Subtype": "/Type1", "BaseFont": "/Helvetica"}}}


def data(content, kind="image/png"):
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def outlines(canvas):
    path = canvas.beginPath()
    for first, *others in TextPath((60, 600), PLANTED, size=14).to_polygons():
        path.moveTo(*first)
        for point in others:
            path.lineTo(*point)
    canvas.drawPath(path, stroke=0, fill=1)


def stamp(kind):
    looks = stream(
        f"BT /F 11 Tf 2 3 Td ({PLANTED}) Tj ET".encode(), Subtype="/Form", BBox=[0, 0, 200, 14], Resources=HELVETICA
    )
    return annotated(pdf(GOOD), note(kind, 60, 200, 200, AP={"N": looks}))


def linked(name, content, kind, markup):
    """A Word file whose text holds `markup`, which may cite another part as {id}."""

    def add(document):
        part = Part(PackURI(f"/word/{name}"), "application/octet-stream", content, document.part.package)
        link = document.part.relate_to(part, f"{RELATIONSHIP_TYPE.IMAGE.rpartition('/')[0]}/{kind}")
        document.add_paragraph()._p.append(parse_xml(f"<w:r {nsdecls('w', 'r')}>{markup.format(id=link)}</w:r>"))

    return word(run(GOOD), then=add)


def in_word(change):
    return word(run(GOOD), then=change)


def in_sheet(change):
    return workbook(lambda book, sheet: (sheet.write("A1", GOOD), change(book, sheet)))


def in_mail(way, name, content, **options):
    message = mail(GOOD)
    getattr(message, way)(content, maintype="application", subtype="octet-stream", filename=name, **options)
    return message.as_bytes()


def zipped(name, content):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return file.getvalue()


def png():
    return saved(picture(PLANTED))


def pasted(header):
    return lambda made: (
        (made.sections[0].header if header else made).add_paragraph().add_run().add_picture(io.BytesIO(png()))
    )


NOTES = f'<w:footnotes {nsdecls("w")}><w:footnote w:id="2"><w:p>{run(PLANTED)}</w:p></w:footnote></w:footnotes>'
DIAGRAM = f"<d {nsdecls('a')}><a:p><a:r><a:t>{PLANTED}</a:t></a:r></a:p></d>"
READ = {
    "end.txt": lambda: f"{GOOD}\n" * 500 + PLANTED,
    "cell.csv": lambda: f"note,more\n{GOOD},{PLANTED}\n",
    "after the end.html": lambda: f"<html><body>{GOOD}</body></html>{PLANTED}",
    "deep.html": lambda: GOOD + "<font size=2><div>Line" * 3000 + PLANTED,
    "after a large attribute.html": lambda: f'{GOOD}<p title="{"A" * 11_000_000}">{PLANTED}',
    "stray in a table.html": lambda: f"<table><tr><td>{GOOD}</td>{PLANTED}</tr></table>",
    "field.html": lambda: f'{GOOD}<input value="{PLANTED}">',
    "frame.html": lambda: f'{GOOD}<iframe srcdoc="{PLANTED}"></iframe>',
    "generated.html": lambda: f'<style>p::after {{content: "{PLANTED}"}}</style><p>{GOOD}',
    "drawing.html": lambda: f"{GOOD}<svg><text>{PLANTED}</text></svg>",
    "picture.html": lambda: f'{GOOD}<img src="{data(png())}">',
    "background.html": lambda: f'<p style="background: url({data(png())})">{GOOD}',
    "picture.md": lambda: f"{GOOD} ![]({data(png())})",
    "last page.pdf": lambda: pdf(GOOD, "", PLANTED),
    "picture beside text.pdf": lambda: pdf([GOOD, picture(PLANTED)]),
    "turned picture.pdf": lambda: pdf(
        [GOOD, lambda canvas: canvas.drawImage(ImageReader(picture(PLANTED).rotate(90, expand=True)), 60, 60, 35, 300)]
    ),
    "outlines.pdf": lambda: pdf([GOOD, outlines]),
    "comment.pdf": lambda: annotated(pdf(GOOD), note("Highlight", 60, 60, Contents=PLANTED)),
    "rich comment.pdf": lambda: annotated(pdf(GOOD), note("Text", 60, 60, RC=f"<p>{PLANTED}</p>")),
    "typed.pdf": lambda: annotated(pdf(GOOD), note("FreeText", 60, 200, Contents=PLANTED)),
    "field.pdf": lambda: annotated(pdf(GOOD), note("Widget", 60, 200, FT="/Tx", V=PLANTED)),
    "stamp.pdf": lambda: stamp("Stamp"),
    "field with only its looks.pdf": lambda: stamp("Widget"),
    "header.docx": lambda: in_word(lambda made: made.sections[0].header.add_paragraph(PLANTED)),
    "comment.docx": lambda: in_word(lambda made: made.add_comment(made.paragraphs[0].runs, PLANTED)),
    "inner table.docx": lambda: in_word(
        lambda made: made.add_table(1, 1).cell(0, 0).add_table(1, 1).cell(0, 0).add_paragraph(PLANTED)
    ),
    "text box.docx": lambda: word(
        f"{run(GOOD)}<w:r><w:pict><w:txbxContent><w:p>{run(PLANTED)}</w:p></w:txbxContent></w:pict></w:r>"
    ),
    "watermark.docx": lambda: word(f'{run(GOOD)}<w:r><w:pict><w:textpath string="{PLANTED}"/></w:pict></w:r>'),
    "footnote.docx": lambda: linked("footnotes.xml", NOTES.encode(), "footnotes", '<w:footnoteReference w:id="2"/>'),
    "diagram.docx": lambda: linked("data1.xml", DIAGRAM.encode(), "diagramData", '<w:drawing r:dm="{id}"/>'),
    "picture.docx": lambda: in_word(pasted(header=False)),
    "picture in the header.docx": lambda: in_word(pasted(header=True)),
    "second sheet.xlsx": lambda: in_sheet(lambda book, _: book.add_worksheet().write("C9", PLANTED)),
    "comment.xlsx": lambda: in_sheet(lambda _, sheet: sheet.write_comment("B2", PLANTED)),
    "text box.xlsx": lambda: in_sheet(lambda _, sheet: sheet.insert_textbox("B2", PLANTED)),
    "footer.xlsx": lambda: in_sheet(lambda _, sheet: sheet.set_footer(PLANTED)),
    "picture.xlsx": lambda: in_sheet(
        lambda _, sheet: sheet.insert_image("B2", "a.png", {"image_data": io.BytesIO(png())})
    ),
    "second page.tif": lambda: saved(picture(GOOD), "TIFF", save_all=True, append_images=[picture(PLANTED)]),
}
UNREAD = {
    "smudged.png": lambda: saved(picture(PLANTED).filter(ImageFilter.GaussianBlur(5))),
    "locked.pdf": lambda: pdf(PLANTED, encrypt="secret"),
    "cut.pdf": lambda: pdf(PLANTED)[:300],
    "unknown.rtf": lambda: PLANTED,
    "archive.zip": lambda: zipped("a.txt", PLANTED),
    "other encoding.txt": lambda: PLANTED.encode("utf-16"),
    "linked picture.html": lambda: f'{GOOD}<img src="elsewhere/notice.png">',
    "script.html": lambda: f"<script>document.write('{PLANTED}')</script>",
    "deep.md": lambda: f"{GOOD}\n\n{'>' * 120} {PLANTED}",
    "hidden row.xlsx": lambda: in_sheet(
        lambda _, sheet: (sheet.write("A2", PLANTED), sheet.set_row(1, options={"hidden": True}))
    ),
    "hidden sheet.xlsx": lambda: in_sheet(
        lambda book, _: ((other := book.add_worksheet()).write("A1", PLANTED), other.hide())
    ),
    "formula.xlsx": lambda: in_sheet(lambda _, sheet: sheet.write("A2", f'="{PLANTED}"')),
}
PLACES = READ | UNREAD
# Each takes a file's name and content, and gives a file that holds it.
WRAPPERS = {
    "attached.eml": lambda name, content: in_mail("add_attachment", name, content),
    "alternative.eml": lambda name, content: in_mail("add_alternative", name, content),
    "related.eml": lambda name, content: in_mail("add_related", name, content, cid="<a>"),
    "attached.msg": lambda name, content: compound(outlook({0x1000: GOOD}, [{0x3707: name, 0x3701: content}])),
    "attached.pdf": lambda name, content: annotated(pdf(GOOD), attached=[(name, content)]),
    "pinned.pdf": lambda name, content: annotated(
        pdf(GOOD), note("FileAttachment", 9, 9, FS={"F": name, "EF": {"F": stream(content)}})
    ),
    "embedded.docx": lambda name, content: linked(name.replace(" ", ""), content, "package", '<w:object r:id="{id}"/>'),
}


def made(name):
    content = PLACES[name]()
    return content.encode() if isinstance(content, str) else content


def outcome(read, save, name, content):
    save("ann/case.json", "{}")
    save("ann/letter.txt", GOOD)
    save(f"ann/{name}", content)
    [row] = (result := read("ann")).rows
    return any(PLANTED in " ".join(each.text.split()) for each in row.case.documents), bool(result.unread)


@pytest.mark.parametrize("name", PLACES)
def test_a_statement_in_any_part_is_read_or_named_as_unread(read, save, name):
    assert outcome(read, save, name, made(name)) == (name in READ, name in UNREAD)


@pytest.mark.parametrize("seed", range(40))
def test_that_holds_however_the_files_are_put_inside_each_other(read, save, seed):
    draw = random.Random(seed)
    place = name = draw.choice([each for each in PLACES if "large" not in each])
    content = made(name)
    for wrapper in draw.choices(list(WRAPPERS), k=draw.randint(1, 3)):
        name, content = wrapper, WRAPPERS[wrapper](name, content)
    assert outcome(read, save, name, content) == (place in READ, place in UNREAD), place


def test_an_unread_file_is_a_document_that_says_why(read, save):
    save("ann/letter.txt", GOOD)
    save("ann/old.doc", "x")
    save("ann/blank.txt", "")
    save("ann/case.json", "{}")
    result = read("ann")
    assert result.unread == {
        "old.doc": ("cannot be read as a document; save it as a PDF, a picture, .docx, .xlsx or .txt",)
    }
    assert result.rows[0].notes == ("blank.txt: is empty",)


def test_a_page_that_cannot_be_read_makes_the_documents_a_new_version(read, save):
    smudged = picture(PLANTED).filter(ImageFilter.GaussianBlur(5))
    first, second = (read(save("a.pdf", content)).rows[0].case for content in (pdf(GOOD), pdf(GOOD, smudged)))
    assert first.documents[0].text == second.documents[0].text
    assert first.documents_version != second.documents_version


def test_a_page_may_show_a_picture_that_is_among_the_cases_files(read, save):
    save("ann/page.html", '<p>See<img src="my%20pay.png">')
    save("ann/my pay.png", png())
    save("ann/case.json", "{}")
    assert read("ann").unread == {}


def test_what_is_cropped_out_of_a_picture_in_word_is_not_read(document):
    def paste(made):
        shape = made.add_picture(io.BytesIO(saved(picture(f"Net pay 900{' ' * 30}Bonus 5,000"))))
        shape._inline.xpath(".//a:blip")[0].addnext(docx.oxml.OxmlElement("a:srcRect", {"r": "50000"}))

    assert document("a.docx", word(then=paste)).text == "Net pay 900"


def test_every_row_of_a_lookup_is_read():
    with closing(sqlite3.connect("bureau.db")) as connection, connection:
        connection.execute("create table history (missed)")
        connection.executemany("insert into history values (?)", [("no",)] * 500 + [("yes",)])
    text = sqlite_lookup("bureau", "bureau.db", "select missed from history").fetch(Case())
    assert text == "missed: no\n\n" * 500 + "missed: yes"
    endless = "with recursive rows(n) as (select 1 union all select n + 1 from rows) select zeroblob(9999) from rows"
    with pytest.raises(InputError, match="may have 10,000,000 characters"):
        sqlite_lookup("bureau", "bureau.db", endless).fetch(Case())
