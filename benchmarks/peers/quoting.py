"""The agents of the plain loop and of the other libraries. Having no numbered lines, they copy whole quotes."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from brakes.guard.contracts import Contract, Strict
from brakes.nodes.support.agent import Agent


class Finding(Strict):
    fact: str
    document: str
    quote: str
    value: bool | int | float | str
    confidence: Annotated[float, Field(ge=0, le=1)]


class ResearchReport(Contract):
    escalate: str | None
    findings: tuple[Finding, ...]


class Citation(Strict):
    document: str
    quote: str


class Review(Strict):
    claim: int
    verdict: Literal["approved", "rejected", "needs_input"]
    rule: Literal["V1", "V2", "V3"] | None
    reason: str
    contradiction: Citation | None

    @model_validator(mode="after")
    def _check_rule_fits_verdict(self) -> Self:
        if self.verdict == "rejected" and self.rule is None:
            raise ValueError("a rejection must cite its rule")
        if self.verdict == "approved" and (self.rule or self.contradiction):
            raise ValueError("an approval has no rule and no contradiction")
        return self


class ValidationReport(Contract):
    escalate: str | None
    reviews: tuple[Review, ...]


RESEARCHER = Agent("research", ResearchReport, package="benchmarks.peers")
VALIDATOR = Agent("validator", ValidationReport, package="benchmarks.peers")
