import json

import pytest
from click.testing import CliRunner

from brakes.cli import main


@pytest.fixture
def review(save, policy):
    save("policy.yaml", policy.model_dump_json(exclude_defaults=True))

    def review(*arguments):
        result = CliRunner().invoke(main, ["review", "policy.yaml", *arguments, "--json"])
        return {line["id"]: line["outcome"] for line in map(json.loads, result.stdout.splitlines())}, result

    return review


def test_the_setting_that_a_message_names_resolves_it(review, save):
    save("a.csv", "José;34;52.000;03/04/2026\nAnn;19;1.000,50;25/04/2026".encode("cp1252"))
    options = []
    for option in (
        ["--encoding", "cp1252"],
        ["--columns", "who,age,salary,started"],
        ["--decimal-mark", ","],
        ["--date-order", "dmy"],
    ):
        _, result = review("a.csv", *options)
        assert result.exit_code == 2
        assert option[0] in result.stderr
        options += option
    outcomes, result = review("a.csv", *options, "--id-column", "who")
    assert (outcomes, result.exit_code) == ({"José": "eligible", "Ann": "ineligible"}, 0)


def test_out_is_never_an_input(review, save):
    path = save("a.csv", "id,age\na,19")
    outcomes, result = review("a.csv", "--out", "a.csv")
    assert (outcomes, result.exit_code, path.read_text()) == ({}, 2, "id,age\na,19")
