"""The schemas keep to what OpenAI, Groq, Gemini, Ollama, vLLM and llama.cpp all document as supported."""

import re

import pytest

from tests.agents import case, finding, review, task_of, trusting

# Gemini refuses `const`, Groq a union of integer and number, and llama.cpp skips bounds on a number.
KEYWORDS = {"type", "properties", "required", "additionalProperties", "items", "enum", "$ref"}
FACTS = {kind: {"type": kind, "question": "?"} for kind in ("boolean", "integer", "number", "money", "date", "text")}
FACTS |= {"one": {"type": "choice", "choices": ["a"], "question": "?"}}
FACTS |= {"two": {"type": "choice", "choices": ["a", "b"], "question": "?"}}
FACTS |= dict.fromkeys(("title", "default", "model_config", "copy"), FACTS["boolean"])
FACTS |= {"pets": {"type": "list", "question": "?", "of": {name: FACTS[name] for name in ("money", "two", "copy")}}}
RULE = 'len(pets) + integer + number + money > 0 and date < as_of and text == "a" and one == "a" and two == "a"'
POLICY = {
    "name": "p",
    "facts": FACTS,
    "eligible_when": f"boolean and title and default and model_config and copy and {RULE}",
}


@pytest.fixture
def requests(server):
    billing = server(trusting(finding("copy", True, 1)))
    assert [each.fact for each in review(case(), POLICY).evidence] == ["copy"]
    return billing.requests


def parts(schema):
    yield schema
    for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from parts(inner)


def test_both_schemas_use_only_the_common_keywords(requests):
    for request in requests:
        given = request.body["response_format"]["json_schema"]
        root = dict(given["schema"])
        named = root.pop("$defs")
        assert (given["strict"], root["type"]) == (True, "object")
        assert re.fullmatch(r"\w{1,64}", given["name"])
        inside_named = [part for each in named.values() for part in parts(each)]
        assert not any("$ref" in part for part in inside_named)  # Older llama.cpp does not follow these.
        for part in (*parts(root), *inside_named):
            assert part.keys() <= KEYWORDS
            if "$ref" in part:
                assert (len(part), part["$ref"].removeprefix("#/$defs/") in named) == (1, True)
                continue
            assert part["type"] in ("object", "array", "string", "integer", "number", "boolean")
            assert all(type(each) is str for each in part.get("enum", ()))
            if part["type"] == "object":
                assert (part["required"], part["additionalProperties"]) == (list(part["properties"]), False)


def test_research_has_a_slot_for_each_question_and_escalate_comes_last_as_a_fixed_word(requests):
    research, validator = (each.body["response_format"]["json_schema"]["schema"]["properties"] for each in requests)
    assert list(research["facts"]["properties"]) == [each["fact"] for each in task_of(requests[0])["questions"]]
    for properties in (research, validator):
        assert properties.popitem() == ("escalate", {"type": "string", "enum": ["no", "forged", "illegible"]})
