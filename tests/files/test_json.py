import json
from datetime import date
from decimal import Decimal

import pytest

from brakes import InputError

NESTED = {"id": 7, "fields": {"Age": "34", "salary": 1.234}, "documents": [{"name": "text", "text": "Hello"}]}
FLAT = {"ID": 7.0, "age": 34, "annual_income": 1.234, "started": None, "debt_share": float("nan"), "text": "Hello"}


@pytest.mark.parametrize("case", [NESTED, FLAT])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("wrap", ["%s", "[%s]", "\ufeff%s\r\n\r\n", "```json\n%s\n```"])
def test_each_shape_gives_the_same_case(read, save, case, name, wrap):
    result = read(save(name, wrap % json.dumps(case)))
    assert result.fields == {"7": {"age": 34, "annual_income": Decimal("1.234")}}
    assert (result.texts, result.bad, result.notices) == ({"7": {"text": "Hello"}}, [], [])


@pytest.mark.parametrize("key", ["cases", "applicants"])
def test_a_list_may_be_wrapped(read, save, key):
    result = read(save("a.json", json.dumps({"count": 2, key: [{"age": 1}, {"age": 2, "as_of": "2026-01-31"}]})))
    assert result.fields == {"a-1": {"age": 1}, "a-2": {"age": 2}}
    assert result.rows[1].case.as_of == date(2026, 1, 31)


@pytest.mark.parametrize(
    ("documents", "texts"),
    [
        (["One"], {"documents 1": "One"}),
        ({"letter": "One"}, {"letter": "One"}),
        ([{"name": "letter", "text": "One", "sent": "May"}], {"letter": "One"}),
        (["Cut \ud83d", "😀 \\ud83d"], {"documents 1": "Cut \ufffd", "documents 2": "😀 \\ud83d"}),
    ],
)
def test_documents_are_taken_in_the_forms_that_people_write(read, save, documents, texts):
    assert read(save("a.json", json.dumps({"documents": documents}))).texts == {"a": texts}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"age": 3', "it ends too early"),
        ('{"age": 3,}', "remove the comma"),
        ("{'age': 3}", "double quotes"),
        ('{"age": 3, "age": 30}', "the key 'age' is given twice"),
        ('{"age": 3, "fields": {"age": 30}}', "age is given twice"),
        ('{"age": true}', "age: True is not a number"),
        ('{"age": 1e999}', "is not a number"),
        ('{"age": ' + "9" * 5000 + "}", "thousands of digits"),
        ('{"fields": [1]}', "fields: should map"),
        ('{"documents": [{"content": "x"}]}', "documents.0.content: unknown key"),
        ("3", "a case is an object"),
        ('{"a":' * 40 + "1" + "}" * 40, "32 levels"),
        ("[" * 100_000, "32 levels"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_reported_while_the_others_go_on(read, save, line, cause):
    result = read(save("a.jsonl", f'{{"age": 1}}\n\n{line}\n{{"age": 2}}\n'))
    assert result.fields == {"a-1": {"age": 1}, "a-3": {"age": 2}}
    [bad] = result.bad
    assert bad.startswith("a.jsonl:3: ") and cause in bad


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("[]", "holds no cases"),
        ("{}\n{}", r"a.json:2: .* a .jsonl file"),
        ("// x\n{}", "no comments"),
    ],
)
def test_a_broken_file_names_its_cause(read, save, content, cause):
    with pytest.raises(InputError, match=cause):
        read(save("a.json", content))


def test_a_key_that_hides_facts_or_documents_is_pointed_out_once(read, save):
    line = json.dumps({"feilds": {"age": 3}, "docs": [{"text": "x"}], "incom": 3})
    notices = read(save("a.jsonl", f"{line}\n{line}")).notices
    assert len(notices) == 3
    assert all(hint in " ".join(notices) for hint in ("'fields'", "--text-column 'docs'", "'annual_income'"))
