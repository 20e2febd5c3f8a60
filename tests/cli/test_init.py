import json
import shlex
from pathlib import Path

import pytest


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
        ("payslip", {"noor-haddad": "eligible"}),
        (
            "sales",
            {
                "ostrava-tools": "eligible",
                "pinewick-bakery": "ineligible",
                "bramley-labs": "needs_input",
                "fernhill-logistics": "eligible",
                "quillstone": "ineligible",
            },
        ),
    ],
)
def test_the_embedded_model_decides_each_example_by_the_command_that_init_prints(brakes, example, outcomes):
    printed = brakes("init", "my demo", "--example", example).stderr.splitlines()[-1]
    result = brakes(*shlex.split(printed)[1:], "--json")
    assert {each["id"]: each["outcome"] for each in map(json.loads, result.stdout.splitlines())} == outcomes
    assert result.exit_code == 0


def test_init_overwrites_nothing(brakes):
    before = Path("policy.yaml").read_text()
    result = brakes("init", ".")
    assert (result.exit_code, Path("policy.yaml").read_text(), Path("letters").exists()) == (2, before, False)
