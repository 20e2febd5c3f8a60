import pytest
from hypothesis import given
from hypothesis import strategies as st

from brakes.models.embedded.research import plan_research
from brakes.models.embedded.statements import LONGEST, read_statements
from brakes.schemas.handoffs import Passage, Question, ResearchTask


def read(text):
    return read_statements([Passage(document="letter", text=text)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee earns $4,000.50 a\nmonth. She is 40.", ["Dr. Lee earns $4,000.50 a\nmonth.", "She is 40."]),
        ("I am 34 and my wife is 29.", ["I am 34", "my wife is 29."]),
        ("My wife and I earn $90,000.", ["My wife and I earn $90,000."]),
        ("If I pass and my pay rises, I will move.", ["If I pass and my pay rises, I will move."]),
        ("Can I borrow more? My rent is due on Friday.", ["My rent is due on Friday."]),
    ],
)
def test_prose_is_cut_into_clauses_that_stand_alone(text, expected):
    assert [each.text for each in read(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "Q: Married? A: No",
        "Question: Married?\r\nAnswer: No",
        "3. Married?\nNo",
        "Married: No",
        "| Married | No |",
        "Married\tNo",
    ],
)
def test_a_label_stays_with_its_value(text):
    [statement] = read(text)
    assert (statement.label.rstrip("?"), statement.value) == ("Married", "No")


PIECES = [*" \n\t.,:;?|(*\\é1", "Q: ", "A: ", "Yes", "I ", "my wife ", "Ann ", "earns ", "is ", "$40,000", "no ", "Age"]
QUESTIONS = (
    Question(fact="age", type="integer", question="How old is the applicant?"),
    Question(fact="pay", type="money", question="What is the annual income?"),
    Question(fact="adult", type="boolean", question="Are you over 21?"),
    Question(fact="wed", type="boolean", question="Do you have a wife?"),
    Question(fact="band", type="choice", question="Age?", choices=("1", "(*", "A+")),
    Question(fact="_", type="text", question="?"),
)


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from([1, 30]))
def test_any_text_gives_short_verbatim_statements_and_a_bounded_plan(piece, times):
    text = piece * times
    assert all(each.text in text and len(each.text) <= 2 * LONGEST for each in read(text))
    task = ResearchTask(questions=QUESTIONS, passages=(Passage(document="letter", text=text),), as_of="2027-01-15")
    assert len(plan_research(task).prompts) <= 8 * len(QUESTIONS)
