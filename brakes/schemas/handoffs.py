"""What the two agents are given, and what they must hand back.

The reports have comments in place of docstrings, which would be sent to the model with every request.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from brakes.guard.contracts import Contract, Strict
from brakes.schemas.dates import DateOrder
from brakes.schemas.fact import FactType

JsonValue = bool | int | float | str
ValidatorRule = Literal["V1", "V2", "V3"]


class Question(Strict):
    fact: str
    type: FactType
    question: str
    unit: str | None = None
    aliases: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    date_order: DateOrder | None = None  # of the dates in the passages


class Passage(Strict):
    """A whole document, or a stretch of a long one."""

    document: str
    text: str


class Feedback(Strict):
    """Why a finding was rejected."""

    fact: str
    value: JsonValue
    quote: str
    rule: str
    reason: str


class ResearchTask(Contract):
    questions: tuple[Question, ...]
    passages: tuple[Passage, ...]
    as_of: str
    rejected: tuple[Feedback, ...] = ()


class Finding(Strict):
    fact: str
    document: str
    quote: str
    value: JsonValue  # after the quote, so that a model has read its evidence before it commits to a value
    confidence: Annotated[float, Field(ge=0, le=1)]


class Report(Contract):
    escalate: str | None  # the reason, when the agent hands the case to a person


class ResearchReport(Report):
    findings: tuple[Finding, ...]


class Claim(Strict):
    """A finding that passed the checks in code. The researcher's confidence is withheld, so it cannot sway."""

    id: int
    fact: str
    document: str
    quote: str
    value: JsonValue


class ValidationTask(Contract):
    questions: tuple[Question, ...]
    passages: tuple[Passage, ...]
    as_of: str
    claims: tuple[Claim, ...]


class Citation(Strict):
    document: str
    quote: str


class Review(Strict):
    claim: int
    verdict: Literal["approved", "rejected", "needs_input"]
    rule: ValidatorRule | None
    reason: str
    contradiction: Citation | None

    @model_validator(mode="after")
    def _check_rule_fits_verdict(self) -> Self:
        if self.verdict == "rejected" and self.rule is None:
            raise ValueError("a rejection must cite its rule")
        if self.verdict == "approved" and (self.rule or self.contradiction):
            raise ValueError("an approval has no rule and no contradiction")
        return self


class ValidationReport(Report):
    reviews: tuple[Review, ...]
