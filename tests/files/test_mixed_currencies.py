import json

import pytest


def test_no_amount_in_a_column_of_several_currencies_gets_a_verdict(read, save):
    rows = 'id,age,salary\nyen,30,"¥500,000"\nbare,30,50000\nblank,17,\n' + 'usd,30,"$30,000"\n'
    result = read(save("people.csv", rows))
    assert (list(result.fields), len(result.bad)) == (["blank"], 3)
    assert result.bad[0] == (
        "people.csv:2: salary: mixes currencies, as in '¥500,000' at people.csv:2 and '$30,000' at people.csv:5; "
        "give the fact 'annual_income' its currency in the policy, such as `unit: USD`, and convert the other amounts"
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.csv", "id,salary\nb,900 euros\n"),
        ("b.json", json.dumps([{"id": "b", "fields": {"Salary": "EUR 900"}}])),
        ("b.jsonl", json.dumps({"id": "b", "salary": "€900"})),
        ("b/case.json", json.dumps({"salary": "900 €"})),
    ],
)
def test_the_column_runs_through_every_file_of_the_batch(read, save, name, content):
    save(name, content)
    result = read(save("a.csv", "id,salary\na,£900\n"), name.partition("/")[0])
    assert ["mixes currencies" in each for each in result.bad] == [True, True]


@pytest.mark.parametrize(("last", "bad"), [("USD 4", 0), ("ask Rand", 1), ("CAD 4", 4)])
def test_spellings_of_one_currency_are_no_mixture(read, save, last, bad):
    assert len(read(save("people.csv", f"age,salary\n1,$1\n1,2\n1,US$3\n1,{last}\n")).bad) == bad


def doubted(result):
    return {
        row.id: [each.text[start:end] for each in row.case.documents for start, end in each.doubtful]
        for row in result.rows
    }


@pytest.mark.parametrize(
    ("amounts", "doubtful"),
    [
        (["¥500,000", "$30,000"], ["¥500,000", "$30,000"]),
        (["¥500,000", "$1", "USD 2", "$3", "4"], ["¥500,000"]),
        (["$1", "US$2", "150 pounds"], []),
    ],
)
def test_a_letter_in_another_currency_than_the_others_gives_only_a_suggestion(read, save, amounts, doubtful):
    result = read(*(save(f"{number}.txt", f"I earn {each}.") for number, each in enumerate(amounts)))
    assert [each for some in doubted(result).values() for each in some] == doubtful


def test_a_letter_in_another_currency_than_the_cells_says_how_to_settle_it(read, save):
    result = read(save("a.csv", 'id,salary,notes\nann,,"I earn ¥500,000"\nbob,$9,I owe $5\n'))
    assert doubted(result) == {"ann": ["¥500,000"], "bob": []}
    assert "'$9' at a.csv:3 and '¥500,000' in ann; give the fact 'annual_income' its" in result.rows[0].notes[0]


def test_the_documents_of_one_case_must_agree_on_a_currency(read, save):
    save("ann/case.json", "{}")
    save("ann/a.txt", "I earn $52,000.")
    save("ann/b.txt", "Salary: 52,000 rupees")
    assert doubted(read("ann")) == {"ann": ["$52,000", "52,000 rupees"]}
