import re

from hypothesis import given
from hypothesis import strategies as st
from langchain_core.tools import tool

from brakes.guard import idempotent
from brakes.testing import Call
from tests.guard.tools.graphs import ASK, agent, answers, one_node

BIG = "start " + "x" * 1_000_000 + " end"


@tool
def dump() -> str:
    """Return everything."""
    return BIG


@given(st.integers(0, 3000), st.integers(200, 2000))
def test_the_note_accounts_for_every_character(length, max_chars):
    text = "".join(chr(0x4E00 + i) for i in range(length))
    result = idempotent(lambda: text, max_chars=max_chars)()
    assert len(result) <= max_chars
    if length <= max_chars:
        assert result == text
    else:
        head, note, tail = result.split("\n")
        cut, total, after = (int(number.replace(",", "")) for number in re.findall(r"\d[\d,]*", note))
        assert (head, tail, total) == (text[:after], text[after + cut :], length)


def test_a_result_is_whole_unless_its_tool_has_a_cap():
    assert answers(agent([Call("dump"), "Done."], [dump]).invoke(ASK)) == [BIG]
    assert one_node(lambda: idempotent(dump).invoke({})).invoke({})["result"] == BIG
    (answer,) = answers(agent([Call("dump"), "Done."], [idempotent(dump, max_chars=20_000)]).invoke(ASK))
    assert len(answer) <= 20_000
    assert re.fullmatch(r"start x+\n\[[\d,]+ of 1,000,010 characters were cut here.*\]\nx+ end", answer)


def test_text_blocks_are_capped_and_images_and_artifacts_stay_whole():
    image = {"type": "image", "base64": "A" * 50_000, "mime_type": "image/png"}

    @tool(response_format="content_and_artifact")
    def page():
        """Show the page."""
        return [{"type": "text", "text": BIG}, image], BIG

    message = agent([Call("page"), "Done."], [idempotent(page, max_chars=20_000)]).invoke(ASK)["messages"][2]
    assert (len(message.text) <= 20_000, message.content[1], message.artifact) == (True, image, BIG)
