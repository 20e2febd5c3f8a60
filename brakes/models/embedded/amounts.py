"""Read a number or a date. Code finds the candidates, and the model says which of them answers the question."""

import re
from collections.abc import Iterator

from brakes.models.embedded import prompts
from brakes.models.embedded.people import mentions_other
from brakes.models.embedded.prompts import Answer
from brakes.models.embedded.readings import Reading, Result, confidence
from brakes.models.embedded.scope import objection, parts_up_to
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.topics import is_named_by, relevance, topics_asked, topics_of, words_in
from brakes.rules.evidence import json_value
from brakes.rules.quantities import Stated, find_stated, values_in
from brakes.rules.units import PERIOD, YEAR, measure_asked
from brakes.schemas.handoffs import Question

SURE = 0.15
SURE_OFF_TOPIC = 0.8  # where the statement has none of the question's words, nor any related to them
ON_TOPIC = 0.25
ANSWERED = 0.05
ANSWERED_OFF_TOPIC = 0.3

_MONEY_TOPICS = frozenset({"income", "loan", "savings", "debt", "rent", "price", "extra"})
_BOUND_BEFORE = re.compile(
    r"(?:\b(?:than|over|under|above|below|between|least|most|up to|exceed\w*|by|nearly|almost|extra|another|additional|"
    r"(?:raise|rise|increase|cut) of)|(?:\bnot|n['’]t|\bnever|\bno longer)(?:\s\w+)?|[<>≤≥]"
    r"|\bbetween \S+ and|\d[k]?\s?(?:[-–]|or))\s?\Z",
    re.IGNORECASE,
)
_BOUND_AFTER = re.compile(
    r"\s?(?:or (?:more|less|older|over|under)|and (?:over|under|above)|more\b|less\b|raise|short|ago\b"
    r"|(?:[-–]|or|to)\s?[$£€]?\d)",
    re.IGNORECASE,
)
_PART_OF_PAY = re.compile(
    r"\b(?:ytd|to date|so far|net|tax(?:es)? (?:paid|withheld)|income tax|deductions?)\b", re.IGNORECASE
)
_OWNER = re.compile(
    r"\b(?:my|our|the|his|her) ((?:\w+ ){1,2})(?:is|are|has|earns|makes|brings|turned) (?:(?!and |but |I )\w+ ){0,4}\Z",
    re.IGNORECASE,
)
# The number stands as <>, or as <years> if it has that unit.
_AGE = re.compile(
    r"\b(?:aged?|old)\b[^<]{0,25}<|(?:\b(?:am|is|are|turned|being)|['’][ms]|\bim|\Aat)\s(?:(?:now|just|only|currently|still)\s)?"
    r"(?:<>(?!\s(?:[a-z]+s|feet|foot)\b)|(?:an?\s)?<years>[-\s]*(?:old|of age)|<years>\W*\Z)"
    r"|\bas an? <years>|[,(]\s?(?:an? )?<(?:years)?>(?:[-\s]old|[,)])|\A<years>[-\s]old",
    re.IGNORECASE,
)
_NOTHING = re.compile(r"\b(?:other|more|longer|much|enough|proof|changed?)\b", re.IGNORECASE)


def read_amount(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    text = statement.text
    begins = text.rindex(statement.value) if statement.label else 0
    found = find_stated(question.fact, question, text, begins, len(text))
    places = {each.start: each for each in reversed(found) if not each.implied}
    candidates = list(reversed(places.values())) or [each for each in found if _is_meant(question, statement, each)][:1]
    for stated in candidates:
        if _is_bound(text, stated) or _lacks_period(question, statement, stated):
            continue
        against = objection(question, statement, as_of, (stated.start, stated.end))
        if len(candidates) == 1 and statement.label and is_named_by(question, statement.label):
            yield Reading(statement, against, json_value(stated.value))
        elif not _belongs_elsewhere(question, statement, stated):
            yield _from_prose(question, statement, stated, candidates, against)


def _from_prose(
    question: Question, statement: Statement, stated: Stated, candidates: list[Stated], against: str | None
) -> Reading:
    text = statement.text
    # Without its rivals, so that each gets a hearing: two wages in one sentence are both reported.
    for other in reversed(candidates):
        if other.value != stated.value:
            text = f"{text[: other.start]}something{text[other.end :]}"
        elif _is_age(question) and not other.measure.unit:
            text = f"{text[: other.start]}{other.value} years old{text[other.end :]}"
    text = statement.cast.voiced(" ".join(text.split()))
    asked = question
    if stated.measure.period != measure_asked(question.fact, question.question, question.unit).period:
        # The model finds no annual income in a monthly wage, and code has done the sum.
        asked = question.model_copy(update={"question": re.sub(rf"(?i) {PERIOD}", "", question.question)})
    on_topic = _is_age(question) or relevance(question, _words_near(statement, stated)) >= ON_TOPIC
    sure, answered = (SURE, ANSWERED) if on_topic else (SURE_OFF_TOPIC, ANSWERED_OFF_TOPIC)
    written, value = statement.text[stated.start : stated.end], json_value(stated.value)

    def interpret(answer: Answer) -> Result | None:
        same = stated.value in values_in(question.fact, question, answer.text, 0, len(answer.text))
        if answer.probability >= sure and (
            same or answer.text.casefold() in written.casefold() or written in answer.text
        ):
            return value, confidence(answer.probability, sure)
        return None

    prompt, check = prompts.extract(asked, text), prompts.is_answered(asked, text)
    return Reading(statement, against, value, prompt, interpret, check, lambda answer, _: answer.yes >= answered)


def _is_age(question: Question) -> bool:
    return (
        "age" in topics_asked(question) and measure_asked(question.fact, question.question, question.unit).unit == YEAR
    )


def _words_near(statement: Statement, stated: Stated) -> frozenset[str]:
    return frozenset(words_in(" ".join(parts_up_to(statement.text, stated.start, stated.end))))


def _is_meant(question: Question, statement: Statement, implied: Stated) -> bool:
    """ "No children" is a count of children, but "a daughter" may be one of several."""
    if statement.label:
        return implied.value == 0 and statement.value.casefold().strip(".") in ("none", "nil", "nothing")
    if implied.value != 0:
        return bool(implied.measure.unit) or statement.text[implied.start : implied.end] in ("once", "twice")
    after = " ".join(statement.text[implied.end :].split()[:4])
    asked = measure_asked(question.fact, question.question, question.unit)
    return not (asked.unit or _NOTHING.search(after)) and relevance(question, frozenset(words_in(after))) >= 0.6


def _is_bound(text: str, stated: Stated) -> bool:
    """ "Under $40,000" and "a raise of $5,000" give a limit or a change, and not the amount."""
    if re.search(r"\bfrom\s\Z", text[: stated.start]):
        return False
    return bool(_BOUND_BEFORE.search(text[: stated.start][-40:]) or _BOUND_AFTER.match(text, stated.end))


def _lacks_period(question: Question, statement: Statement, stated: Stated) -> bool:
    """A salary with no period is a year's, but the pay on a payslip is not."""
    period = measure_asked(question.fact, question.question, question.unit).period
    if not period or stated.measure.period or stated.value == 0 or "income" not in topics_asked(question):
        return False
    if statement.label and is_named_by(question, statement.label) and stated.value >= 12_000:  # type: ignore[operator]
        return period != YEAR
    return period != YEAR or statement.cast.payslip or stated.value < 12_000  # type: ignore[operator]


def _belongs_elsewhere(question: Question, statement: Statement, stated: Stated) -> bool:
    """Whether the words around an amount call it something else, as rent where income is asked."""
    asked = topics_asked(question)
    parts = parts_up_to(statement.text, stated.start, stated.end)
    if "income" in asked and (part := _PART_OF_PAY.search(parts[0])):
        return part[0].casefold() not in question.question.casefold()
    before, after = statement.text[: stated.start], statement.text[stated.end :]
    owner = _OWNER.search(before)
    if owner and (_is_age(question) or "income" in asked):
        words = frozenset(words_in(owner[1]))
        if words and not relevance(question, words) and "work" not in topics_of(words) and not mentions_other(owner[1]):
            return True
    if _is_age(question):
        return not _AGE.search(f"{before[-40:]}<{'years' if stated.measure.unit else ''}>{after[:20]}")
    for part in parts:
        # To pay is to spend, though to be paid is to earn.
        part = re.sub(r"(?i)(?:\A\W*|\b(?:I|we|to|also|and)\s)(?:pay|paid)\b(?!:| is)", " spend ", part)
        if named := topics_of(frozenset(words_in(part))) & _MONEY_TOPICS:
            if not asked & _MONEY_TOPICS:
                return relevance(question, frozenset(words_in(part))) == 0 and question.type != "date"
            return not named & asked or ("income" in asked and bool(named - asked - {"price"}))
    return False
