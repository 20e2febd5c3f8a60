"""Read the answer to a yes-or-no question."""

import re
from collections.abc import Iterator

from brakes.models.embedded import prompts
from brakes.models.embedded.comparisons import COMPARES, comparison_in
from brakes.models.embedded.grammar import as_statement
from brakes.models.embedded.prompts import Answer
from brakes.models.embedded.readings import Reading, Result, confidence
from brakes.models.embedded.scope import objection
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.ties import is_claim_tied, is_explained
from brakes.models.embedded.topics import NEGATION, denied_in, is_named_by, key_words, relevance, topics_of
from brakes.schemas.handoffs import JsonValue, Question

RELEVANT = 0.4  # the share of a question that a statement must touch on to be read
# How sure the model must be: of a statement with none of the question's words, and of one with them all.
SURE_OF_YES = (0.99, 0.7)
SURE_OF_NO = (1.0, 0.7)
SURE_OF_NO_UNSAID = (1.0, 0.92)
NEVER = (2.0, 2.0)
SURE_OF_REWORDING = 0.9
AGREES = 0.5
HINTS = 0.3
REWORDED = 0.7  # how much of a question another question must share to be a rewording of it

_ANSWER = re.compile(
    r"(?:(?P<yes>yes|y|true|yeah|yep|correct)|no|n|false|nope|none|never|0)(?:\s*\Z|\s?[,.;!(]|\s[-–—i]\s?)",
    re.IGNORECASE,
)
_UNANSWERED = re.compile(r"\byes\W+no\b|\bn/a\b|\bunknown\b", re.IGNORECASE)
_EXCEPTION = re.compile(
    r"\b(?:apart from|aside from|except|other than|besides|until|on purpose)\b"
    r"|(?:not|n['’]t)\b.*\b(?:since|lately|recently|this (?:week|month|year))\b",
    re.IGNORECASE,
)
_EVER = re.compile(r"(?:has|have|did)\b", re.IGNORECASE)
_PUNCTUAL = key_words("on time")
_PLACE = re.compile(r"\bnever\b[^,;]* in (?:the )?([A-Z]\w+)")
_PROPER_NOUN = re.compile(r"[a-z] [A-Z]\w")
_TICKED = re.compile(r"(?:\[x\]|\(x\)|[☒☑✓])\s?(yes|no)\b", re.IGNORECASE)


def read_boolean(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    answer, share = _answer_given(statement.value), relevance(question, statement.words)
    if answer is not None:
        if is_named_by(question, statement.label):
            yield Reading(statement, objection(question, statement, as_of), answer)
        elif share >= REWORDED and _numbers(question.question) == _numbers(statement.label):
            yield _from_other_question(question, statement, objection(question, statement, as_of), answer)
    elif share and is_named_by(question, statement.lacked):
        yield Reading(statement, objection(question, statement, as_of), False)
    elif COMPARES.search(question.question) and not _numbers(question.question) <= _numbers(
        statement.value or statement.text
    ):
        if comparison := comparison_in(question.question):
            yield from comparison.read(statement, as_of)
    elif share and not statement.label.endswith("?") and not _UNANSWERED.search(statement.value):
        against = objection(question, statement, as_of)
        if share >= RELEVANT:
            yield _from_prose(question, statement, against, share)
        if _hints_at_event(question, statement):
            yield _from_hint(question, statement, against)


def _hints_at_event(question: Question, statement: Statement) -> bool:
    """Whether it speaks, with no denial, of the kind of event that the question asks has ever happened."""
    shared = topics_of(key_words(question.question)) & topics_of(statement.words - _PUNCTUAL)
    return bool(shared and _EVER.match(question.question) and not NEGATION.search(statement.text))


def _from_hint(question: Question, statement: Statement, against: str | None) -> Reading:
    """ "The account is in arrears" does not prove a missed payment, but it does call a "never" into question."""

    def interpret(answer: Answer) -> Result | None:
        return (True, confidence(answer.yes, HINTS)) if answer.yes >= HINTS else None

    return Reading(statement, against, True, prompts.yes_or_no(question, statement.voiced), interpret, tied=False)


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+", text.replace(",", "")))


def _answer_given(value: str) -> bool | None:
    if len(ticked := _TICKED.findall(value)) == 1:
        value = ticked[0]
    return bool(given["yes"]) if (given := _ANSWER.match(value)) else None


def _from_prose(question: Question, statement: Statement, against: str | None, share: float) -> Reading:
    bars = {True: SURE_OF_YES, False: _bar_for_no(question, statement, share)}
    asked = topics_of(key_words(question.question))
    if asked and not asked & topics_of(statement.words):
        bars[True] = NEVER  # to work full time is not to be enrolled full time
    denied = not NEGATION.search(question.question) and relevance(question, denied_in(statement.text)) > 0

    def interpret(answer: Answer) -> Result | None:
        value, probability = answer.yes > answer.no, max(answer.yes, answer.no)
        highest, lowest = bars[value]
        bar = highest - (highest - lowest) * share
        # It can overlook a "no", and find that "No missed payments" means a missed payment.
        return (value, confidence(probability, bar)) if probability >= bar and not (value and denied) else None

    def confirms(answer: Answer, value: JsonValue) -> bool:
        return (answer.yes if value else answer.no) >= AGREES

    prompt = prompts.entails(statement.voiced, as_statement(question.question))
    check = prompts.yes_or_no(question, statement.voiced)
    return Reading(statement, against, None, prompt, interpret, check, confirms, is_claim_tied(question, statement))


def _bar_for_no(question: Question, statement: Statement, share: float) -> tuple[float, float]:
    """The model takes silence for a no. To live in Spain is not to live in Peru, but a van's owner may own a home."""
    if NEGATION.search(statement.text):
        narrowed = any(place not in question.question for place in _PLACE.findall(statement.text))
        return NEVER if narrowed or _EXCEPTION.search(statement.text) else SURE_OF_NO
    names_another = all(_PROPER_NOUN.search(text) for text in (question.question, statement.text))
    opposite = share >= REWORDED and is_explained(question, statement, statement.voiced)
    return SURE_OF_NO_UNSAID if opposite or names_another else NEVER


def _from_other_question(question: Question, statement: Statement, against: str | None, answer: bool) -> Reading:
    """A yes carries over to whatever follows from it, and a no to whatever it follows from."""
    given, asked = as_statement(statement.label), as_statement(question.question)
    premise, hypothesis = (given, asked) if answer else (asked, given)

    def interpret(entailed: Answer) -> Result | None:
        return (answer, confidence(entailed.yes, SURE_OF_REWORDING)) if entailed.yes >= SURE_OF_REWORDING else None

    check = prompts.follows(premise, hypothesis)
    return Reading(
        statement, against, answer, prompts.entails(premise, hypothesis), interpret, check, lambda a, _: a.yes >= AGREES
    )
