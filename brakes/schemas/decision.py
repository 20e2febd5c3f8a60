"""What a review returns."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field, StrictBool, StrictInt, StrictStr, ValidationInfo, field_validator

from brakes.guard.budget import Budget, Usage
from brakes.guard.stop import Stop
from brakes.schemas.base import Frozen
from brakes.schemas.case import Answer, Document, Override
from brakes.schemas.fact import FactType, Value
from brakes.schemas.policy import Outcome as Outcome
from brakes.wording import show_range, show_value

Reason = Literal["not_stated", "unsure", "conflict", "unreadable"]
Typed = Annotated[StrictBool | StrictInt | StrictStr | Decimal | date, Field(union_mode="left_to_right")]


def _restored(value: Value, type: FactType | None) -> Value:
    """JSON holds amounts and dates as text."""
    if not isinstance(value, str) or type not in ("money", "number", "date"):
        return value
    return date.fromisoformat(value) if type == "date" else Decimal(value)


class FactValue(Frozen):
    fact: str
    type: FactType
    value: Typed

    @field_validator("value")
    @classmethod
    def _restore_type(cls, value: Value, info: ValidationInfo) -> Value:
        return _restored(value, info.data.get("type"))


class Known(FactValue):
    """A fact that the decision rests on, and where its value came from."""

    source: Literal["field", "document", "person"]


class Quote(Frozen):
    """The characters `start` to `end` of the named document, exactly."""

    document: str
    quote: str
    start: int
    end: int
    page: int | None = Field(default=None, description="From 1. None in a format that has no pages.")
    box: tuple[float, float, float, float] | None = Field(
        default=None, description="Left, top, right and bottom, as fractions of the page."
    )

    @property
    def place(self) -> str:
        return self.document + (f", page {self.page}" if self.page else "")


class Evidence(Quote, FactValue):
    """A value and the quote that gives it."""

    confidence: float
    also: tuple[Quote, ...] = Field(default=(), description="The other quotes of a value that has several parts.")
    working: str | None = Field(default=None, description="How code got the value from what is written.")
    between: tuple[Typed | None, Typed | None] | None = Field(
        default=None, description="The least and most that it can be, where the quote gives only a range or a bound."
    )
    doubt: str | None = Field(default=None, description="Why a person must confirm it. Only a suggestion has one.")

    @field_validator("between")
    @classmethod
    def _restore_ends(cls, ends: tuple[Value | None, ...] | None, info: ValidationInfo) -> object:
        return ends and tuple(None if end is None else _restored(end, info.data.get("type")) for end in ends)

    @property
    def quotes(self) -> tuple[Quote, ...]:
        return Quote(**{name: getattr(self, name) for name in Quote.model_fields}), *self.also

    @property
    def shown(self) -> str:
        """The value in words, or the range where there is only that."""
        return show_range(*self.between) if self.between else show_value(self.value)


class Missing(Frozen):
    """A fact that could still change the outcome."""

    fact: str
    question: str
    conflict: tuple[Quote, ...] = Field(default=(), description="The passages that disagree about it, if any do.")
    reason: Reason = Field(default_factory=lambda given: "conflict" if given.get("conflict") else "not_stated")
    detail: str | None = Field(default=None, description="The reason in plain words, where there is more to say.")
    suggestion: Evidence | None = Field(default=None, description="A likely value to confirm. It decides nothing.")
    rivals: tuple[Evidence, ...] = Field(default=(), description="In a conflict, each value that was read.")

    @property
    def why(self) -> str:
        """The reason and its detail, in words. Empty in a stored decision that gave no reason."""
        if not (self.conflict or "reason" in self.model_fields_set):
            return ""
        reason = "in conflict" if self.reason == "conflict" else self.reason.replace("_", " ")
        return f"{reason}: {self.detail}" if self.detail else reason


class CriterionResult(Frozen):
    name: str
    when: str
    description: str | None = None
    met: bool | None = Field(description="None while it depends on an unknown fact.")


class Decision(Frozen):
    version: Literal[1] = 1
    id: str = Field(description="The case's id.")
    outcome: Outcome
    run_id: str
    policy: str
    policy_version: str
    as_of: date
    criteria: tuple[CriterionResult, ...]
    reasons: tuple[str, ...] = Field(default=(), description="What decided the outcome, with the figures.")
    would_need: tuple[str, ...] = Field(default=(), description="What would have to differ for it to be eligible.")
    value_types: dict[str, FactType] = Field(default_factory=dict)
    values: dict[str, Typed | None] = Field(default_factory=dict, description="The named values. None while unknown.")
    facts: tuple[Known, ...]
    set_aside: tuple[Known, ...] = Field(default=(), description="Fields that a document or a person contradicts.")
    evidence: tuple[Evidence, ...] = ()
    missing: tuple[Missing, ...] = ()
    answers: tuple[Answer, ...] = Field(default=(), description="From the case's record: who said what, and why.")
    override: Override | None = Field(default=None, description="Unless it is in doubt, `outcome` is its verdict.")
    stop: Stop | None = None
    lookups: tuple[Document, ...] = Field(default=(), description="What lookups returned, which evidence may cite.")
    notes: tuple[str, ...] = Field(default=(), description="What a reader should know, such as text left unread.")
    model: str | None = Field(default=None, description="None when no model was asked.")
    attempts: int = 0
    used: Usage = Usage()
    allowed: Budget | None = None
    documents_version: str | None = Field(default=None, description="Tells a follow-up whether there is new text.")
    searched: tuple[str, ...] = Field(default=(), description="The facts that the documents were read for.")
    follows: str | None = Field(default=None, description="The run that this one continues.")

    @field_validator("values")
    @classmethod
    def _restore_types(cls, values: dict[str, Value | None], info: ValidationInfo) -> object:
        types = info.data.get("value_types", {})
        return {name: None if each is None else _restored(each, types.get(name)) for name, each in values.items()}

    @property
    def is_overridden(self) -> bool:
        return bool(self.override and not self.override.doubt)

    @property
    def policy_outcome(self) -> Outcome:
        """What the policy said, whatever a person put in its place."""
        return (self.override and self.override.policy_outcome) or self.outcome

    @property
    def was_finished(self) -> bool:
        """No run was cut short: any stop is the policy's own referral, or a gap in the policy."""
        return self.stop is None or self.stop.reason in ("policy", "goal")

    @property
    def partial(self) -> bool:
        """The run was stopped, so `facts` and `evidence` hold only what was verified by then."""
        return self.stop is not None
