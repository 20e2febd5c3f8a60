"""The desk's jobs, through its pages."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from PIL import Image

import brakes as package
from brakes import desk
from brakes.storage.database import home
from brakes.testing import Reply
from tests.agents import LETTER, MODEL, POLICY
from tests.desk.conftest import Visitor, as_sent
from tests.desk.helpers import CONFLICT, PAYSLIP, TABLE, reader
from tests.files.makers import pdf, saved, scan


@pytest.fixture(autouse=True)
def billing(server):
    return server(reader)


def review(brakes, table=TABLE):
    Path("people.csv").write_text(table)
    brakes("review", "policy.yaml", "people.csv", "--local")


def counts(visitor):
    return [int(each) for each in visitor.open("/").texts(".tabs b")]


def test_the_queue_has_each_case_once_as_any_program_last_left_it(brakes, each_database, open_desk):
    review(brakes)
    dana = open_desk()
    assert counts(dana) == [2, 0, 1, 3]
    brakes("answer", "ann", "annual_income=50000")
    desk.override("bo", "eligible", by="Eli", reason="Hardship")
    review(brakes, TABLE.replace("Cy Diaz,,", "Cy Diaz,,12"))
    assert counts(dana) == [0, 0, 3, 3]
    assert dana.open("/?tab=all&q=LEE+example.org").texts("a.whole") == ["Ann Lee"]
    assert dana.open("/?tab=all&q=%25").texts("a.whole") == []
    [row] = dana.open("/?tab=decided&only=overridden").texts("tbody tr")
    assert "Bo Ray bo Eligible by override; the policy said ineligible Hardship" in row.replace(
        "Eligibleby", "Eligible by"
    )
    assert "50%" not in dana.open("/overview").text
    assert dana.texts(".tabs b")[:3] == ["3", "33%", "1"]


def test_another_person_under_the_same_id_does_not_hide_the_first(brakes, dana):
    review(brakes)
    review(brakes, TABLE.replace("Ann Lee,ann@", "Zoe Kim,zoe@"))
    assert dana.open("/").texts("a.whole") == ["Ann Lee", "Cy Diaz", "Zoe Kim"]
    dana.open_case("Lee").answer("annual_income", value="50000")
    assert dana.open("/").texts("a.whole") == ["Cy Diaz", "Zoe Kim"]


def test_a_long_queue_comes_a_page_at_a_time(brakes, dana):
    review(brakes, "id,age\n" + "".join(f"p{number},30\n" for number in range(70)))
    first = dana.open("/").texts("a.whole")
    second = dana.open(dana.page.css_first(".centre a").attributes["href"]).texts("a.whole")
    assert (len(first), first + second) == (50, [f"p{number}" for number in range(70)])


def test_a_bad_answer_is_explained_and_kept_and_a_good_one_leads_on(dana):
    dana.upload({"people.csv": TABLE}).open("/cases/1").answer("annual_income", value="lots")
    assert "'lots'" in dana.texts("[role=alert]")[0]
    assert dana.page.css_first("[name=value]").attributes["value"] == "lots"
    dana.answer("annual_income", value="$52k", reason="By phone")
    assert "Ann Lee is Eligible" in dana.texts(".done")[0]
    assert dana.texts("h1") == ["Cy Diaz"]
    [event] = desk.history("ann")
    assert (event.by, event.value, event.reason) == ("Dana", "52000", "By phone")


def test_the_second_of_two_people_sees_the_first_ones_answer_and_overwrites_nothing(each_database, open_desk):
    dana = open_desk().upload({"people.csv": TABLE}).open_case("ann")
    eli = Visitor(dana.app, "Eli").open_case("ann")
    dana.answer("annual_income", value="52000")
    eli.answer("annual_income", value="100")
    assert eli.response.status_code == 409
    assert "Dana answered “Annual income” as 52,000" in eli.text
    assert [each.by for each in desk.history("ann")] == ["Dana"]


def test_a_reading_is_corrected_withdrawn_and_brought_back_with_no_model(dana, billing):
    dana.upload({"di.txt": LETTER}).open_case("di").answer("annual_income", value="100")
    assert dana.texts(".heading .badge") == ["Ineligible"]
    dana.send("[value=undo]")
    assert "I earn $48k a year." in dana.texts("mark")
    dana.send("[value=withdraw][name=do] ~ [value=age]")
    assert dana.texts(".question h2") == ["How old is the applicant?"]
    assert len(dana.texts(".history .line")) == 3
    assert len(billing.requests) == 2


def test_an_added_document_is_read_kept_and_can_be_withdrawn(dana):
    dana.upload({"people.csv": TABLE}).open_case("ann").send("[value=add]", files=as_sent({"slip.pdf": PAYSLIP}))
    assert dana.texts(".question .primary") == ["Confirm 52,000 C"]
    assert dana.open(dana.page.css_first(".paper a").attributes["href"]).response.data == PAYSLIP
    dana.open_case("ann").send('[value="slip.pdf"]')
    assert dana.texts(".paper") == dana.texts(".question .primary") == []


def test_a_member_of_a_list_is_asked_about_by_name(open_desk):
    Path("policy.yaml").write_text((Path(package.__file__).parent / "samples/household/policy.yaml").read_text())
    table = "id,snap,homeless,name,at_school,income\nh1,no,no,Ana,no,\nh1,,,Bo,yes,0\n"
    dana = open_desk().upload({"homes.csv": table}).open_case("h1")
    assert dana.texts(".question h2") == ["Ana (member 1): What is this person's income before tax?"]
    dana.answer("members.1.income", value="20000").open_case("h1")
    assert "Ana (member 1): income: $20,000 per year Answered by Dana" in dana.text
    assert dana.texts(".values dd")[0] == "$20,000"


def test_a_declared_field_is_weighed_against_its_document(open_desk):
    facts = POLICY["facts"] | {"annual_income": POLICY["facts"]["annual_income"] | {"verify": True}}
    Path("policy.yaml").write_text(json.dumps(POLICY | {"facts": facts}))
    dana = open_desk().upload({"people.csv": TABLE, "papers/bo.txt": LETTER}).open_case("bo")
    assert dana.texts(".choices > div > button") == ["Confirm 48,000 C", "31,000, as declared A"]
    assert "31,000 was declared, but bo.txt gives 48,000" in desk.letter("bo", by="Dana")
    assert "Declared as 31,000" in dana.answer("annual_income", choice="48000").open_case("bo").text


def test_a_case_that_was_cut_short_or_has_an_old_policy_is_reviewed_again(open_desk, server):
    server(lambda request: Reply(refusal="No."))
    dana = open_desk().upload({"di.txt": LETTER}).open_case("di")
    assert "could not be read reliably" in dana.text
    server(reader)
    Path("policy.yaml").write_text(json.dumps(POLICY | {"description": "Revised"}))
    dana = open_desk().open_case("di").send("[value=review]")
    assert dana.texts(".heading .badge") == ["Eligible"]


def test_each_bad_row_has_its_cause_and_the_last_upload_is_what_stands(dana):
    dana.upload({"people.csv": TABLE + "di,Di Fox,,old,,no\n"})
    assert dana.texts("h1") == ["3 cases reviewed"]
    assert dana.texts(".line")[0].startswith("people.csv:5: age: 'old'")
    assert counts(dana.upload({"people.csv": TABLE.replace("31000", "")})) == [3, 0, 0, 3]
    assert counts(dana.upload({"people.csv": TABLE})) == [2, 0, 1, 3]


@pytest.mark.parametrize(
    ("names", "options", "cases"),
    [
        (["all/di/a.txt", "all/di/b.txt", "all/ed/a.txt"], {}, ["di", "ed"]),
        (["all/di/a.txt"], {}, ["di"]),
        (["all/di.txt", "all/ed.txt"], {"whose": "apart"}, ["di", "ed"]),
        (["a.txt", "b.txt"], {"whose": "one", "case_id": "di"}, ["di"]),
        (["all/people.csv", "all/ann/a.txt", "all/letters/di/a.txt"], {}, ["Ann Lee", "Bo Ray", "Cy Diaz", "di"]),
        (["a.txt", "b.txt"], {}, []),
    ],
)
def test_files_are_sorted_into_cases_and_never_by_a_guess(dana, names, options, cases):
    dana.upload({name: TABLE if name.endswith(".csv") else LETTER for name in names}, **options)
    assert ("one person's documents or several people's" in dana.text) == (not cases)
    assert sorted(dana.open("/?tab=all").texts("a.whole")) == cases


def test_a_new_case_cannot_take_the_place_of_one_that_is_there(dana):
    dana.upload({"people.csv": TABLE}).upload({"a.txt": LETTER}, whose="one", case_id="ann")
    assert "add the documents there" in dana.text


def test_every_case_that_the_first_release_stored_opens(open_desk):
    first = Path(__file__).parent.parent / "batch/first_release"
    with closing(sqlite3.connect(home() / "brakes.db")) as connection:
        connection.executescript((first / "store.sql").read_text())
        stored = {case_id for (case_id,) in connection.execute("select case_id from brakes_runs")}
    Path("policy.yaml").write_text((first / "policy.yaml").read_text())
    dana = open_desk().open("/?tab=all")
    cases = [each.attributes["href"].partition("?")[0] for each in dana.page.css("a.whole")]
    assert len(cases) == len(stored)
    pages = [f"{case}{page}" for case in cases for page in ("", "/letter", "/run")]
    for path in (*pages, "/overview", "/results.xlsx", "/labelled.jsonl"):
        assert dana.open(path).response.status_code == 200, path


def ink_in_box(dana):
    """The share of the page's ink that lies in the first box."""
    box, source = dana.page.css_first("rect").attributes, dana.page.css_first("figure img").attributes["src"]
    page = np.asarray(Image.open(io.BytesIO(dana.open(source).response.data)).convert("L")) < 128
    left, top, width, height = (float(box[name].rstrip("%")) / 100 for name in ("x", "y", "width", "height"))
    down, across = page.shape
    return (
        page[int(top * down) : int((top + height) * down), int(left * across) : int((left + width) * across)].sum()
        / page.sum()
    )


def sideways(canvas):
    canvas.rotate(90)
    canvas.drawString(100, -100, "I earn $48k a year.")


@pytest.mark.parametrize("name", ["upright.pdf", "sideways.pdf", "photo.png"])
def test_the_box_stands_on_the_words_however_the_page_lay(brakes, dana, name):
    line = (30, 30, "I earn $48k a year.")
    photo = scan(line).rotate(4, Image.Resampling.BICUBIC, fillcolor="white").rotate(90, expand=True)
    Path(name).write_bytes({"upright.pdf": pdf(line), "sideways.pdf": pdf(sideways), "photo.png": saved(photo)}[name])
    brakes("review", "policy.yaml", name, "-m", MODEL)
    assert ink_in_box(dana.open_case(name)) > 0.97
    Path(name).write_bytes(PAYSLIP)
    assert dana.open_case(name).texts("figure") == []
    assert dana.texts("mark") == ["I earn $48k a year."]


def test_a_photo_that_nothing_needed_can_still_be_looked_at(dana):
    dana.upload({"people.csv": TABLE, "bo/a.png": saved(scan("Hello")), "bo/b.png": "No picture."}).open_case("bo")
    sources = [each.attributes["src"] for each in dana.page.css("figure img")]
    assert [dana.open(each).response.status_code for each in sources] == [200, 404]


def test_letters_give_the_reasons_or_ask_only_for_what_was_not_sent(dana, billing):
    dana.upload({"people.csv": TABLE, "di.pdf": PAYSLIP, "ed.txt": CONFLICT}, whose="apart")
    calls = len(billing.requests)
    ann, bo, cy, ed = sorted(dana.open("/letters?tab=all").texts(".letter"))
    assert "no letter yet for di." in dana.text
    assert "Dear Ann Lee," in ann and "annual income?" in ann and "How old" not in ann
    assert "not eligible" in bo and "31,000" in bo and "Yours sincerely, Dana" in bo
    assert "How old" in cy
    assert "I earn $48k a year." in ed and "which is right" in ed
    desk.override("bo", "eligible", by="Eli", reason="Your new contract counts.")
    assert "you are eligible.\n\n- Your new contract counts.\n\nYours" in desk.letter("bo", by="Eli")
    assert len(billing.requests) == calls


def test_a_letter_names_a_document_that_could_not_be_read(dana):
    dana.upload({"people.csv": TABLE, "cy.pdf": "Not a PDF."})
    letter = desk.letter("cy", by="Dana")
    assert letter.count("We could not read all of cy.pdf.") == 1
    assert "How old" not in letter


def test_a_template_is_edited_checked_and_runs_nothing(dana):
    dana.upload({"people.csv": TABLE.replace("Ann Lee", "{id}")}).open("/templates")
    assert "did you mean 'name'" in dana.send("[value=request]", text="Hi {nmae}").text
    assert dana.send("[value=request]", text="{name.__class__}").response.status_code == 422
    dana.send("[value=request]", text="Hi {name} at {column:email}\r\n{questions}")
    assert desk.letter("ann", by="Eli").startswith("Hi {id} at ann@example.org\n- What is")


def test_downloads_are_what_out_writes(brakes, dana):
    review(brakes)
    desk.answer("ann", {"annual_income": 52000}, by="Eli")
    desk.override("bo", "eligible", by="Eli", reason="Hardship")
    desk.answer("cy", {"age": "30"}, by="Eli")
    desk.undo("cy", by="Eli")
    brakes("review", "policy.yaml", "people.csv", "--out", "out.csv")
    counts(dana)
    assert dana.open("/results.csv").response.data == Path("out.csv").read_bytes()
    sheet = openpyxl.load_workbook(io.BytesIO(dana.open("/results.xlsx?tab=decided").response.data)).active
    header, *rows = sheet.values
    assert list(header) == next(csv.reader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row[header.index("annual_income")] for row in rows] == [52000, 31000]


def test_corrections_are_counted_and_measure_a_reader_without_disturbing_the_queue(brakes, dana):
    dana.upload({"people.csv": TABLE, "di.pdf": PAYSLIP, "ed.txt": LETTER}, whose="apart")
    dana.open_case("di.pdf").answer("annual_income", choice="52000")
    dana.open_case("ed.txt").answer("annual_income", value="38000.125")
    dana.open_case("ann").answer("annual_income", value="70000")
    assert dana.open("/overview").texts(".figures td") == ["Annual income", "1", "1", "0", "0", "1", "50%"]
    Path("labelled.jsonl").write_bytes(dana.open("/labelled.jsonl").response.data)
    before = dana.open("/?tab=all").texts("tbody tr")
    score = json.loads(brakes("eval", "policy.yaml", "labelled.jsonl", "-m", MODEL, "--json").splitlines()[0])
    assert "38000.125" in json.dumps(score["facts"])
    assert score["cases"] == 2
    assert dana.open("/?tab=all").texts("tbody tr") == before
