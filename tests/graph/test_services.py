"""Reviews against servers that answer as real services do."""

import json
from dataclasses import replace

import pytest

from brakes import SetupError
from brakes.testing import Call, Reply
from tests.agents import case, honest, long_letter, review
from tests.graph.test_households import ANA, CY, listing
from tests.graph.test_households import LETTER as HOUSEHOLD_LETTER
from tests.graph.test_households import POLICY as HOUSEHOLD
from tests.guard.providers import FORMATS, SONNET


def error(status, **fields):
    return Reply(status=status, body=json.dumps({"error": fields}).encode(), retry_after=0)


def agents(request, play=honest):
    """Answers in text, or with the tool that LangChain offers for structured output."""
    answer = play(
        replace(request, body={"messages": [{"content": request.text[request.text.rindex('{"questions') :]}]})
    )
    tools = request.body.get("tools") or request.body.get("toolConfig", {}).get("tools")
    return Call(tools[0].get("toolSpec", tools[0])["name"], answer) if tools else answer


@pytest.mark.parametrize(
    "model",
    ["anthropic:claude-sonnet-4-5", "ollama:qwen3", f"bedrock_converse:{SONNET}", "azure_openai:gpt-4o"]
    + ["google_genai:gemini-2.5-pro"] * ("gemini" in FORMATS),
)
def test_any_provider_can_review(model, server, monkeypatch):
    billing = server(
        lambda request: agents(
            request, listing(ANA, CY) if "item_line" in request.text or "members.1" in request.text else honest
        )
    )
    for name in (
        "ANTHROPIC_BASE_URL",
        "OLLAMA_HOST",
        "AWS_ENDPOINT_URL",
        "AZURE_OPENAI_ENDPOINT",
        "GOOGLE_GEMINI_BASE_URL",
    ):
        monkeypatch.setenv(name, billing.url.removesuffix("/v1"))
    for name in ("ANTHROPIC_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "GOOGLE_API_KEY"):
        monkeypatch.setenv(name, "dummy")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("OPENAI_API_VERSION", "2024-10-21")
    assert review(case(), model=model).outcome == "eligible"
    assert [0 < request.output_limit < 8000 for request in billing.requests] == [True, True]
    assert review(case(text=HOUSEHOLD_LETTER), HOUSEHOLD, model=model).outcome == "ineligible"


@pytest.mark.parametrize("thinking", [1100, 9000])
def test_a_model_that_thinks_gets_room_whatever_its_name(thinking, server):
    billing = server(lambda request: Reply(json.dumps(honest(request)), reasoning_tokens=thinking))
    assert review(case(), model="openai:my-deployment").outcome == "eligible"
    before = billing.bill.requests
    assert review(case(), model="openai:my-deployment").outcome == "eligible"
    assert billing.bill.requests == before + 2


@pytest.mark.parametrize(
    ("reply", "reason", "words"),
    [
        (error(403, code=403, message="Your input was flagged"), "refused", "content filter"),
        (error(400, code="content_filter"), "refused", "content filter"),
        (Reply(finish_reason="content_filter"), "refused", "content filter"),
        (Reply(body=b'{"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}'), "refused", "filter"),
        (error(402, message="Insufficient credits"), "provider", "out of credit"),
        (error(429, code="credit_balance_exhausted"), "provider", "out of credit"),
        (error(200, code=429, message="Rate limited upstream"), "provider", "HTTP 429"),
    ],
)
def test_a_failure_is_named_and_spoils_only_its_own_case(reply, reason, words, server):
    server(lambda request: reply if "flagged" in request.text else honest(request))
    decision = review(case(note="This letter gets flagged."))
    assert (decision.outcome, decision.stop.reason) == ("escalated", reason)
    assert words in decision.stop.message
    assert review(case()).outcome == "eligible"


def test_a_prompt_that_the_server_cut_is_not_trusted(server):
    server(lambda request: Reply(json.dumps(honest(request)), input_tokens=2050))
    decision = review(case(text=long_letter(17_000, "I am 34 years old.", "I earn $48k a year.")))
    assert "OLLAMA_CONTEXT_LENGTH" in decision.stop.message


def test_a_bad_key_that_is_sent_as_400_is_a_setup_error(server):
    server(Reply(status=400, body=b'[{"error": {"message": "API key not valid.", "status": "INVALID_ARGUMENT"}}]'))
    with pytest.raises(SetupError, match="did not accept the key"):
        review(case())


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("upstage:solar", "pip install langchain-upstage"),
        ("nobody:m", "anthropic"),
        ("huggingface:a/b", "BRAKES_MODEL"),
    ],
)
def test_a_provider_that_cannot_be_used_says_why(model, message):
    with pytest.raises(SetupError, match=message):
        review(case(), model=model)
