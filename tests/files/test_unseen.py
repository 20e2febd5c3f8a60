"""What a person cannot see, or sees struck out or raised, is no plain text."""

import docx.oxml
import pytest

from tests.files.makers import annotated, note, pdf, run, saved, scan, word, workbook

SEEN, CLAIM = "I am 34.", "I earn $92,000."


def claim(before=lambda canvas: None, after=lambda canvas: None, **options):
    def draw(canvas):
        canvas.saveState()
        before(canvas)
        canvas.drawString(60, 700, CLAIM, **options)
        canvas.restoreState()
        after(canvas)

    return pdf([SEEN, draw])


def paint(canvas, colour):
    canvas.setFillColor(colour)
    canvas.rect(50, 690, 200, 30, stroke=0, fill=1)


def clip(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 5, 5)
    canvas.clipPath(path, stroke=0)


def styled(style):
    return f'<p>{SEEN}</p><div style="{style}"><p>{CLAIM}</p></div>'


def formatted(format):
    return word(run(SEEN), run(CLAIM, format))


def sheet(**format):
    return workbook(lambda book, sheet: (sheet.write("A1", SEEN), sheet.write("A2", CLAIM, book.add_format(format))))


UNSEEN = {
    "white.pdf": lambda: claim(lambda canvas: canvas.setFillColor("white")),
    "navy on navy.pdf": lambda: claim(lambda canvas: paint(canvas, "navy")),
    "clear.pdf": lambda: claim(lambda canvas: canvas.setFillAlpha(0)),
    "invisible.pdf": lambda: claim(mode=3),
    "tiny.pdf": lambda: claim(lambda canvas: canvas.setFontSize(1)),
    "covered.pdf": lambda: claim(after=lambda canvas: paint(canvas, "black")),
    "clipped.pdf": lambda: claim(clip),
    "off the page.pdf": lambda: claim(lambda canvas: canvas.translate(-400, 0)),
    "white under other text.pdf": lambda: claim(lambda canvas: (canvas.setFillColor("white"), canvas.translate(0, 40))),
    "ruled through.pdf": lambda: claim(after=lambda canvas: canvas.line(60, 703.5, 143, 703.5)),
    "struck.pdf": lambda: annotated(claim(), note("StrikeOut", 58, 100)),
    "struck scan.pdf": lambda: annotated(pdf(scan([SEEN, (60, 100, CLAIM)], 800)), note("StrikeOut", 58, 100)),
    "white.docx": lambda: formatted('<w:color w:val="FEFEFE"/>'),
    "black on black.docx": lambda: formatted('<w:color w:val="000000"/><w:highlight w:val="black"/>'),
    "tiny.docx": lambda: formatted('<w:sz w:val="2"/>'),
    "white.xlsx": lambda: sheet(font_color="white"),
    "struck.xlsx": lambda: sheet(font_strikeout=True),
    "blank format.xlsx": lambda: sheet(num_format=";;;"),
    "two lines.md": lambda: f"{SEEN}\n\n~~{CLAIM}\nI work.~~",
    "tag.md": lambda: f"{SEEN} <del>{CLAIM}</del>",
    "stroke.txt": lambda: SEEN + "".join(f"{letter}\u0336" for letter in CLAIM),
    "font.html": lambda: f"{SEEN}<font color=white>{CLAIM}</font>",
    "sheet.html": lambda: (
        f"<style>:root{{--a:#FFF}} div>p+p{{color:var(--a)!important}} p{{color:red}}</style><div><p>{SEEN}<p>{CLAIM}"
    ),
    **{
        f"{number}.html": lambda style=style: styled(style)
        for number, style in enumerate(
            [
                *(
                    "color:#fff",
                    "color:hsl(0,0%,99%)",
                    "color:transparent",
                    "color:navy;background:navy",
                    "font-size:0",
                ),
                *("font:1px Arial", "opacity:.01", "position:absolute;left:-9999px", "max-height:0;overflow:hidden"),
            ]
        )
    },
}
SHOWN = {
    "white on navy.pdf": lambda: claim(lambda canvas: (paint(canvas, "navy"), canvas.setFillColor("white"))),
    "red on green.pdf": lambda: claim(lambda canvas: (paint(canvas, "#008200"), canvas.setFillColor("red"))),
    "grey.pdf": lambda: claim(lambda canvas: canvas.setFillColor("#bbbbbb")),
    "underlined.pdf": lambda: claim(after=lambda canvas: canvas.line(60, 698, 143, 698)),
    "stray rule.pdf": lambda: claim(after=lambda canvas: canvas.line(20, 703.5, 580, 703.5)),
    "highlighted.pdf": lambda: annotated(claim(), note("Highlight", 58, 100)),
    "white on navy.docx": lambda: formatted('<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="000080"/>'),
    "white on navy.xlsx": lambda: sheet(font_color="white", bg_color="navy"),
    "white on navy.html": lambda: styled("color:#fff;background:navy"),
    "size set again.html": lambda: f'{SEEN}<div style="font-size:0"><p style="font-size:14px">{CLAIM}',
    "overruled.html": lambda: f"<style>p{{display:none}} #a{{display:block}}</style>{SEEN}<p id=a>{CLAIM}",
}


@pytest.mark.parametrize("name", UNSEEN)
def test_text_that_is_unseen_or_struck_out_is_left_out(document, name):
    read = document(name, UNSEEN[name]())
    assert (read.text, read.unread) == (SEEN, ())


@pytest.mark.parametrize("name", SHOWN)
def test_text_that_only_looks_unusual_is_kept(document, name):
    read = document(name, SHOWN[name]())
    assert (" ".join(read.text.split()), read.doubtful, read.unread) == (f"{SEEN} {CLAIM}", (), ())


def test_a_figure_that_was_whited_out_gives_way_to_the_one_typed_over_it(document):
    def correct(canvas):
        paint(canvas, "white")
        canvas.setFillColor("black")
        canvas.drawString(60, 700, "We earn $12,500.")

    assert document("a.pdf", claim(after=correct)).text == f"{SEEN}\n\nWe earn $12,500."


def test_only_the_struck_part_of_a_word_goes(document):
    page = [(60, 100, "Pay: $60,000$30,000"), lambda canvas: canvas.line(87.5, 703.5, 130.5, 703.5)]
    assert document("a.pdf", pdf(page)).text == "Pay: | $30,000"


def doubts(read):
    return [read.text[start:end] for start, end in read.doubtful]


def test_white_text_on_an_unknown_ground_is_doubtful(document):
    assert doubts(document("a.html", styled("color:white;background:linear-gradient(red,white)"))) == [CLAIM]
    backdrop = word(
        run(CLAIM, '<w:color w:val="FFFFFF"/>'),
        then=lambda made: made.element.insert(0, docx.oxml.OxmlElement("w:background")),
    )
    assert doubts(document("a.docx", backdrop)) == [CLAIM]


def footnoted(canvas):
    text = canvas.beginText(60, 180)
    text.textOut("Income: $9500")
    text.setFont("Helvetica", 8)
    text.setRise(4)
    text.textOut("1")
    canvas.saveState()
    canvas.drawText(text)
    canvas.restoreState()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pdf", lambda: pdf(footnoted)),
        ("a.docx", lambda: word(run("Income: $9500") + run("1", '<w:vertAlign w:val="superscript"/>'))),
        ("a.html", lambda: "Income: $9500<sup><a href=#n>1</a></sup>"),
        ("a.html", lambda: "Income: $9500<span style='vertical-align:super'>1</span>"),
        ("a.md", lambda: "Income: $9500<sup>1</sup>"),
        (
            "a.xlsx",
            lambda: workbook(
                lambda book, sheet: sheet.write_rich_string(
                    "A1", "Income: $9500", book.add_format({"font_script": 1}), "1"
                )
            ),
        ),
    ],
)
def test_a_footnote_mark_does_not_join_its_number(document, name, content):
    assert document(name, content()).text == "Income: $9500¹"


def test_a_raised_letter_is_no_multiplier_and_an_ordinal_stays_whole(document):
    assert document("a.html", "$95<sup>k</sup> on the 1<sup>st</sup>").text == "$95 [k] on the 1st"


def test_in_a_scan_a_struck_or_footnoted_figure_is_doubtful(document):
    page = [footnoted, (60, 100, "Rent was 1,250 and is now 1,400"), lambda canvas: canvas.line(114, 144, 145, 144)]
    read = document("a.png", saved(scan(page)))
    sure = [each for each in read.text.split() if each not in doubts(read)]
    assert [each for each in sure if any(map(str.isdecimal, each)) and each != "$9500¹"] == ["1,400"]
