"""A case: what is on record about it, and the documents that came with it."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, model_validator

from brakes.errors import InputError
from brakes.schemas.base import Frozen, PlacedError
from brakes.schemas.fact import Value
from brakes.schemas.lists import check_lengths, is_listing, read_fact
from brakes.schemas.policy import Outcome, Policy
from brakes.schemas.values import UNSTATED, Conventions
from brakes.wording import spoken, suggest

Verdict = Literal["eligible", "ineligible"]

UNNAMED = "case"
MAX_DOCUMENTS = 1_000
MAX_CHARACTERS = 10_000_000


class Placed(NamedTuple):
    """Where the characters `start` to `end` stand: a line or a table's cell. Edges are fractions of the page."""

    start: int
    end: int
    page: int  # from 1
    left: float
    top: float
    right: float
    bottom: float


class Document(Frozen):
    """Any format as one text. A row of a table is one line of it, with ` | ` between the cells."""

    name: str = Field(min_length=1)
    text: str
    layout: tuple[Placed, ...] = Field(default=(), description="In the text's order. Empty where there are no pages.")
    doubtful: tuple[tuple[int, int], ...] = Field(default=(), description="Stretches that give only suggestions.")
    unread: tuple[str, ...] = Field(
        default=(), description="Each part that could not be read, and why. Until it is, no reading decides the case."
    )
    digest: str | None = Field(default=None, description="Of its file. It tells apart two that read alike.")


class Answer(Frozen):
    """A person's latest word on one fact."""

    fact: str
    value: str | None = Field(description="The value that was given, or the one that was withdrawn.")
    withdrawn: bool = False
    doubt: str | None = Field(default=None, description="Why it may not hold for this case and policy.")
    by: str | None = None
    at: datetime
    reason: str | None = None

    @property
    def holds(self) -> bool:
        return not (self.withdrawn or self.doubt)

    @property
    def origin(self) -> str:
        who, why = f" by {self.by}" if self.by else "", f" ({self.reason})" if self.reason else ""
        return f"{'withdrawn' if self.withdrawn else 'answered'}{who} on {self.at.astimezone().date()}{why}"

    @property
    def summary(self) -> str:
        return self.origin + (f", but {self.doubt}" if self.doubt else "")


class Override(Frozen):
    """A person's verdict in place of the policy's. It changes no fact, criterion or reason."""

    outcome: Verdict
    by: str
    at: datetime
    reason: str
    doubt: str | None = Field(default=None, description="Why it may not hold any more. It then decides nothing.")
    policy_outcome: Outcome | None = Field(default=None, description="In a decision: what the policy said.")

    @property
    def summary(self) -> str:
        made = f"{self.outcome} by {self.by} on {self.at.astimezone().date()} ({self.reason})"
        if self.doubt:
            return f"{made}, but {self.doubt}"
        return made + (f"; the policy said {spoken(self.policy_outcome)}" if self.policy_outcome else "")


class Told(Frozen):
    """What a case has from its record, and not from its files."""

    answers: tuple[Answer, ...] = ()
    documents: tuple[str, ...] = Field(default=(), description="The names of those that people added.")
    notes: tuple[str, ...] = ()
    override: Override | None = None


class Case(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = Field(default=UNNAMED, min_length=1)
    fields: dict[str, Any] = Field(default_factory=dict, description="The record of truth. Null means unknown.")
    documents: tuple[Document, ...] = Field(default=(), max_length=MAX_DOCUMENTS)
    as_of: date | None = Field(default=None, description="The date that the policy is applied on.")
    unread: tuple[str, ...] = Field(
        default=(), description="What was left out of its documents, for decisions to note."
    )
    numbered_in: str | None = Field(
        default=None, description="Where the id is only a row's number: a digest of the file that it counts in."
    )
    counted_in: str | None = Field(
        default=None,
        description="Where the id ends in its row's number, as A-001 may: a digest of the file's path.",
    )
    told: Told | None = None

    @model_validator(mode="after")
    def _check_documents(self) -> Self:
        if not self.documents:
            return self
        [(name, times)] = Counter(document.name for document in self.documents).most_common(1)
        if times > 1:
            raise PlacedError(("documents",), f"{times} are named {name!r}; evidence cites by name, so rename them")
        if sum(len(document.text) for document in self.documents) > MAX_CHARACTERS:
            raise PlacedError(("documents",), f"a case may have {MAX_CHARACTERS:,} characters of text")
        return self

    @property
    def answers(self) -> tuple[Answer, ...]:
        return self.told.answers if self.told else ()

    @property
    def documents_version(self) -> str | None:
        """Changes whenever the documents do."""
        if not self.documents:
            return None
        parts = [(each.name, each.text, *each.unread, *each.doubtful) for each in self.documents]
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def read_facts(
    policy: Policy, given: Mapping[str, object], source: str, conventions: Conventions = UNSTATED
) -> dict[str, Value]:
    """The typed values among `given`, by fact. Missing values and names that match no fact are left out."""
    values: dict[str, Value] = {}
    for spelling, name, fact in policy.facts_among(tuple(given)):
        try:
            for each, value in read_fact(name, fact, given[spelling], conventions):
                if values.setdefault(each, value) != value:
                    raise ValueError(f"{each} is given twice, as {values[each]} and as {value}")
        except ValueError as error:
            raise InputError(f"{source}: {spelling}: {error}") from None
    if policy.lists:
        check_lengths(values, source)
    return values


def read_answers(policy: Policy, answers: object, conventions: Conventions = UNSTATED) -> dict[str, Value]:
    """A person's answers by fact. Unlike a spare column, a name that matches no fact is an error."""
    if not isinstance(answers, Mapping):
        raise InputError("answers: should map each fact to its value")
    for spelling in answers:
        if not isinstance(spelling, str) or not policy.fact_named(spelling):
            if policy.lists and "[" in str(spelling):
                raise InputError(f"answers: {spelling!r}: write it as LIST.NUMBER.PART, where the first item is 1")
            parts = [f"{name}.1.{part}" for name, fact in policy.lists.items() for part in fact.of]
            raise InputError(f"answers: {spelling!r} is not a fact" + suggest(str(spelling), [*policy.facts, *parts]))
    values = read_facts(policy, answers, "answers", conventions)
    for spelling, raw in answers.items():
        name = str(policy.fact_named(spelling))
        if policy.fact(name).of and is_listing(raw) and isinstance(length := values[name], int):
            values |= {f"{name}.{number}": True for number in range(1, length + 1)}  # They replace any that were read.
    return values
