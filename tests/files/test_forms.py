import pytest
from PIL import Image

from tests.files.makers import annotated, note, pdf, run, saved, scan, word

SAID = "I have never missed a payment."


def field(x, y, width=120, **keys):
    return note("Widget", x, y, width, **keys)


def box(x, y, state, **keys):
    return field(x, y, 12, FT="/Btn", AS=state, **keys)


def square(x, y, is_ticked, height=800):
    def draw(canvas):
        canvas.rect(x, height - y - 1, 11, 11)
        if is_ticked:
            canvas.lines(
                [(x + 2, height - y + 5, x + 5, height - y + 1), (x + 5, height - y + 1, x + 12, height - y + 12)]
            )

    return draw


def sym(code, font="Wingdings"):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def legacy(data):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'


def control(settings, inner):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{inner}</w:sdtContent></w:sdt>"


BOXED = {
    "typed.txt": lambda on: f"{'☑' if on else '□'}{SAID}",
    "typed after.txt": lambda on: f"{SAID} [{'x' if on else ' '}]",
    "a.html": lambda on: f"<label><input type=checkbox {'checked' * on}>{SAID}</label>",
    "cell after.html": lambda on: f"<table><tr><td>{SAID}<td><input type=radio {'checked' * on}></table>",
    "aria.html": lambda on: f"<div role=checkbox aria-checked={str(on).lower()}>{SAID}</div>",
    "wingdings.html": lambda on: f"<span style='font-family:Wingdings'>{'þ' if on else 'o'}</span>{SAID}",
    "legacy.docx": lambda on: word(legacy(f'<w:checkBox><w:default w:val="{on:d}"/></w:checkBox>') + run(SAID)),
    "symbol.docx": lambda on: word(sym("F0FE" if on else "F0A8") + run(SAID)),
    "symbol after.docx": lambda on: word(run(SAID) + sym("F052" if on else "F0A3", "Wingdings 2")),
    "font.docx": lambda on: word(run("ý" if on else "o", '<w:rFonts w:ascii="Wingdings"/>') + run(SAID)),
    "control.docx": lambda on: word(
        control(f'<w14:checkbox><w14:checked w14:val="{on:d}"/></w14:checkbox>', run("?")) + run(SAID)
    ),
    "field.pdf": lambda on: annotated(pdf(SAID), box(44, 60, "/Yes" if on else "/Off", T="c1")),
    "field after.pdf": lambda on: annotated(pdf(SAID), box(500, 60, "/On" if on else "/Off", T="c1")),
    "drawn.pdf": lambda on: pdf([SAID, square(44, 60, on)]),
    "drawn with an x.pdf": lambda on: pdf([SAID, square(44, 60, False), (46, 59, "x" * on)]),
    "scan.png": lambda on: saved(scan([SAID, square(40, 60, on, 240)])),
    "skewed scan.png": lambda on: saved(
        scan([SAID, square(300, 60, on, 240)]).rotate(3, Image.Resampling.BICUBIC, fillcolor="white")
    ),
}


@pytest.mark.parametrize("is_ticked", [True, False])
@pytest.mark.parametrize("name", BOXED)
def test_every_kind_of_box_comes_before_its_label(document, name, is_ticked):
    assert document(name, BOXED[name](is_ticked)).text == f"{'☒' if is_ticked else '☐'} {SAID}"


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("Missed a payment? ☐ Yes ☒ No", "Missed a payment? ☐ Yes ☒ No"),
        ("Missed a payment? Yes ☐ No ☒", "Missed a payment? ☐ Yes ☒ No"),
        ("Disabled Yes ☐ No ☒", "Disabled ☐ Yes ☒ No"),
        ("Tenure: Owner [x] Private tenant [ ]", "Tenure: ☒ Owner ☐ Private tenant"),
        ("Late? Yes ☐ No ☒ If so, say when it was", "Late? ☐ Yes ☒ No If so, say when it was"),
        ("☐ | I agree", "☐ I agree"),
        ("I confirm that I have never\nmissed a payment ☐", "☐ I confirm that I have never\nmissed a payment"),
        ("Question | Yes | No\nLate? | ☐ | ☒", "Question | Yes | No\nLate? | ☐ Yes | ☒ No"),
        ("Question | Yes | No\nLate? | (blank) | ☒", "Question | Yes | No\nLate? | (blank) | ☒ No"),
        ("- [ ] I  agree\nrows[x] = 1", "- [ ] I  agree\nrows[x] = 1"),
    ],
)
def test_a_box_goes_with_the_label_that_a_person_would_give_it(document, typed, read):
    assert document("a.txt", typed).text == read


def test_a_grid_of_boxes_on_a_page_takes_its_column_headers(document):
    page = [
        (300, 60, "Yes"),
        (360, 60, "No"),
        (420, 60, "Notes"),
        (60, 78, "Late?"),
        square(303, 78, False),
        square(362, 78, True),
    ]
    page += [(60, 96, "Carer?"), square(362, 96, True)]
    assert document("a.pdf", pdf(page)).text == "Yes | No | Notes\nLate? | ☐ Yes | ☒ No\nCarer? | ☒ No"


def test_round_buttons_are_boxes_too(document):
    def buttons(canvas):
        for x, radius, fill in ((200, 6, 0), (260, 6, 0), (260, 3, 1)):
            canvas.circle(x, 184, radius, fill=fill)

    page = [(60, 60, "Missed a payment?"), (211, 60, "Yes"), (271, 60, "No"), buttons]
    for name, content in (("a.pdf", pdf(page, size=(600, 240))), ("a.png", saved(scan(page)))):
        assert document(name, content).text == "Missed a payment? | ☐ Yes | ☒ No"


def test_a_pdf_form_is_read_in_place_as_a_viewer_shows_it(document):
    labels = ["Annual income: ________________", "Tenure", "Disabled", "Number of children", "History", "Rent"]
    radio = {"FT": "/Btn", "Ff": 1 << 15, "T": "f3", "Opt": ["Yes", "No"], "V": "/1"}
    form = annotated(
        pdf([*((60, 60 + 18 * at, text) for at, text in enumerate(labels)), (216, 96, "Yes"), (286, 96, "No")]),
        field(150, 60, FT="/Tx", T="f1", TU="Annual income", V="$21,000"),
        field(200, 78, FT="/Ch", T="tenure", Opt=[["O", "Owner"], ["T", "Tenant"]], V="T"),
        field(200, 96, 12, Parent=radio, AS="/Off"),
        field(270, 96, 12, Parent=radio, AS="/1"),
        field(200, 114, FT="/Ch", T="Dropdown4", Opt=[["1", "2"], ["2", "3"]], V="2"),
        field(200, 132, FT="/Ch", T="History", V=["Bankruptcy", "Default"]),
        field(200, 150, FT="/Tx", T="Rent", V="$900", F=2),
        field(200, 150, 0, FT="/Tx", T="Rent", V="$800"),
    )
    assert document("a.pdf", form).text.splitlines() == [
        "Annual income: $21,000",
        "Tenure: Tenant",
        "Disabled | ☐ Yes | ☒ No",
        "Number of children | 3",
        "History: Bankruptcy, Default",
        "Rent",
    ]


def test_a_field_with_no_printed_label_has_its_name_and_its_owner(document):
    radio = {"FT": "/Btn", "Ff": 1 << 15, "T": "missed_payment", "Opt": ["Yes", "No"], "V": "/1"}
    form = annotated(
        pdf(""),
        field(60, 60, FT="/Tx", T="Income", V="$20,000", Parent={"T": "Applicant", "Parent": {"T": "form1[0]"}}),
        field(60, 78, FT="/Tx", T="Income[0]", V="$90,000", Parent={"T": "Spouse[0]"}),
        field(60, 96, 12, Parent=radio, AS="/Off"),
        field(90, 96, 12, Parent=radio, AS="/1"),
    )
    assert document("a.pdf", form).text == "Applicant Income: $20,000\nSpouse Income: $90,000\nmissed payment: No"


def test_a_word_form_gives_what_was_chosen_and_no_placeholder(document):
    entries = '<w:result w:val="1"/><w:listEntry w:val="Owner"/><w:listEntry w:val="Tenant"/>'
    form = word(
        run("Tenure: ") + legacy(f"<w:ddList>{entries}</w:ddList>"),
        run("Income:") + control("<w:showingPlcHdr/>", run("$50,000")),
        run("Rent: ") + control("<w:text/>", run("$900")),
        run("Age 3") + "<w:r><w:ptab/></w:r>" + run("4 children"),
    )
    assert document("a.docx", form).text == "Tenure: Tenant\nIncome:\nRent: $900\nAge 3\t4 children"


def test_an_html_form_gives_what_was_typed_and_chosen(document):
    form = """<div>Income: <input value="$21,000"><input type=hidden value=90000></div>
        <div>Rent: <input placeholder="$900"></div><div><input aria-label=Age value=34></div>
        <div>Tenure: <select><option>Owner<option value=2 selected>Tenant</select></div>
        <div>Late: <select><option>Yes<option>No</select></div>
        <div>Notes: <textarea>None at all</textarea></div><input type=submit value=Send>"""
    read = document("a.html", form)
    assert [read.text[start:end] for start, end in read.doubtful] == ["Yes"]
    assert read.text.splitlines() == [
        *("Income: $21,000", "Rent:", "Age: 34", "Tenure: Tenant", "Late: Yes", "Notes: None at all")
    ]


def test_a_box_printed_under_a_field_is_not_a_second_box(document):
    page = pdf([lambda canvas: canvas.rect(60, 738, 11, 11), (78, 60, "I rent my home")])
    field = note("Widget", 60, 60, 11, FT="/Btn", T="rents", V="/Yes", AS="/Yes")
    assert document("a.pdf", annotated(page, field)).text == "☒ I rent my home"


def test_a_chosen_round_button_on_a_scan_is_no_copyright_sign(document):
    def buttons(canvas):
        canvas.circle(128, 184, 4.5)
        canvas.circle(168, 184, 4.5)
        canvas.circle(168, 184, 1.6, fill=1)

    page = [
        (60, 30, "Please answer in full."),
        (60, 60, "Disabled?"),
        (137, 60, "Yes"),
        (177, 60, "No"),
        buttons,
    ]
    assert document("a.png", saved(scan(page))).text.endswith("Disabled? ☐ Yes ☒ No")
