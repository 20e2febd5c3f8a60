import zipfile
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter

from brakes import InputError, Policy
from brakes.files import Reading, read_cases
from brakes.schemas.values import Conventions
from tests.files.makers import workbook as made


def workbook(**sheets):
    with xlsxwriter.Workbook("a.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name == "Hidden":
                sheet.hide()
    return "a.xlsx"


@pytest.mark.parametrize("title", [True, False])
def test_cells_are_read_as_they_are_shown(read, title):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()

        def shown(code):
            return book.add_format({"num_format": code})

        if title:
            sheet.merge_range("A1:F1", "Applicants", shown("@"))
        sheet.write_row("C4", ["ID", "Age", "Salary", "Started", "Debt share", "Missed payment"])
        sheet.write_row("C5", [1001, 34, 1.234])
        sheet.write("F5", datetime(2026, 3, 4, 9, 30), shown("dd/mm/yyyy"))
        sheet.write("G5", 0.35, shown("0%"))
        sheet.merge_range("H5:H6", False, shown("General"))
        sheet.write("C6", 42, shown("00000"))
        sheet.write_formula("D6", "=NA()", None, "#N/A")
        sheet.write_formula("E6", "=4000*12", shown("$#,##0"), 48000)
        sheet.write("G6", 35, shown('0"%"'))
    result = read("a.xlsx")
    shared = {"debt_share": 35, "missed_payment": False}
    assert result.fields == {
        "1001": {"age": 34, "annual_income": Decimal("1.234"), "started": date(2026, 3, 4), **shared},
        "00042": {"annual_income": 48000, **shared},
    }
    assert [row.place for row in result.rows] == ["a.xlsx:5", "a.xlsx:6"]


def test_a_formula_that_was_never_calculated_is_not_read_as_zero_or_empty(read):
    rows = [["id", "salary"], ["a", "=4000*12"], ["b", 0]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("b.xlsx")
    for path in (workbook(Cases=rows), "b.xlsx"):
        result = read(path)
        assert result.fields == {"b": {"annual_income": 0}}
        assert result.bad == [
            f"{path}:2: salary: has a formula that was never calculated; open the workbook and save it"
        ]


def test_the_sheet_with_the_cases_is_found_among_others(read):
    cases = [["id", "age"], ["a", 34]]
    path = workbook(About=[["Column", "Meaning"], ["age", "In years"], ["x", "y"]], Cases=cases, Hidden=cases, Empty=[])
    result = read(path)
    assert [row.place for row in result.rows] == ["a.xlsx[Cases]:2"]
    assert result.notices[0] == "a.xlsx: read the sheet 'Cases', and not 'About'"


def test_several_sheets_of_cases_must_be_chosen_from(read):
    path = workbook(Jan=[["age"], [34]], Feb=[["age"], [35]])
    with pytest.raises(InputError, match="'Jan', 'Feb' could each hold the cases; pass --sheet"):
        read(path)
    with pytest.raises(InputError, match="has no sheet 'Febr'; did you mean 'Feb'"):
        read(path, sheets=("Febr",))
    assert read(path, sheets=("feb", "Jan")).fields == {"a-Feb-1": {"age": 35}, "a-Jan-1": {"age": 34}}


def test_a_stray_cell_in_the_far_corner_is_refused_before_it_fills_memory(read):
    for stray in ("x", None):
        with xlsxwriter.Workbook("a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_column("A1", ["age", 34])
            sheet.write("XFD1048576", stray, book.add_format({"bold": True}))
        if stray:
            with pytest.raises(InputError, match="may span 30,000,000 cells"):
                read("a.xlsx")
    assert read("a.xlsx").fields == {"a-1": {"age": 34}}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"id,age\n1,2", "is not a real .xlsx"), (b"\xd0\xcf\x11\xe0" + bytes(600), "has a password")],
)
def test_what_is_not_a_workbook_is_named(read, save, content, cause):
    with pytest.raises(InputError, match=f"a.xlsx: .*{cause}"):
        read(save("a.xlsx", content))


def test_a_zip_bomb_is_refused_unopened(read):
    with zipfile.ZipFile(workbook(Cases=[["age"], [34]]), "a") as archive:
        archive.writestr("xl/filler.xml", "")
        archive.getinfo("xl/filler.xml").file_size = 2_000_000_000
    with pytest.raises(InputError, match="may unpack to 1,000 MB"):
        read("a.xlsx")


@pytest.mark.parametrize(("declared", "cause"), [(30_000_000, "100 times its size"), (10, "is damaged")])
def test_a_small_file_that_unpacks_to_a_large_one_is_refused_whatever_it_declares(read, declared, cause):
    with zipfile.ZipFile(workbook(Cases=[["age"], [34]]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/filler.xml", bytes(30_000_000))
        archive.getinfo("xl/filler.xml").file_size = declared
    with pytest.raises(InputError, match=cause):
        read("a.xlsx")


def test_damage_anywhere_gives_the_right_cases_or_a_clear_error(read, save, tmp_path):
    whole = (tmp_path / workbook(Cases=[["age"], [34]])).read_bytes()
    for at in range(0, len(whole), 23):
        try:
            fields = read(save("b.xlsx", whole[:at] + b"\xff" + whole[at + 1 :])).fields
        except InputError as error:
            assert str(error).startswith("b.xlsx")
        else:
            assert fields == {"b-1": {"age": 34}}


@pytest.mark.parametrize(
    ("code", "is_foreign"),
    [
        *((code, True) for code in ("[$€-407]#,##0.00", '#,##0 "€"', r"#,##0\ \€", "[$EUR] 0", '"$"#,##0')),
        *((code, False) for code in ("[$£-809]#,##0", r"#,##0\ _€", "[$-409]0;[Red]-0", '_-"£"* #,##0_-', "0.00")),
    ],
)
def test_an_amount_shown_in_another_currency_is_refused(code, is_foreign):
    facts = {
        name: {"type": "money", "question": "How much?", "unit": unit}
        for name, unit in (("rent", "GBP"), ("fee", None))
    }
    policy = Policy.model_validate({"name": "p", "facts": facts, "eligible_when": "rent > fee"})
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet, shown = book.add_worksheet(), book.add_format({"num_format": code})
        sheet.write_row("A1", ["rent", "fee"])
        sheet.write("A2", 900, shown)
        sheet.write("B3", -1.234, shown)
    rent, fee = read_cases(["a.xlsx"], policy, Reading(conventions=Conventions(decimal_mark=",")))
    assert "in another currency" in rent.cause if is_foreign else rent.case.fields == {"rent": 900}
    assert fee.case.fields == {"fee": Decimal("-1.234")}


def test_a_cell_is_the_number_that_the_spreadsheet_would_compare(read):
    assert read(workbook(Cases=[["salary"], [39999.99999999999], [0.1 + 0.2]])).fields == {
        "a-1": {"annual_income": 40000},
        "a-2": {"annual_income": Decimal("0.3")},
    }


def test_a_struck_out_white_or_footnoted_value_makes_a_bad_row(read):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        white = book.add_format({"font_color": "white"})
        sheet.write_row("A1", ["salary", "spare"], white)
        sheet.write("A2", 92000, struck)
        sheet.write("A3", 92000, white)
        sheet.write_rich_string("A4", "9500", book.add_format({"font_script": 1}), "1")
        sheet.write("A5", 500, book.add_format({"font_color": "white", "bg_color": "navy"}))
        sheet.write("B5", "old", struck)
    result = read("a.xlsx")
    assert [bad.partition(" has struck-out")[0] for bad in result.bad] == [f"a.xlsx:{line}: salary:" for line in "234"]
    assert result.fields["a-4"]["annual_income"] == 500


def test_a_long_note_repeated_down_a_column_is_refused_before_it_fills_memory(read):
    with pytest.raises(InputError, match="may hold 300 MB of text"):
        read(workbook(Cases=[["age", "notes"], *([age, "word " * 6500] for age in range(10_000))]))


def test_a_spreadsheet_among_a_cases_documents_is_a_table(read, save):
    save("ann/case.json", "{}")
    save("ann/bank.csv", 'Date;Paid in;Paid out\n3 May;;"1.200,50"\n')
    with xlsxwriter.Workbook("ann/pay.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:D2", "Pay", book.add_format())
        sheet.write_row("C3", ["May", "June"])
        rows = [("Gross", 39999.99999999999, "£#,##0"), ("Tax", 0.2, "0%"), ("Fee", -1.234, "0.0 [$€-407]")]
        for line, (label, value, code) in enumerate([*rows, ("Paid", date(2026, 3, 4), "dd/mm/yy")], 3):
            sheet.write(line, 1, label)
            sheet.write(line, 3, value, book.add_format({"num_format": code}))
        sheet.write("C4", 1200)
    assert read("ann").texts["ann"] == {
        "bank.csv": "Date | Paid in | Paid out\n3 May | (blank) | 1.200,50",
        "pay.xlsx": "Pay\n(blank) | May | June\nGross | 1200 | £40000\nTax | (blank) | 20%\n"
        "Fee | (blank) | -1.2340 €\nPaid | (blank) | 2026-03-04",
    }


def test_a_comment_on_a_cell_is_a_document_of_its_row(read, save):
    def fill(book, sheet):
        for line, row in enumerate([["id", "age"], ["a", 34], ["b", 50]]):
            sheet.write_row(line, 0, row)
        sheet.write_comment("B3", "She missed a payment in May.")

    assert read(save("a.xlsx", made(fill))).texts == {
        "a": {},
        "b": {"comments on cells": "She missed a payment in May."},
    }
