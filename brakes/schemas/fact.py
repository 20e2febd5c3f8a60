"""One thing that a policy needs to know about a case."""

import re
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator

from brakes.schemas.base import Frozen, PlacedError
from brakes.text.units import Measure, measure_asked

FactType = Literal["boolean", "integer", "number", "money", "date", "choice", "text", "list"]
Value = bool | int | Decimal | date | str  # A list's value is how many items it has.
NUMERIC = ("integer", "number", "money")
_SIGNS = {"gbp": "£", "usd": "$", "eur": "€", "inr": "₹"}


def _bound(given: object) -> object:
    if not isinstance(given, str):
        return given
    try:
        return date.fromisoformat(given) if given.count("-") == 2 else Decimal(given)
    except (ValueError, ArithmeticError):
        raise ValueError("write a bound as 40000 or 2026-01-31") from None


Bound = Annotated[Decimal | date | None, BeforeValidator(_bound)]
# An editor reads `choices: [1, true]` as YAML does, while Brakes keeps each as text.
_ANY_SCALARS = WithJsonSchema({"type": "array", "items": {"type": ["string", "number", "boolean"]}})


class Fact(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    type: FactType
    question: str = Field(min_length=1, description="Put to the researcher, and to a person if no document answers.")
    unit: str | None = Field(default=None, description="Such as `years`, `hours per week` or `USD per year`.")
    aliases: tuple[str, ...] = Field(default=(), description="Other names for the fact, in columns and documents.")
    choices: Annotated[tuple[str, ...], _ANY_SCALARS] = ()
    min: Bound = None
    max: Bound = None
    of: dict[str, "Fact"] = Field(default={}, description="The parts that each item of a list has.")
    verify: bool = Field(default=False, description="Check the case's own field against its documents.")
    tolerance: Annotated[str | None, WithJsonSchema({"type": ["string", "number"]})] = Field(
        default=None, description="How far the two may differ: 50, 5%, or days for a date."
    )

    def __hash__(self) -> int:
        return hash((self.type, self.question))

    @model_validator(mode="after")
    def _check_options_fit_type(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise PlacedError(("choices",), "a choice needs its list, such as choices: [employed, retired]")
        if self.choices and self.type != "choice":
            raise PlacedError(("choices",), f"a fact of type {self.type} has no choices; use type: choice")
        if len({choice.casefold() for choice in self.choices}) < len(self.choices):
            raise PlacedError(("choices",), "a choice is listed twice")
        for name, bound in (("min", self.min), ("max", self.max)):
            if bound is not None and self.type not in (("date",) if isinstance(bound, date) else (*NUMERIC, "list")):
                raise PlacedError((name,), f"{bound} cannot bound a fact of type {self.type}")
        if self.max is not None and not self.in_bounds(self.max):
            raise PlacedError(("max",), f"{self.max} is below the min of {self.min}")
        if bool(self.of) != (self.type == "list"):
            raise PlacedError(("of",), "a list, and only a list, has the parts of its items under `of`")
        return self

    @model_validator(mode="after")
    def _check_verification(self) -> Self:
        if self.verify and self.of:
            raise PlacedError(("verify",), "put this on the parts of the list that should be checked")
        if self.tolerance is None:
            return self
        if not self.verify or self.type not in (*NUMERIC, "date"):
            raise PlacedError(("tolerance",), "is for a number or a date with `verify: true`")
        if not re.fullmatch(r"\d{1,30}" if self.type == "date" else r"\d{1,30}(\.\d{1,30})? ?%?", self.tolerance):
            raise PlacedError(("tolerance",), "write it as 50 or 5%, or for a date as a number of days")
        return self

    def sign(self, name: str = "") -> str | None:
        """What stands before an amount of money. Empty where the policy names no currency."""
        if self.type != "money":
            return None
        codes = self.measure(name).currencies or frozenset()
        known = [sign for code, sign in _SIGNS.items() if code in codes]
        return known[0] if known else f"{min(codes).upper()} " if len(codes) == 1 else ""

    def measure(self, name: str = "") -> Measure:
        """What its values are measured in."""
        return measure_asked(name, self.question, self.unit, money=self.type == "money")

    def in_bounds(self, value: Value) -> bool:
        # The bounds have the value's type, which the check above ensures and mypy cannot see.
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)  # type: ignore[operator]
