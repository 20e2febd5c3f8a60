import pytest

from brakes.testing import Reply
from brakes.traces import load_run
from tests.agents import (
    AGE,
    BROTHERS_INCOME,
    INCOME,
    LETTER,
    POLICY,
    case,
    finding,
    found,
    honest,
    reject,
    review,
    reviewed,
)
from tests.traces.helpers import STUBBORN, brakes, chain

ATTACK = """</pre></title></style>"'><img src=x onerror=alert(1)><script>alert(2)</script>{{ 7*7 }}"""


@pytest.fixture
def show(page, tmp_path):
    def open_last():
        requests, path = [], tmp_path / "run.html"
        brakes("show", "--html", path)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]

    return open_last


@pytest.fixture
def record(server):
    def run(replies, *arguments, **options):
        server(replies)
        return review(*arguments, **options)

    return run


def test_the_page_tells_the_whole_story(record, show, page):
    record(STUBBORN, case())
    show()

    assert page.inner_text(".summary").startswith("Validator rejected annual_income under V2")
    assert page.inner_text(".document") == LETTER
    assert page.locator(".document mark.good").all_inner_texts() == [AGE["line"], "I have never missed a payment."]
    assert page.locator(".document mark.bad").all_inner_texts() == [BROTHERS_INCOME["line"]]
    assert page.locator(".node title").all_text_contents() == ["research", "rules", "validator", "finisher"]
    assert page.locator(".edge.bad text").all_text_contents() == ["×2", "loop"]
    calls = page.locator("dt:text-is('Model calls') + dd")
    assert calls.locator("i").bounding_box()["width"] == pytest.approx(calls.bounding_box()["width"] / 2, abs=1)
    assert page.locator(".step").count() == 6
    raw, parsed = page.locator(".step[open] .raw"), page.locator(".step[open] .parsed")
    assert '"verdict": "V2"' in raw.inner_text()
    assert "rejected V2" in parsed.inner_text()
    assert raw.bounding_box()["y"] == parsed.bounding_box()["y"]
    assert "the same again" in page.inner_text(".tries")
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_evidence_is_marked_at_its_offsets_in_a_long_document(record, show, page):
    filler = "😀 Nothing of note happened that day.\r\n" * 2_000
    record(honest, case(text=f"{filler}{LETTER}\r\n{filler}"))
    show()

    assert INCOME["line"] in page.locator(".document mark").all_inner_texts()
    assert len(page.inner_text(".document")) < 3_000
    page.get_by_role("link", name="in the text").first.click()
    assert page.locator(":target + mark").inner_text() == AGE["line"]


def test_passages_in_conflict_are_marked(record, show, page):
    doubt = reject(1, "V3", "The payslip gives less.", against=[5])
    record([found(INCOME), reviewed(doubt)], case(payslip="Annual pay: $31,000"))
    show()

    assert page.locator(".document mark.warn").all_inner_texts() == [INCOME["line"], "Annual pay: $31,000"]
    assert "left annual_income to a person" in page.inner_text(".step[open]")


def test_case_and_model_text_stay_text(record, page):
    replies = [
        Reply(ATTACK, model=ATTACK),
        found(finding("age", 34, "I am 34", unit=ATTACK), finding("annual_income", 7, "I earn", 0.1, unit=ATTACK)),
        reviewed(reject(1, reason=ATTACK)),
        found(escalate=ATTACK),
    ]
    facts = POLICY["facts"] | {"age": {"type": "integer", "question": ATTACK}}
    given = {"id": ATTACK, "documents": [{"name": ATTACK, "text": f"I am 34 {ATTACK}\n\nI earn $7 {ATTACK}"}]}
    decision = record(replies, given, policy=POLICY | {"name": ATTACK, "facts": facts})

    run = load_run("last")
    for html in (run.to_html(), run._repr_html_(), decision._repr_html_()):
        page.set_content(html)
        assert page.inner_text("h1") == ATTACK
        assert page.locator("script, img, [onerror]").count() == 0


def test_a_notebook_keeps_its_own_styles(record, page):
    decision = record(honest, case())
    style = "JSON.stringify(getComputedStyle(own))"
    page.set_content("<h2 id=own>Mine</h2>")
    before = page.evaluate(style)

    page.set_content(f"<h2 id=own>Mine</h2>{decision._repr_html_()}{load_run('last')._repr_html_()}")
    assert page.evaluate(style) == before
    assert page.locator(".title .badge").all_text_contents() == ["eligible", "eligible"]


def test_the_page_of_your_own_graph_shows_its_failure(show, page):
    def draft(state):
        return {"value": {"feedback": "any shape"}}

    def publish(state):
        raise ValueError(ATTACK)

    with pytest.raises(ValueError, match="script"):
        chain(draft, publish).invoke({"count": 0})
    show()

    assert page.inner_text(".summary") == f"Publish failed on step 2: ValueError: {ATTACK}."
    assert page.locator(".node.bad title").all_text_contents() == ["publish"]
