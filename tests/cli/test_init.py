import json
import shlex
from pathlib import Path

import pytest

from tests.agents import MODEL, finding, trusting


@pytest.mark.parametrize(
    ("example", "outcomes"),
    [
        (
            "loan",
            {
                "ines-carvalho": "eligible",
                "tom-brandt": "ineligible",
                "daniel-reyes": "ineligible",
                "maya-okafor": "eligible",
                "priya-nair": "needs_input",
            },
        ),
        (
            "family-leave",
            {
                "lena-fischer": "eligible",
                "omar-haddad": "ineligible",
                "grace-liu": "needs_input",
                "rosa-delgado": "needs_input",
                "sam-whitfield": "eligible",
            },
        ),
    ],
)
def test_the_embedded_model_decides_each_example_by_the_command_that_init_prints(brakes, example, outcomes):
    printed = brakes("init", "my demo", "--example", example).stderr.splitlines()[-1]
    result = brakes(*shlex.split(printed)[1:], "--json")
    assert {each["id"]: each["outcome"] for each in map(json.loads, result.stdout.splitlines())} == outcomes
    assert result.exit_code == 0


def reviewed(brakes, example, *options):
    printed = brakes("init", "demo", "--example", example).stderr.splitlines()[-1]
    return [json.loads(line) for line in brakes(*shlex.split(printed)[1:], "--json", *options).stdout.splitlines()]


def test_the_embedded_model_reads_the_payslip_and_the_photo(brakes):
    [decision] = reviewed(brakes, "payslip")
    read = [*decision["evidence"], *(each["suggestion"] for each in decision["missing"])]
    assert {each["fact"]: (each["value"], each["document"], each["page"]) for each in read} == {
        "born": ("1994-03-14", "card.jpg", 1),
        "gross_pay": ("2730", "payslip.pdf", 1),
    }


def test_a_good_reader_qualifies_the_sales_leads(brakes, server):
    sizes = [finding("employees", size, words) for size, words in ((201, "201-"), (45, "45 emp"), (900, "900 emp"))]
    server(trusting(*sizes, finding("revenue", 6.2, "$6.2 million"), finding("has_budget", True, "have a budget")))
    assert {each["id"]: each["outcome"] for each in reviewed(brakes, "sales", "-m", MODEL)} == {
        "ostrava-tools": "eligible",
        "pinewick-bakery": "ineligible",
        "bramley-labs": "needs_input",
        "fernhill-logistics": "eligible",
        "quillstone": "ineligible",
    }


def test_init_overwrites_nothing(brakes):
    before = Path("policy.yaml").read_text()
    result = brakes("init", ".")
    assert (result.exit_code, Path("policy.yaml").read_text(), Path("letters").exists()) == (2, before, False)
