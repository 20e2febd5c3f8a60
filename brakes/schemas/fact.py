"""One thing that a policy needs to know about a case."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from brakes.schemas.base import Frozen, PlacedError
from brakes.text.units import Measure, measure_asked

FactType = Literal["boolean", "integer", "number", "money", "date", "choice", "text"]
Value = bool | int | Decimal | date | str
NUMERIC = ("integer", "number", "money")


def _bound(given: object) -> object:
    if not isinstance(given, str):
        return given
    try:
        return date.fromisoformat(given) if given.count("-") == 2 else Decimal(given)
    except (ValueError, ArithmeticError):
        raise ValueError("write a bound as 40000 or 2026-01-31") from None


Bound = Annotated[Decimal | date | None, BeforeValidator(_bound)]


class Fact(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    type: FactType
    question: str = Field(min_length=1, description="Put to the researcher, and to a person if no document answers.")
    unit: str | None = Field(default=None, description="Such as `years`, `hours per week` or `USD per year`.")
    aliases: tuple[str, ...] = Field(default=(), description="Other names for the fact, in columns and documents.")
    choices: tuple[str, ...] = ()
    min: Bound = None
    max: Bound = None

    @model_validator(mode="after")
    def _check_options_fit_type(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise PlacedError(("choices",), "a choice needs its list, such as choices: [employed, retired]")
        if self.choices and self.type != "choice":
            raise PlacedError(("choices",), f"a fact of type {self.type} has no choices; use type: choice")
        if len({choice.casefold() for choice in self.choices}) < len(self.choices):
            raise PlacedError(("choices",), "a choice is listed twice")
        for name, bound in (("min", self.min), ("max", self.max)):
            if bound is not None and self.type not in (("date",) if isinstance(bound, date) else NUMERIC):
                raise PlacedError((name,), f"{bound} cannot bound a fact of type {self.type}")
        if self.max is not None and not self.in_bounds(self.max):
            raise PlacedError(("max",), f"{self.max} is below the min of {self.min}")
        return self

    def measure(self, name: str = "") -> Measure:
        """What its values are measured in."""
        return measure_asked(name, self.question, self.unit, money=self.type == "money")

    def in_bounds(self, value: Value) -> bool:
        # The bounds have the value's type, which the check above ensures and mypy cannot see.
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)  # type: ignore[operator]
