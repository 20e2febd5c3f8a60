"""Read a number or a date. Code finds the candidates, and the model says which of them answers the question."""

import re
from collections.abc import Iterator

from brakes.models.embedded import prompts
from brakes.models.embedded.people import mentions_other
from brakes.models.embedded.prompts import Answer
from brakes.models.embedded.readings import Reading, Result, confidence
from brakes.models.embedded.scope import objection, parts_up_to
from brakes.models.embedded.statements import Statement
from brakes.models.embedded.ties import is_amount_tied, is_unqualified
from brakes.models.embedded.topics import MONEY_TOPICS, is_named_by, relevance, topics_asked, topics_of, words_in
from brakes.rules.evidence import json_value
from brakes.rules.quantities import Stated, find_stated, values_in
from brakes.schemas.handoffs import Question
from brakes.schemas.units import PERIOD, YEAR, measure_asked

SURE = 0.15
SURE_OFF_TOPIC = 0.8  # where the statement has none of the question's words, nor any related to them
LEAST_YEARLY_PAY = 12_000  # a smaller sum with no period may well be a month's
MOST_CANDIDATES = 8  # more make a row of figures, which the model cannot read
ON_TOPIC = 0.25
ANSWERED = 0.05
ANSWERED_OFF_TOPIC = 0.35

_BOUND_BEFORE = re.compile(
    r"(?:\b(?:than|over|under|above|below|between|least|most|up to|exceed\w*|by|nearly|almost|extra|another|additional|"
    r"fell|rose|risen|dropped|cut|raised|increased|up|down|(?:raise|rise|increase|cut) of)"
    r"|(?:\bnot|n['’]t|\bnever|\bno longer)(?:\s\w+)?|[<>≤≥/]|\bout of"
    r"|\bbetween \S+ and|\d[k]?\s?(?:[-–]|or))\s?\Z",
    re.IGNORECASE,
)
_BOUND_AFTER = re.compile(
    r"\s?(?:or (?:more|less|older|over|under)|and (?:over|under|above)|more\b|less\b|others?\b|raise|short"
    r"|into|out of my|(?:a|per) (?:shift|job|visit|session)"
    r"|(?:[-–]|,? ?or(?: \w+)?|to)\s?[$£€]?\d)",
    re.IGNORECASE,
)
_PART_OF_PAY = re.compile(
    r"\b(?:ytd|to date|so far|net|left|spare|tax(?:es)? (?:paid|withheld)|income tax|deductions?)\b", re.IGNORECASE
)
_OWNER = re.compile(
    r"\b(?<!\bat )(?P<who>(?:my|our|the|his|her) (?:\w+ ){1,2}(?:I work (?:for|at) )?)"
    r"(?:is|are|has|pays(?! me| him| her)|turned|(?P<earns>earns|makes|brings|generates)) "
    r"(?:(?!and |but |I )\w+ ){0,4}\Z",
    re.IGNORECASE,
)
# The number stands as <>, or as <years> if it has that unit.
_AGE = re.compile(
    r"\baged?\b(?:\s\(?(?:is|of|in|years|now)\)?){0,2}\W{0,4}<|\b(?:age|old)\b[\w ]{0,20}\?\W*(?:\w+:\s)?<"
    r"|(?:\b(?:am|is|are|turned|being)|['’][ms]|\bim|\Aat)\s"
    r"(?:(?:now|just|only|currently|still|exactly|already)\s)?"
    r"(?:<>(?!\s(?:[a-z]+s|feet|foot)\b)|(?:an?\s)?<years>[-\s]*(?:old|of age)|<years>\W*\Z)"
    r"|man of <|\bas an? <years>|[,(]\s?(?:an? )?<(?:years)?>(?:[-\s]old|[,)])|(?:\A|\band )<years>[-\s]old",
    re.IGNORECASE,
)
_DATED = re.compile(r"my ((?:\w+ ){1,2})(?:is|was|\w+(?:s|ed)) ", re.IGNORECASE)
_ON_A_WAGE = re.compile(r"\b(?:(?:am|['’]m|is)\b[\w ]{0,30} on|I get) \Z", re.IGNORECASE)
_NOTHING = re.compile(r"\b(?:other|more|longer|much|enough|proof|changed?)\b", re.IGNORECASE)


def read_amount(question: Question, statement: Statement, as_of: str) -> Iterator[Reading]:
    text = statement.text
    begins = text.rindex(statement.value) if statement.label else 0
    found = find_stated(question.fact, question, text, begins, len(text))
    places = {each.start: each for each in reversed(found) if not each.implied}
    candidates = list(reversed(places.values())) or [each for each in found if _is_meant(question, statement, each)][:1]
    if len(candidates) > MOST_CANDIDATES:
        return
    rivals = [each for each in candidates if not _belongs_elsewhere(question, statement, each)]
    for stated in candidates:
        if _is_bound(text, stated) or _lacks_period(question, statement, stated):
            continue
        against = objection(question, statement, as_of, (stated.start, stated.end))
        if len(candidates) == 1 and is_named_by(question, statement.label or statement.lacked):
            tied = is_unqualified(question, statement, stated.end)
            yield Reading(statement, against, json_value(stated.value), tied=tied)
        elif stated in rivals:
            yield _from_prose(question, statement, stated, rivals, against)


def _from_prose(
    question: Question, statement: Statement, stated: Stated, rivals: list[Stated], against: str | None
) -> Reading:
    text = statement.text
    # Without its rivals, so that each gets a hearing: two wages in one sentence are both reported.
    for other in reversed(rivals):
        if other.value != stated.value:
            text = f"{text[: other.start]}something{text[other.end :]}"
        elif _is_age(question) and not other.measure.unit:
            text = f"{text[: other.start]}{other.value} years old{text[other.end :]}"
    text = statement.cast.voiced(" ".join(text.split()))
    asked = _in_measure_given(question, stated)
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
    tied = is_amount_tied(question, statement, stated.start, stated.end)
    return Reading(statement, against, value, prompt, interpret, check, lambda said, _: said.yes >= answered, tied)


def _in_measure_given(question: Question, stated: Stated) -> Question:
    """The model finds no annual income in a monthly wage. Code has done the sum, so the question can leave it out."""
    wanted, text = measure_asked(question.fact, question.question, question.unit), question.question
    if stated.measure.period != wanted.period:
        text = re.sub(rf"(?i) {PERIOD}", "", text)
    if stated.measure.unit not in (None, wanted.unit):
        text = re.sub(r"(?i)how many (?:year|month|week|day)s", "How long", text)
    return question.model_copy(update={"question": text})


def _is_age(question: Question) -> bool:
    return (
        "age" in topics_asked(question) and measure_asked(question.fact, question.question, question.unit).unit == YEAR
    )


def _words_near(statement: Statement, stated: Stated) -> frozenset[str]:
    return frozenset(words_in(" ".join(parts_up_to(statement.text, stated.start, stated.end))))


def _is_meant(question: Question, statement: Statement, implied: Stated) -> bool:
    """Whether a word such as "no" gives the value: "no children" is a count, but "a son" may be one of two."""
    if statement.label:
        return implied.value == 0 and statement.value.casefold().strip(".") in ("none", "nil", "nothing")
    if implied.value != 0:
        return bool(implied.measure.unit) or statement.text[implied.start : implied.end] in ("once", "twice")
    after = " ".join(statement.text[implied.end :].split()[:4])
    asked = measure_asked(question.fact, question.question, question.unit)
    return not (asked.unit or _NOTHING.search(after)) and relevance(question, frozenset(words_in(after))) >= 0.6


def _is_bound(text: str, stated: Stated) -> bool:
    """Whether the number is a limit or a change, as in "under $40,000" and "a raise of $5,000"."""
    return bool(_BOUND_BEFORE.search(text[: stated.start][-40:]) or _BOUND_AFTER.match(text, stated.end))


def _lacks_period(question: Question, statement: Statement, stated: Stated) -> bool:
    """A salary with no period is a year's, but the pay on a payslip is not."""
    period = measure_asked(question.fact, question.question, question.unit).period
    if not period or stated.measure.period or stated.value == 0 or "income" not in topics_asked(question):
        return False
    on_payslip = statement.cast.payslip and not is_named_by(question, statement.label)
    return period != YEAR or on_payslip or float(str(stated.value)) < LEAST_YEARLY_PAY


def _belongs_elsewhere(question: Question, statement: Statement, stated: Stated) -> bool:
    """Whether the words around an amount call it something else, as rent where income is asked."""
    asked = topics_asked(question)
    parts = parts_up_to(statement.text, stated.start, stated.end)
    if "income" in asked and (share := _PART_OF_PAY.search(parts[0])):
        return share[0].casefold() not in question.question.casefold()
    before, after = statement.text[: stated.start], statement.text[stated.end :]
    if (_is_age(question) or "income" in asked) and (owner := _OWNER.search(before)) and _is_a_thing(question, owner):
        return True
    if question.type == "date" and (thing := _DATED.match(before)):
        return not relevance(question, frozenset(words_in(thing[1])))  # a visa's date is not the passport's
    if _is_age(question):
        return not _AGE.search(f"{before[-40:]}<{'years' if stated.measure.unit else ''}>{after[:20]}")
    own = frozenset(words_in(parts[0]))
    if stated.measure.unit and topics_of(own) and not relevance(question, own):
        return True  # "and worked there for ten years", where the years at an address are asked
    for part in parts:
        if named := topics_of(frozenset(words_in(part))) & MONEY_TOPICS:
            if not asked & MONEY_TOPICS:
                return relevance(question, frozenset(words_in(part))) == 0 and question.type != "date"
            return not named & asked or ("income" in asked and bool(named - asked - {"price"}))
    # The model takes any yearly sum for an income.
    return "income" in asked and not relevance(question, statement.words) and not _ON_A_WAGE.search(before)


def _is_a_thing(question: Question, owner: re.Match[str]) -> bool:
    """Whether an age or income is that of "my house" or "my shop". "My job pays" and "my salary is" pass."""
    words = frozenset(words_in(owner["who"]))
    if not words or mentions_other(owner["who"]) or relevance(question, words):
        return False
    return bool(owner["earns"]) or "work" not in topics_of(words)
