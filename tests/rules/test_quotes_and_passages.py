import pytest
from hypothesis import given
from hypothesis import strategies as st

from brakes import Document
from brakes.rules.passages import select_passages
from brakes.rules.quotes import find_quote
from brakes.schemas.handoffs import Question


@pytest.mark.parametrize(
    ("text", "quote", "expected"),
    [
        ("So: I’m a nurse –\r\n  full time.", "i'm a nurse - full time", "I’m a nurse –\r\n  full time"),
        ("I am unemployed.", "employed", None),
        ("Unemployed once, employed now.", "employed", "employed"),
        ("I earn 148000.", "48000", None),
        ("我今年三十四岁。", "三十四岁", "三十四岁"),
        ("I have a car. I have no debt.", "I have ... debt", None),
        ("Yes.", ".", None),
        ("a+b (c)", "a+b (c)", "a+b (c)"),
    ],
)
def test_a_quote_is_whole_words_of_the_document_in_its_own_characters(text, quote, expected):
    match = next(find_quote(Document(name="d", text=text), quote), None)
    assert (match and text[match.start : match.end]) == (match and match.quote) == expected


def ask(fact, question):
    return Question(fact=fact, type="text", question=question)


def test_each_question_gets_its_passage_however_many_match_another():
    text = "The applicant's pet is a topic of the pet club. " * 4000 + "I earn $52,000. " + "Nothing more. " * 4000
    questions = [ask("pet", "What pet does the applicant have?"), ask("income", "What is the applicant's income?")]
    passages = select_passages([Document(name="d", text=text)], questions, 3000)
    assert any("I earn $52,000." in each.text for each in passages)


@given(st.lists(st.text("ab .\n", max_size=3000), max_size=4), st.integers(600, 4000))
def test_passages_are_slices_of_their_documents_within_the_limit(texts, limit):
    documents = [Document(name=str(number), text=text * 30) for number, text in enumerate(texts)]
    passages = select_passages(documents, [ask("ab", "ab ba?")], limit)
    assert sum(len(each.text) for each in passages) <= limit
    assert all(each.text in documents[int(each.document)].text for each in passages)
