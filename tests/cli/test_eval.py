import json
from decimal import Decimal
from pathlib import Path

import pytest

from tests.agents import LETTER, MODEL, found, honest
from tests.receiver import receiver

LABELLED = f"""\
id,age,text,Expected
read,,"{LETTER}",Eligible
young,19,,not eligible
silent,30,,needs input
mislabelled,18,,eligible
"""


@pytest.fixture
def evaluate(brakes):
    Path("labelled.csv").write_text(LABELLED)
    return lambda *arguments: brakes("eval", "policy.yaml", "labelled.csv", "-m", MODEL, *arguments)


def test_it_gives_accuracy_wrong_verdicts_confusion_and_cost(evaluate, server):
    billing = server(honest)
    score = json.loads(evaluate("--json").stdout)
    assert (score["accuracy"], score["wrong_verdict_rate"], score["tokens"]) == (0.75, 0.25, billing.bill.tokens)
    assert score["confusion"]["eligible"] == {"eligible": 1, "ineligible": 1, "needs_input": 0, "escalated": 0}
    assert [each["id"] for each in score["wrong_verdicts"]] == ["mislabelled"]
    assert Decimal(score["usd"]) > 0
    assert not any("Eligible" in request.text for request in billing.requests)


def test_two_models_are_compared_case_by_case(evaluate, server):
    server(lambda request: found()(request) if request.body["model"] == "blind" else honest(request))
    shown = evaluate("--compare", "openai:blind").stdout
    assert f"They differ on 1 case: {MODEL} is right on 1, openai:blind on 0." in shown
    assert "read: eligible against needs_input, labelled eligible" in shown
    assert "cost unknown" in shown


@pytest.mark.parametrize(
    ("label", "message"), [("elligible", "did you mean 'eligible'"), ("", "has no 'expected' label")]
)
def test_a_bad_label_is_refused_before_any_spend(evaluate, server, label, message):
    billing = server([])
    Path("labelled.csv").write_text(LABELLED + f"last,20,,{label}\n")
    result = evaluate()
    assert (result.exit_code, billing.bill.requests) == (2, 0)
    assert "labelled.csv:6" in result.stderr
    assert message in result.stderr


def test_langsmith_gets_scores_and_no_case_text(evaluate, server, monkeypatch):
    from langsmith.utils import get_env_var

    server(honest)
    with receiver() as langsmith:
        monkeypatch.setenv("LANGSMITH_ENDPOINT", langsmith.url)
        monkeypatch.setenv("LANGSMITH_API_KEY", "key")
        get_env_var.cache_clear()
        evaluate()
        assert langsmith.posts == []
        assert evaluate("--langsmith", "loans").exit_code == 0
    get_env_var.cache_clear()
    [post] = langsmith.posts
    assert (post.path, post.body["dataset_name"], len(post.body["results"])) == (
        "/datasets/upload-experiment",
        "loans",
        4,
    )
    assert post.body["summary_experiment_scores"][0] == {"key": "accuracy", "score": 0.75}
    assert "brother" not in json.dumps(post.body)
