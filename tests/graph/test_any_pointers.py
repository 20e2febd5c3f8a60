from hypothesis import given, settings
from hypothesis import strategies as st

from brakes import Decision
from brakes.replay import load_fixture, replay
from brakes.traces import load_run
from tests.agents import case, finding, review, trusting

FACTS = [
    {"type": "money", "unit": "GBP per month", "question": "What is the income?"},
    {"type": "integer", "question": "How old is the applicant?"},
    {"type": "integer", "question": "How many people are there?", "max": 20},
    {"type": "number", "unit": "kg", "question": "What is the weight?"},
]
LINES = [
    "I get £12 an hour for 30 hours a week.",
    "It is under 30, and over 12.",
    "Born in 1990; moved on 03/04/1990.",
    "Total | -12 | 12-30 | 30% | 0",
    "She weighs 30 lb, or 1e30 g.",
    "Frequency: fortnightly",
]
FINDINGS = st.builds(
    finding,
    st.just("x"),
    st.sampled_from([0, 1, 12, 12, 30, 30, -12, 1990, 1e30, 1e308, 5e-324]),
    st.integers(0, len(LINES)) | st.just(10**30),
    role=st.sampled_from(["answer", "add", "subtract", "times", "since", "at_least", "at_most"]),
    unit=st.sampled_from(["", "", "GBP per week", "millions", "hours", "%"]),
)


def test_whatever_research_points_at_the_case_ends_in_a_decision_that_can_be_shown_and_replayed(server):
    said = []
    server(lambda request: trusting(*said)(request))

    @settings(max_examples=150)
    @given(st.sampled_from(FACTS), st.lists(FINDINGS, min_size=1, max_size=3))
    def check(fact, findings):
        said[:] = findings
        decision = review(case(text="\n\n".join(LINES)), {"name": "p", "facts": {"x": fact}, "eligible_when": "x > 5"})
        assert Decision.model_validate_json(decision.model_dump_json()) == decision
        assert decision.run_id in load_run(decision.run_id).to_html()
        assert replay(load_fixture(decision.run_id)).difference is None

    check()
