import csv
import json
import os
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from brakes import Decision, InputError
from brakes.files import BadRow, json_line, open_results
from brakes.files.results import xlsx

BAD = BadRow("a2", "people.csv:3", "age: 'old' is not a number")
HEADER = "id outcome adult earns_enough questions evidence stop notes error cost_usd run_id why_asked".split()  # noqa: SIM905
HEADER += ["reasons", "would_need", "policy_outcome", "override_by", "override_reason", "override_date", "as_of"]
HEADER += ["policy", "policy_version"]


def decision(case_id="José", quote="I am 34", usd="0.00000025"):
    evidence = {"fact": "age", "type": "integer", "value": 34, "document": "letter", "start": 0, "end": 7}
    return Decision(
        id=case_id,
        outcome="needs_input",
        run_id="r1",
        policy="loan",
        policy_version="v",
        as_of=date(2026, 1, 31),
        criteria=[{"name": "earns_enough", "when": "", "met": None}, {"name": "adult", "when": "", "met": True}],
        facts=[],
        evidence=[evidence | {"quote": quote, "confidence": 1}],
        missing=[{"fact": "annual_income", "question": "What is the income?", "reason": "not_stated"}],
        used={"usd": usd},
    )


def written(name, policy, *results):
    with open_results(name, policy, []) as write:
        for result in results:
            write(result)
    if name.endswith(".xlsx"):
        rows = [row for sheet in openpyxl.load_workbook(name) for row in sheet.rows]
        assert not any(cell.data_type == "f" for row in rows for cell in row)
        return [[cell.value or "" for cell in row] for row in rows]
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file) if name.endswith(".csv") else map(json.loads, file))


@pytest.mark.parametrize(("name", "cost"), [("out.csv", "0.00000025"), ("out.xlsx", 0.00000025)])
def test_a_table_has_what_a_caseworker_needs(policy, name, cost):
    header, good, bad, unpriced = written(name, policy, decision(), BAD, decision(usd=None))
    assert header == HEADER + [each for fact in policy.facts for each in (fact, f"{fact} source")]
    asked, quoted = "What is the income?", 'age: 34, "I am 34" (letter)'
    why = "annual_income: not stated"
    assert good[:14] == ["José", "needs_input", "met", "unknown", asked, quoted, "", "", "", cost, "r1", why, "", ""]
    assert bad == ["a2", "error", *[""] * 6, "people.csv:3: age: 'old' is not a number", *[""] * (len(header) - 9)]
    assert unpriced[9] == "unknown"
    assert os.listdir() == [name]  # noqa: PTH208


def test_json_lines_hold_the_whole_decision(policy):
    good, bad = written("out.jsonl", policy, decision(), BAD)
    assert Decision.model_validate(good) == decision()
    assert Decimal(good["used"]["usd"]) == Decimal("0.00000025")
    assert bad == {"id": "a2", "outcome": "error", "run_id": None, "place": BAD.place, "error": BAD.cause}
    assert Path("out.jsonl").read_bytes() == json_line(decision()) + json_line(BAD)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(1)", " =1", "\t=1", "\r=1", "a;=1+1", "a\n=1+1", "{=1}"])
def test_no_cell_becomes_a_formula_whichever_separator_excel_uses(policy, text):
    written("out.csv", policy, decision(text, quote=text))
    content = Path("out.csv").read_bytes().decode()
    assert content.startswith("\ufeff")
    for separator in ",;\t":
        cells = [cell for row in csv.reader(content.splitlines(), delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]
    assert written("out.xlsx", policy, decision(text))[1][0].replace("_x000D_", "\r") == text


def test_a_workbook_keeps_odd_text_as_text_within_excels_limits(policy, monkeypatch):
    monkeypatch.setattr(xlsx, "ROWS_PER_SHEET", 2)
    rows = written("out.xlsx", policy, decision("007"), decision("<r>&</r>"), decision("x" * 40_000, quote="\0\x1b"))
    assert [row[0].strip() for row in rows] == ["id", "007", "<r>&</r>", "id", "x" * 32_766 + "…"]


@pytest.mark.parametrize(
    "name", ["people.csv", "x/../people.csv", "soft.csv", "hard.csv", "letters/new.csv", "door/new.csv", "linked.csv"]
)
def test_results_never_go_over_or_among_the_inputs(policy, save, name):
    save("people.csv", "kept")
    save("linked.csv", "kept")
    save("letters/a1/letter.txt", "kept")
    Path("x").mkdir()
    Path("soft.csv").symlink_to("people.csv")
    Path("hard.csv").hardlink_to("people.csv")
    Path("door").symlink_to("letters/a1")
    Path("letters/a1/bank.csv").symlink_to("../../linked.csv")
    with pytest.raises(InputError, match="input"), open_results(name, policy, ["people.csv", None, "letters"]):
        pytest.fail("the check comes before any work")
    assert Path("people.csv").read_text() == Path("linked.csv").read_text() == "kept"


@pytest.mark.parametrize(
    ("name", "cause"), [("out.txt", ".csv, .xlsx, .jsonl"), ("no/out.csv", "No such file"), ("d.csv", "not a file")]
)
def test_a_place_that_cannot_be_written_is_refused_before_any_work(policy, name, cause):
    Path("d.csv").mkdir()
    with pytest.raises(InputError, match=cause), open_results(name, policy, []):
        pytest.fail("the check comes before any work")


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.jsonl"])
def test_a_failure_leaves_the_last_results_as_they_were(policy, save, name):
    save(name, "last week")
    with pytest.raises(KeyboardInterrupt), open_results(name, policy, []) as write:
        write(decision())
        raise KeyboardInterrupt
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "last week"}


def test_results_that_cannot_be_moved_into_place_are_kept(policy):
    with pytest.raises(InputError, match="the results are in") as raised, open_results("a.jsonl", policy, []) as write:
        write(BAD)
        Path("a.jsonl").mkdir()
    assert Path(str(raised.value).split(" are in ")[1]).read_bytes() == json_line(BAD)


def test_a_private_file_stays_private(policy, save):
    save("out.csv", "").chmod(0o600)
    written("out.csv", policy, BAD)
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "rows"), [("out.xlsx", 1), ("out.xlsx", 2000), ("out.csv", 2000), ("out.jsonl", 2000)]
)
def test_a_full_disk_gets_one_line_and_leaves_nothing_behind(save, name, rows):
    resource = pytest.importorskip("resource")
    facts = {"age": {"type": "integer", "question": "Age?"}}
    save("policy.yaml", json.dumps({"name": "p", "facts": facts, "eligible_when": "age > 20"}))
    save("a.csv", "age\n" + "34\n" * rows)
    result = subprocess.run(
        [sys.executable, "-B", "-m", "brakes", "review", "policy.yaml", "a.csv", "--out", name],
        env=os.environ | {"BRAKES_TRACES": "off"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        capture_output=True,
        text=True,
    )
    assert result.stderr == f"Error: {name}: cannot be written: File too large; free some space and run again\n"
    assert {path.name for path in Path().iterdir() if path.is_file()} == {"policy.yaml", "a.csv"}


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.jsonl"])
def test_no_file_has_a_name_while_results_are_written_so_a_kill_leaves_none(policy, name, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(Path.cwd()))
    seen, close = [], zipfile.ZipFile.close
    monkeypatch.setattr(zipfile.ZipFile, "close", lambda archive: (seen.extend(Path().iterdir()), close(archive)))
    with open_results(name, policy, []) as write:
        write(decision())
        seen.extend(Path().iterdir())
    assert set(seen) <= {Path(name)}
