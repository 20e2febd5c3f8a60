"""Read the answer to a yes-or-no question."""

import re
from collections.abc import Iterator

from brakes.models.embedded import prompts
from brakes.models.embedded.grammar import as_statement
from brakes.models.embedded.prompts import Answer
from brakes.models.embedded.readings import Reading, Result, confidence
from brakes.models.embedded.scope import objection
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.topics import NEGATION, is_named_by, relevance
from brakes.schemas.handoffs import JsonValue, Question

SURE_OF_YES = 0.8
SURE_OF_NO = 0.9
SURE_OF_NO_UNSAID = 0.97  # the model takes silence for a no, so a no needs more where nothing is denied
AGREES = 0.5
REWORDED = 0.7  # how much of a question another question must share to be a rewording of it

_ANSWER = re.compile(
    r"(?:(?P<yes>yes|y|true|yeah|yep|correct)|no|n|false|nope|none|never|0)(?:\s*\Z|\s?[,.;!(]|\s[-–—i]\s?)",
    re.IGNORECASE,
)
_TICKED = re.compile(r"(?:\[x\]|\(x\)|[☒☑✓])\s?(yes|no)\b", re.IGNORECASE)


def read_boolean(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    against = objection(question, statement, as_of)
    answer = _answer_given(statement.value)
    if answer is None:
        if not statement.label.endswith("?") and not re.search(
            r"(?i)\byes\W+no\b|\bn/a\b|\bunknown\b", statement.value
        ):
            yield _from_prose(question, statement, against)
    elif is_named_by(question, statement.label):
        yield Reading(statement, against, answer)
    elif relevance(question, statement.words) >= REWORDED:
        yield _from_other_question(question, statement, against, answer)


def _answer_given(value: str) -> bool | None:
    if len(ticked := _TICKED.findall(value)) == 1:
        value = ticked[0]
    return bool(given["yes"]) if (given := _ANSWER.match(value)) else None


def _from_prose(question: Question, statement: Statement, against: str | None) -> Reading:
    sure_of_no = SURE_OF_NO if NEGATION.search(statement.text) else SURE_OF_NO_UNSAID

    def interpret(answer: Answer) -> Result | None:
        if answer.yes >= SURE_OF_YES:
            return True, confidence(answer.yes, SURE_OF_YES)
        return (False, confidence(answer.no, sure_of_no)) if answer.no >= sure_of_no else None

    def confirms(answer: Answer, value: JsonValue) -> bool:
        return (answer.yes if value else answer.no) >= AGREES

    prompt = prompts.holds(question, statement.plain, first_person=statement.cast.first_person)
    return Reading(statement, against, None, prompt, interpret, prompts.yes_or_no(question, statement.plain), confirms)


def _from_other_question(question: Question, statement: Statement, against: str | None, answer: bool) -> Reading:
    """A yes carries over to whatever follows from it, and a no to whatever it follows from."""
    given, asked = as_statement(statement.label), as_statement(question.question)
    premise, hypothesis = (given, asked) if answer else (asked, given)

    def interpret(entailed: Answer) -> Result | None:
        return (answer, confidence(entailed.yes, SURE_OF_NO)) if entailed.yes >= SURE_OF_NO else None

    check = prompts.follows(premise, hypothesis)
    return Reading(
        statement, against, answer, prompts.entails(premise, hypothesis), interpret, check, lambda a, _: a.yes >= AGREES
    )
