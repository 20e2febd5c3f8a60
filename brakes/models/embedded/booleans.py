"""The statements that could answer a yes-or-no question."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from brakes.models.embedded import prompts, veto
from brakes.models.embedded.seeker import Candidate, Check, Seeker
from brakes.models.embedded.statements import Statement, without_unticked
from brakes.schemas.handoffs import Finding
from brakes.text.amounts import find_amounts
from brakes.text.units import convert

BEARS = 0.22  # how near a question a statement must be to be read
_ANSWER = re.compile(
    r"(?:(?P<yes>yes|y|true|yeah|yep|correct)|no|n|false|nope|none|nil|never|0)(?:\s*\Z|\s?[,.;!(]|\s[-–—i]\s?)",
    re.IGNORECASE,
)
_UNANSWERED = re.compile(r"\byes\W+no\b|\bn/a\b|\bunknown\b", re.IGNORECASE)
_NARROWED = re.compile(
    r"\b(?:apart from|aside from|except|other than|besides|until|since|lately|recently|this \w+)\b", re.IGNORECASE
)
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}


def boolean_candidates(seeker: Seeker, statements: Sequence[Statement]) -> list[Candidate]:
    return [candidate for statement in statements for candidate in _read(seeker, statement)]


def _read(seeker: Seeker, statement: Statement) -> Iterator[Candidate]:
    text = without_unticked(statement.plain)
    shown = replace(statement, shown=text) if text != statement.plain else statement
    label, value = shown.field or ("", "")
    signals = seeker.match(text)
    if max(signals["near"], signals["near a name"]) < BEARS and signals["best known word"] < 1:
        return
    if _UNANSWERED.search(value):
        return
    given = _ANSWER.match(value)
    if given:
        candidates = [_from_answer(seeker, statement, text, label, bool(given["yes"]))]
    else:
        candidates = [_from_prose(seeker, statement, text, answer) for answer in (True, False)]
    for candidate in candidates:
        candidate.signals = signals | candidate.signals
        at = seeker.key_place(statement)
        seeker.judge(candidate, at, at)
        if statement.is_title:
            candidate.objection = "it is a heading, not a statement"
        elif "named" in candidate.signals:
            candidate.signals = {"named": 1.0, "near": 1.0}
            candidate.objection = candidate.objection if statement.section else None
        yield candidate


def _candidate(seeker: Seeker, statement: Statement, text: str, answer: bool) -> Candidate:
    finding = Finding(fact=seeker.asked.name, line=statement.line.number, value=answer, confidence=0.0)
    return Candidate(statement, (finding,), answer, text, "yes" if answer else "no", {"says yes": float(answer)})


def _from_answer(seeker: Seeker, statement: Statement, text: str, label: str, answer: bool) -> Candidate:
    """A yes to another question carries over to whatever follows from it, and a no to whatever it follows from."""
    candidate = _candidate(seeker, statement, text, answer)
    if seeker.is_named_by(label):
        candidate.signals["named"] = 1.0
        return candidate
    given, asked = seeker.wording.affirmed(label), seeker.wording.affirmed()
    candidate.signals |= seeker.match(label) | {"another question": 1.0}
    candidate.signals["other numbers"] = float(_numbers(label) != _numbers(seeker.question))
    candidate.checks = {
        "carries over": Check(
            prompts.entails(*((given, asked) if answer else (asked, given))), "yes", names_value=True
        ),
        "carries back": Check(prompts.entails(*((asked, given) if answer else (given, asked))), "yes"),
    }
    return candidate


def _from_prose(seeker: Seeker, statement: Statement, text: str, answer: bool) -> Candidate:
    candidate, question = _candidate(seeker, statement, text, answer), seeker.question
    denied = veto.is_negated(text) != veto.is_negated(question)
    side = "yes" if answer else "no"
    candidate.signals |= {
        f"{side} though denied" if answer else "no as denied": float(denied),
        f"{side} of a field": float(bool(statement.field) or statement.line.is_row),
        f"{side} of another name": float(
            bool(_names(text) - _names(question)) and bool(_names(question) - _names(text))
        ),
        "narrowed": float(denied and bool(_NARROWED.search(text) or _names(text) - _names(question))),
    }
    candidate.signals |= _compared(seeker, text, answer)
    candidate.checks = {
        f"entailed {side}": Check(
            prompts.entails(seeker.wording.voiced(text), seeker.wording.affirmed()), side, names_value=True
        ),
        f"answered {side}": Check(prompts.yes_or_no(seeker.wording, text), side, names_value=True),
    }
    return candidate


def _compared(seeker: Seeker, text: str, answer: bool) -> dict[str, float]:
    """Flan-T5 cannot compare numbers, so for "Is she over 21?" code says which answer the figures allow."""
    limits = [each for each in find_amounts(seeker.question) if each.bound]
    if len(limits) != 1 or not (bound := limits[0].bound):
        return {}
    wanted, limit = limits[0].measure, limits[0].numbers[0]
    results = {
        _COMPARISONS[bound](number, limit)
        for each in find_amounts(text)
        if not (each.implied or each.bound or each.up_to) and bool(each.measure.currencies) == bool(wanted.currencies)
        if (number := convert(Fraction(each.numbers[0]), each.measure, wanted)) is not None
    }
    if len(results) != 1:
        return {"not compared": 1.0}
    return {"figures agree": 1.0} if results == {answer} else {"figures disagree": 1.0}


def _names(text: str) -> set[str]:
    """To be in one place is not to be in another, where to own one thing is no bar to owning a second."""
    return set(re.findall(r"(?<=[a-z] )[A-Z]\w+", text))


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+", text.replace(",", "")))
