import subprocess
import sys
import tracemalloc
from datetime import date
from decimal import Decimal

import pytest

from brakes import InputError
from brakes.files import Reading, read_cases

CLEAN = "id,age,annual_income,missed_payment\na1,34,52000,no\na2,19,,yes\n"
FIELDS = {
    "a1": {"age": 34, "annual_income": Decimal(52000), "missed_payment": False},
    "a2": {"age": 19, "missed_payment": True},
}
SAVED_AS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";").replace("52000", "52000,00"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", ", "),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Applicants, by age\nAs of,March\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("no\n", "no,\n").replace("yes\n", "yes,\n"),
    "repeated header": CLEAN.replace("a2", CLEAN.split()[0] + "\na2"),
    "total": CLEAN + "Total,53,52000,\n",
    "fenced": f"```csv\n{CLEAN}```\n",
    "typed by a person": 'Applicant ID,Age (years), SALARY ,Missed Payment?\na1,34,"$52,000" ,No\na2,19,N/A,Y',
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_gives_the_same_cases_however_it_was_saved(read, save, content):
    result = read(save("people.CSV", content))
    assert (result.fields, result.bad) == (FIELDS, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b,old,1,perhaps", "age: 'old' is not a number. missed_payment: 'perhaps' is not yes or no"),
        ("b,34,52,000,no", "has 5 cells for 4 columns"),
        ("b,34,1,0,", "has 5 cells for 4 columns"),
        ("b,34", "has 2 cells for 4 columns"),
        ('b,34,"52000,no', 'a quote (") is opened and not closed'),
        (",34,1,no", "id: is empty"),
        ("1.23457E+11,34,1,no", "a spreadsheet has rounded this id"),
        ("#REF!,34,1,no", "the id has the error #REF!"),
        ("a1,34,1,no", "duplicate id 'a1', first at people.csv:2"),
    ],
)
def test_a_bad_row_is_reported_with_its_line_while_the_others_go_on(read, save, row, cause):
    result = read(save("people.csv", CLEAN.replace("a2", f"{row}\na2")))
    assert result.fields == FIELDS
    [bad] = result.bad
    assert bad.startswith(f"people.csv:3: {cause}")
    assert result.rows[1].place == "people.csv:4"


def test_columns_become_documents_the_date_and_plain_fields(read, save):
    table = 'id,age,Notes,story,as of,label\na,34,"One,\r\ntwo",Three,2026-01-31,eligible\nb,35,N/A,,,\n'
    result = read(save("people.csv", table), text_columns=("Story",))
    assert result.texts == {"a": {"Notes": "One,\ntwo", "story": "Three"}, "b": {}}
    assert result.fields["a"] == {"age": 34, "label": "eligible"}
    assert [(row.place, row.case.as_of) for row in result.rows] == [
        ("people.csv:2", date(2026, 1, 31)),
        ("people.csv:4", None),
    ]


def test_a_cell_may_hold_a_long_letter(read, save):
    assert len(read(save("a.csv", f"id,text\na,{'word ' * 100_000}end")).texts["a"]["text"]) == 500_003


def test_two_columns_for_one_fact_must_agree(read, save):
    result = read(save("a.csv", "id,salary,annual_income\na,5,5\nb,5,6\nc,,7"))
    assert result.fields == {"a": {"annual_income": 5}, "c": {"annual_income": 7}}
    assert result.bad == ["a.csv:3: annual_income is given twice, as 5 and as 6"]


@pytest.mark.parametrize("column", ["anual income", "Income", "Annual income (thousands)", "gross_annual_income"])
def test_a_column_that_nearly_matches_a_fact_is_pointed_out_and_not_used(read, save, column):
    result = read(save("a.csv", f"id,age,{column},town,notes\na,34,52,Leeds,"))
    assert "annual_income" not in result.fields["a"]
    [notice] = result.notices
    assert notice.startswith(f"a.csv:1: {column!r} is not read; if it is the fact 'annual_income'")


def test_notices_name_unread_prose_and_facts_that_nothing_gives(read, save):
    prose, absent = read(save("a.csv", "id,age,story\na,34,I have worked at the mill for ten years now")).notices
    assert "--text-column 'story'" in prose
    assert "no column gives annual_income, missed_payment" in absent


def test_rows_without_an_id_column_are_numbered_whatever_surrounds_them(read, save):
    assert list(read(save("people.csv", "Title\n\nage\n34\n\n35")).fields) == ["people-1", "people-2"]
    assert list(read(save("x/a.csv", "age\n34"), save("y/a.csv", "age\n35")).fields) == ["x/a.csv-1", "y/a.csv-1"]
    assert list(read(save("b.csv", "id,Who,age\n1,Ann,34"), id_column="who").fields) == ["Ann"]


def test_a_repeated_id_is_found_across_files(read, save):
    result = read(save("a.csv", CLEAN), save("b.jsonl", '{"id": "a2"}\n{"id": "a3"}'))
    assert list(result.fields) == ["a1", "a2", "a3"]
    assert result.bad == ["b.jsonl:1: duplicate id 'a2', first at a.csv:3; give each case its own"]
    assert result.estimate == 4


def test_a_table_with_no_header_needs_its_columns_named(read, save):
    path = save("census.csv", "25, letter, 30000\n38, Private, ?\n")
    with pytest.raises(InputError, match=r"census.csv:1: found no header .* the 3 columns in order with --columns"):
        read(path)
    with pytest.raises(InputError, match="has 3 columns, but --columns names 2"):
        read(path, columns=("age", "salary"))
    assert read(path, columns=("age", "", "salary")).fields == {
        "census-1": {"age": 25, "annual_income": 30000},
        "census-2": {"age": 38},
    }


def test_the_last_columns_may_be_left_unnamed(read, save):
    assert read(save("a.csv", "25,x,y"), columns=("age", "", "")).fields == {"a-1": {"age": 25}}


def test_an_unquoted_amount_in_every_row_is_not_taken_for_a_trailing_separator(read, save):
    result = read(save("a.csv", "id,salary,notes\na,$52,000,\nb,$61,500.50,"))
    assert (result.fields, len(result.bad)) == ({}, 2)


def test_another_encoding_is_refused_until_it_is_named(read, save):
    for encoding in ("cp1252", "utf-16"):
        path = save("a.csv", "id,age\nJosé,34".encode(encoding))
        with pytest.raises(InputError, match=r"not UTF-8 text.*--encoding"):
            read(path)
        assert read(path, encoding=encoding).fields == {"José": {"age": 34}}


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("absent.csv", None, {}, "No such file"),
        ("b.rtf", "x", {}, "cannot be read from this kind of file; use one of .csv"),
        ("b.xls", "x", {}, "save it as .xlsx"),
        ("b.csv", "\n", {}, "is empty"),
        ("b.csv", "id,age\n", {}, "has a header but no rows"),
        ("b.csv", "Aeg,Anual income\n3,4", {}, "if 'Anual income' is 'annual_income'"),
        ("b.csv", b"age\n" + b"1\n" * 200_000 + b"\xff", {}, "not UTF-8"),
        ("b.csv", "age\n1".encode("utf-16-le"), {}, "NUL characters"),
        ("b.csv", "age" + ",x" * 2000 + "\n1", {}, "2,000 columns"),
        ("b.csv", "age\n" + "1" * 20_300_000, {}, "a line may have 20,000,000 characters"),
        ("b.csv", CLEAN, {"id_column": "idd"}, "has no column 'idd'; did you mean 'id'"),
        ("b.csv", CLEAN, {"encoding": "rot13"}, "is not an encoding"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_before_any_case(policy, save, name, content, options, cause):
    paths = [save("first.txt", "I am 34."), name if content is None else save(name, content)]
    with pytest.raises(InputError, match=cause):
        read_cases(paths, policy, Reading(**options))


def test_rows_are_not_kept(policy, save):
    cases = iter(read_cases([save("a.csv", "id,age\n" + "".join(f"{n},34\n" for n in range(12_000)))], policy))
    for _ in range(1000):
        next(cases)
    tracemalloc.start()
    try:
        assert sum(1 for _ in cases) > 10_000
        assert tracemalloc.get_traced_memory()[1] < 200_000
    finally:
        tracemalloc.stop()


def test_reading_a_csv_imports_no_other_format(save):
    save("a.csv", CLEAN)
    script = """
import sys, brakes.cli.reading
assert "pydantic" not in sys.modules
from brakes import Policy
from brakes.files import read_cases, open_results
policy = Policy(name="p", facts={"age": {"type": "integer", "question": "?"}}, eligible_when="age > 1")
list(read_cases(["a.csv"], policy))
print(*{"docx", "pypdf", "python_calamine", "xlsxwriter", "lxml", "langgraph"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
