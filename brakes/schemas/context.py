"""The settings of one review. They can arrive over HTTP, so none is a path, a URL or a key."""

from datetime import date

from pydantic import Field, field_validator

from brakes.guard.budget import Budget
from brakes.schemas.base import Frozen
from brakes.text.dates import DateOrder


class CaseBudget(Budget):
    """The limits of one case."""

    steps: int = Field(default=20, ge=1, description="Node runs.")
    calls: int = Field(default=6, ge=0, description="Model requests. Each retry is one.")
    tool_calls: int = Field(default=10, ge=0, description="Lookups. Each retry is one.")
    tokens: int | None = Field(default=60_000, ge=0, description="Input plus output tokens.")
    seconds: float = Field(default=60, ge=0, description="Wall-clock time, less the time to load a model.")


class Context(Frozen):
    model: str | None = Field(default=None, description="`openai:NAME`, or a Flan-T5 name for an embedded model.")
    budget: CaseBudget = CaseBudget()
    attempts: int = Field(default=3, ge=1, description="How often research may try.")
    patience: int = Field(default=3, ge=1, description="Attempts in a row with no new real quote or approved fact.")
    as_of: date | None = Field(default=None, description="For cases that name no date. By default, today.")
    date_order: DateOrder | None = Field(default=None, description="How to read 04/05/1994. By default, it is refused.")
    ask: bool = Field(default=False, description="Pause with interrupt() to ask for missing facts.")
    trial: bool = Field(default=False, description="A measurement, which the desk does not take as the case's result.")

    @field_validator("budget", mode="before")
    @classmethod
    def _keep_case_defaults(cls, given: object) -> object:
        """`Budget(calls=2)` changes the calls alone, as `{"calls": 2}` does."""
        return given.model_dump(exclude_unset=True) if isinstance(given, Budget) else {} if given is None else given
