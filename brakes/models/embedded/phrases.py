"""Read a choice, or a piece of text such as an employer's name."""

import re
from collections.abc import Iterator

from brakes.models.embedded import prompts
from brakes.models.embedded.prompts import Answer
from brakes.models.embedded.readings import Reading, Result, confidence
from brakes.models.embedded.scope import objection
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.ties import is_claim_tied
from brakes.models.embedded.topics import NEGATION, denied_in, is_named_by, relevance, words_in
from brakes.schemas.handoffs import JsonValue, Question
from brakes.schemas.values import is_missing

SURE_OF_CHOICE = 0.7
SURE_OF_TEXT = 0.5
SURE_OF_TEXT_OFF_TOPIC = 0.9
SURE_OF_WRITTEN = 0.9  # of a choice that the statement names
ANSWERED = 0.05


def read_choice(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    choices = {_folded(choice): choice for choice in question.choices}
    if is_named_by(question, statement.label) and _folded(statement.value) in choices:
        yield Reading(statement, objection(question, statement, as_of), choices[_folded(statement.value)])
        return
    if not relevance(question, statement.words):
        return
    against, text = objection(question, statement, as_of), statement.voiced
    check, tied = prompts.is_answered(question, text), is_claim_tied(question, statement)
    # The longest first, so that "self-employed" is not also "employed".
    written = re.findall(
        rf"\b(?:{'|'.join(map(re.escape, sorted(choices, key=len, reverse=True)))})\b", _folded(statement.value or text)
    )

    def approve(answer: Answer) -> Result | None:
        return (True, confidence(answer.yes, SURE_OF_WRITTEN)) if answer.yes >= SURE_OF_WRITTEN else None

    def pick(answer: Answer) -> Result | None:
        choice = choices.get(_folded(answer.text))
        if choice is None or answer.probability < SURE_OF_CHOICE or _is_denied(choice, text):
            return None
        return choice, confidence(answer.probability, SURE_OF_CHOICE)

    for choice in dict.fromkeys(choices[each] for each in written if each and not _is_denied(each, text)):
        prompt = prompts.is_correct(question, text, _folded(choice))
        yield Reading(statement, against, choice, prompt, approve, check, _is_answered, tied)
    if not written:
        yield Reading(statement, against, None, prompts.choose(question, text), pick, check, _is_answered, tied)


def read_text(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    against = objection(question, statement, as_of)
    if is_named_by(question, statement.label):
        if not is_missing(statement.value):
            yield Reading(statement, against, statement.value.rstrip("."))
        return
    sure = SURE_OF_TEXT if relevance(question, statement.words) else SURE_OF_TEXT_OFF_TOPIC

    def interpret(answer: Answer) -> Result | None:
        found = re.search(rf"(?<!\w){re.escape(answer.text.rstrip('.'))}(?!\w)", statement.plain, re.IGNORECASE)
        if not found or not words_in(found[0]) or answer.probability < sure:
            return None
        return None if _is_denied(found[0], statement.text) else (found[0], confidence(answer.probability, sure))

    prompt, check = prompts.extract(question, statement.voiced), prompts.is_answered(question, statement.voiced)
    yield Reading(statement, against, None, prompt, interpret, check, _is_answered)


def _is_answered(answer: Answer, _: JsonValue) -> bool:
    return answer.yes >= ANSWERED


def _folded(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|\+", text.casefold()))


def _is_denied(phrase: str, text: str) -> bool:
    """ "I am not married" rules one choice out, and picks none."""
    words = frozenset(words_in(phrase))
    if NEGATION.search(phrase) or not (denied := denied_in(text)):
        return False
    return bool(words & denied) or not words <= frozenset(words_in(text))
