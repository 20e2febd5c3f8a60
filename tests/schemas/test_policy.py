from decimal import Decimal

import pytest

from brakes import InputError, load_policy

POLICY = """\
name: loan
facts:
  age: {type: integer, question: "How old?", min: 0}
  income: {type: money, question: "How much?", aliases: [salary], max: 0.10}
  status: {type: choice, question: "Which?", choices: [employed, no, 1]}
  late: {type: boolean, question: "Late?"}
  born: {type: date, question: "When?", min: 1900-01-01}
criteria:
  adult: age >= 21
  fine: {when: adult and not late, description: In good standing}
eligible_when: fine
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_load(text):
        (tmp_path / "p.yaml").write_text(text)
        return load_policy("p.yaml")

    return write_and_load


def test_values_keep_the_meaning_they_were_written_with(load):
    policy = load(POLICY)
    assert policy.facts["status"].choices == ("employed", "no", "1")
    assert policy.facts["income"].max == Decimal("0.10")
    assert type(policy).model_validate_json(policy.model_dump_json()).version == policy.version
    assert load(POLICY.replace("21", "18")).version != policy.version


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("age >= 21", "agee >= 21", 9, "criteria.adult: unknown name 'agee'; did you mean 'age'?"),
        ("age >= 21", "age >= '21'", 9, "write numbers without quotes"),
        ("age >= 21", "age", 9, "age is of type number where boolean is needed"),
        ("age >= 21", "age = 21", 9, "compare with =="),
        ("age >= 21", "age >= 21 AND late", 9, "write and, or, not, in"),
        ("age >= 21", "income >= 40,000", 9, "write numbers plainly"),
        ("age >= 21", "min(income, 1,500) > 3", 9, "write numbers plainly"),
        ("age >= 21", "|\n    age > 1 # of age\n    and late", 9, "a comment would hide the rest"),
        ("age >= 21", "status in ['no' 'employed']", 9, "put a comma between"),
        ("age >= 21", "age / 1e999999999 > 1", 9, "exponent"),
        ("age >= 21", "! late", 9, "write `not` in place of `!`"),
        ("age >= 21", "!late", 9, "write `not` in place of `!`"),
        ("age >= 21", "income >= $40000", 9, "write numbers plainly"),
        ("age >= 21", "born < 2001-01-01", 9, 'date("2026-01-31")'),
        ("age >= 21", "born < 2001-10-11", 9, 'date("2026-01-31")'),
        ("age >= 21", "born < '2001-13-01'", 9, "is not a date"),
        ("age >= 21", "status == 'employd'", 9, "is not a choice; did you mean 'employed'?"),
        ("age >= 21", "status == employed", 9, "put a choice in quotes"),
        ("age >= 21", "status > 'no'", 9, "has no order"),
        ("age >= 21", "year_since(born) > 3", 9, "did you mean 'years_since'?"),
        ("age >= 21", "years_since(born, born) > 3", 9, "takes 1 of type date"),
        ("age >= 21", "late == None", 9, "a missing fact is asked for"),
        ("age >= 21", "age.real > 9 ** 9 ** 9", 9, "not part of the policy language"),
        ("age >= 21", "open('p.yaml') == 1", 9, "unknown function 'open'"),
        ("age >= 21", "not " * 200 + "late", 9, "100 deep"),
        ("age >= 21", "age" + " + 1" * 4000 + " > 3", 9, "too deeply"),
        ("age >= 21", "fine", 9, "depends on itself"),
        ("type: money", "type: monee", 4, "did you mean 'money'?"),
        ("aliases:", "alias:", 4, "facts.income.alias: unknown key; did you mean 'aliases'?"),
        ("[salary]", "[Age]", 4, "'Age' already names the fact 'age'"),
        ("criteria:", "critera:", 8, "did you mean 'criteria'?"),
        ("  late:", "  age:", 6, "duplicate key 'age', first on line 3"),
        ("  late:", "  is late:", 6, "name it 'is_late'"),
        (', question: "Late?"', "", 6, "facts.late.question: is required"),
        (", choices: [employed, no, 1]", "", 5, "a choice needs its list"),
        ("min: 0}", "min: 5, max: 2}", 3, "2 is below the min of 5"),
        ("min: 1900-01-01", "min: 3", 7, "cannot bound a fact of type date"),
        ("eligible_when: fine", "eligible_when: fin", 11, "did you mean 'fine'?"),
    ],
)
def test_a_fault_names_its_line_and_a_fix(load, old, new, line, message):
    with pytest.raises(InputError) as raised:
        load(POLICY.replace(old, new))
    assert str(raised.value).startswith(f"p.yaml:{line}: ")
    assert message in str(raised.value)


def test_criteria_that_double_at_each_level_are_refused(load):
    levels = "".join(f"  c{n + 1}: c{n} and c{n}\n" for n in range(40))
    with pytest.raises(InputError, match="20,000 terms"):
        load(POLICY.replace("eligible_when: fine\n", "  c0: late\n" + levels))


def test_a_name_that_is_both_a_boolean_fact_and_its_opposite_is_refused(load):
    with pytest.raises(InputError, match="both a fact and a criterion"):
        load(POLICY.replace("eligible_when: fine\n", "  late: not late\neligible_when: late\n"))
