"""What the agents answered in a recorded step, in one shape whichever version of the hand-offs it used."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from brakes.traces.trace import RecordedStep
from brakes.wording import show_value


class CitedLine(NamedTuple):
    """A line that research pointed at, or that the embedded reader weighed."""

    fact: str
    value: object
    confidence: float | None
    quote: str | None  # None where there is no such line
    line: int | None = None  # version 1 had no line numbers
    document: str | None = None
    page: int | None = None
    start: int | None = None
    unit: str = ""
    role: str = "answer"
    set_aside: str | None = None

    @property
    def place(self) -> str:
        parts = (self.document, self.page and f"page {self.page}", self.line is not None and f"line {self.line}")
        return ", ".join(str(each) for each in parts if each)

    @property
    def said(self) -> str:
        """Its value and unit, and its role if it is only a part or a bound."""
        value = show_value(self.value)
        if self.role == "since":
            return f"since {value.replace(',', '')}"
        return f"{value} {self.unit}".rstrip() + ("" if self.role == "answer" else f" ({self.role.replace('_', ' ')})")


class Judgement(NamedTuple):
    claim: object
    fact: object
    value: object
    verdict: str  # approved, rejected or needs_input
    rule: str | None
    reason: object
    against: str


def pointed_at(step: RecordedStep) -> list[CitedLine]:
    return _readings(step.notes.get("pointed") or _parsed(step).get("findings"))


def considered_in(step: RecordedStep) -> list[CitedLine]:
    """What the embedded reader weighed and did not point at."""
    pointed = {(each.fact, each.line) for each in pointed_at(step)}
    weighed = _readings(step.notes.get("considered"))
    return [each for each in weighed if each.set_aside or (each.fact, each.line) not in pointed]


def judgements_in(step: RecordedStep) -> Iterator[Judgement]:
    claims = {each.get("id"): each for each in listed(step.notes.get("claims"))}
    reviews = _parsed(step).get("reviews")
    if isinstance(reviews, dict):  # Version 1 stored a list, in which each review names its claim.
        reviews = [each | {"claim": int(key)} for key, each in reviews.items() if key.isdecimal() and listed([each])]
    for each in listed(reviews):
        claim, verdict, rule = claims.get(each.get("claim"), {}), str(each.get("verdict")), each.get("rule")
        rule = verdict if verdict.startswith("V") else rule
        if verdict != "approved":
            verdict = "rejected" if rule not in (None, "V3") and verdict != "needs_input" else "needs_input"
        against = [f"line {number}" for number in each.get("against", ())]
        against += [f'"{quoted["quote"]}"' for quoted in listed([each.get("contradiction")])]
        about = each.get("claim"), claim.get("fact"), claim.get("value")
        yield Judgement(*about, verdict, rule, each.get("reason"), ", ".join(against))


def escalation_in(step: RecordedStep) -> str | None:
    cause = _parsed(step).get("escalate")
    return None if cause == "no" and step.notes.get("schema_version") != 1 else cause


def listed(note: object) -> list[dict[str, Any]]:
    """A graph of the user's own may note anything under these names."""
    return [each for each in note if isinstance(each, dict)] if isinstance(note, list) else []


def _parsed(step: RecordedStep) -> dict[str, Any]:
    return parsed if isinstance(parsed := step.notes.get("parsed"), dict) else {}


def _readings(note: object) -> list[CitedLine]:
    blank: dict[str, Any] = dict.fromkeys(name for name in CitedLine._fields if name not in CitedLine._field_defaults)
    return [
        CitedLine(**blank | {name: each[name] for name in CitedLine._fields if name in each}) for each in listed(note)
    ]
