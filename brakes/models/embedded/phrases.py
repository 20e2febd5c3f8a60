"""Read a choice, or a piece of text such as an employer's name."""

import re
from collections.abc import Iterator

from brakes.models.embedded import prompts
from brakes.models.embedded.prompts import Answer
from brakes.models.embedded.readings import Reading, Result, confidence
from brakes.models.embedded.scope import objection
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.topics import NEGATION, is_named_by, words_in
from brakes.schemas.handoffs import Question
from brakes.schemas.values import is_missing

SURE_OF_CHOICE = 0.6
SURE_OF_TEXT = 0.5
ANSWERED = 0.15


def read_choice(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    against = objection(question, statement, as_of)
    choices = {_folded(choice): choice for choice in question.choices}
    if is_named_by(question, statement.label) and _folded(statement.value) in choices:
        yield Reading(statement, against, choices[_folded(statement.value)])
        return

    def interpret(answer: Answer) -> Result | None:
        choice = choices.get(_folded(answer.text))
        if choice is None or answer.probability < SURE_OF_CHOICE or _is_denied(choice, statement.text):
            return None
        return choice, confidence(answer.probability, SURE_OF_CHOICE)

    prompt, check = prompts.choose(question, statement.plain), prompts.is_answered(question, statement.plain)
    yield Reading(statement, against, None, prompt, interpret, check, lambda answer, _: answer.yes >= ANSWERED)


def read_text(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    against = objection(question, statement, as_of)
    if is_named_by(question, statement.label):
        if not is_missing(statement.value):
            yield Reading(statement, against, statement.value.rstrip("."))
        return

    def interpret(answer: Answer) -> Result | None:
        found = re.search(rf"(?<!\w){re.escape(answer.text.rstrip('.'))}(?!\w)", statement.plain, re.IGNORECASE)
        if not found or not words_in(found[0]) or answer.probability < SURE_OF_TEXT:
            return None
        return (
            None if _is_denied(found[0], statement.text) else (found[0], confidence(answer.probability, SURE_OF_TEXT))
        )

    prompt, check = prompts.extract(question, statement.plain), prompts.is_answered(question, statement.plain)
    yield Reading(statement, against, None, prompt, interpret, check, lambda answer, _: answer.yes >= ANSWERED)


def _folded(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|\+", text.casefold()))


def _is_denied(phrase: str, text: str) -> bool:
    """ "I am not married" rules one choice out, and picks none."""
    denial = NEGATION.search(text)
    if not denial or NEGATION.search(phrase):
        return False
    denied = re.split(r"[,;]|\b(?:and|but)\b", text[denial.start() :])[0]
    return _folded(phrase) in _folded(denied) or _folded(phrase) not in _folded(text)
