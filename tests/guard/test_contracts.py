import json

import pytest

from brakes.guard import Contract, ContractViolation, Reply, Strict, parse_reply, response_format


class Part(Strict):
    title: str = ""


class Note(Contract):
    text: str
    score: float
    parts: tuple[Part, ...] = ()


TEXT = "see ```json\n{}\n``` and <think>this</think>"
GOOD = json.dumps({"text": TEXT, "score": 1})


@pytest.mark.parametrize(
    "wrapped",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"\n```\r\n{GOOD}\r\n```\n",
        f'<think>{{"text": "decoy", "score": 0}}</think>\n{GOOD}',
        f"<think>hm</think>```JSON\n{GOOD}```",
    ],
)
def test_wrapping_is_removed_and_the_strings_inside_are_untouched(wrapped):
    assert parse_reply(Note, Reply(wrapped), agent="writer") == Note(text=TEXT, score=1.0, version=1)


@pytest.mark.parametrize(
    ("reply", "kind", "field"),
    [
        (Reply(GOOD[:-9], "length"), "truncated", None),
        (Reply("", "length"), "truncated", None),
        (Reply("", refusal="No."), "refused", None),
        (Reply("", "content_filter"), "refused", None),
        (Reply(" \n"), "empty", None),
        (Reply("<think>only this</think>"), "empty", None),
        (Reply(GOOD[:-1]), "not_json", None),
        (Reply(GOOD[:-1] + ",}"), "not_json", None),
        (Reply(f"<think>{GOOD}"), "not_json", None),
        (Reply(GOOD + GOOD), "not_json", None),
        (Reply("[" * 100_000), "not_json", None),
        (Reply("[]"), "schema_drift", None),
        (Reply('{"text": "", "score": "0.9"}'), "schema_drift", "score"),
        (Reply('{"text": "", "score": NaN}'), "schema_drift", "score"),
        (Reply('{"text": "", "score": 1, "score": 0}'), "schema_drift", None),
        (Reply('{"text": "", "score": 1, "parts": [{"name": ""}]}'), "schema_drift", "parts.0.name"),
        (Reply('{"text": "", "score": 1, "Maya earns $52,000": 1}'), "schema_drift", "?"),
        (Reply('{"score": 1}'), "schema_drift", "text"),
        (Reply('{"version": 2, "body": ""}'), "version_mismatch", "version"),
    ],
)
def test_a_violation_names_agent_field_and_kind(reply, kind, field):
    with pytest.raises(ContractViolation, match=r"^writer broke its contract") as raised:
        parse_reply(Note, reply, agent="writer")
    assert (raised.value.agent, raised.value.kind, raised.value.field) == ("writer", kind, field)


def test_the_schema_for_the_model_is_strict_and_leaves_the_version_to_code():
    schema = response_format(Note)["json_schema"]["schema"]
    assert schema["required"] == list(schema["properties"]) == ["text", "score", "parts"]
    assert schema["$defs"]["Part"] == {
        "type": "object",
        "additionalProperties": False,
        "properties": {"title": {"type": "string"}},
        "required": ["title"],
    }
