import pytest
from hypothesis import given
from hypothesis import strategies as st

from brakes import Document
from brakes.rules.lines import number_lines
from brakes.rules.portions import closest, in_portions, size_of
from brakes.rules.quotes import find_words
from brakes.schemas.fact import Fact


@pytest.mark.parametrize(
    ("text", "words", "expected"),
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
def test_copied_words_are_found_as_whole_words_in_the_documents_own_characters(text, words, expected):
    span = find_words(text, words)
    assert (span and text[slice(*span)]) == expected


def test_each_question_gets_its_line_however_many_match_another():
    text = "The applicant's pet is a topic of the pet club. " * 400 + "I earn $52,000. " + "Nothing more. " * 400
    facts = {
        "pet": Fact(type="text", question="What pet does the applicant have?"),
        "income": Fact(type="money", question="What is the applicant's income?"),
    }
    assert "I earn $52,000." in [
        each.text for each in closest(number_lines([Document(name="d", text=text)]), facts, 3000)
    ]


TEXTS = st.lists(st.text("ab1 .|:?\n", max_size=600), max_size=4)


def lines_of(texts):
    return number_lines([Document(name=str(number), text=text * 5) for number, text in enumerate(texts)])


@given(TEXTS)
def test_every_letter_and_digit_is_in_exactly_one_line_which_quotes_its_document(texts):
    lines = lines_of(texts)
    quotes = [line.quote() for line in lines]
    assert [line.number for line in lines] == list(range(1, len(lines) + 1))
    assert all((texts[int(each.document)] * 5)[each.start : each.end] == each.quote for each in quotes)
    quoted, whole = "".join(each.quote for each in quotes), "".join(text * 5 for text in texts)
    assert list(filter(str.isalnum, quoted)) == list(filter(str.isalnum, whole))


@given(TEXTS, st.integers(700, 4000))
def test_portions_keep_to_the_limit_and_leave_out_only_repeats(texts, limit):
    lines = lines_of(texts)
    portions = in_portions(lines, limit)
    assert all(size_of(each) <= limit for each in portions)
    assert {line.text for each in portions for line in each} == {line.text for line in lines}
    assert size_of(closest(lines, {"ab": Fact(type="text", question="ab ba?")}, limit)) <= limit
