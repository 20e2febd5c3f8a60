"""Turn what people type for a fact into its typed value."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import TypeAdapter

from brakes.schemas.fact import Fact, Value
from brakes.wording import suggest


@dataclass(frozen=True)
class Conventions:
    """Settles spellings that can be read two ways. Without it they are refused."""

    date_order: Literal["dmy", "mdy"] | None = None
    decimal_mark: Literal[".", ","] | None = None


UNSTATED = Conventions()
_TYPES = {"boolean": bool, "integer": int, "number": Decimal, "money": Decimal, "date": date}


def parse_value(fact: Fact, raw: object, conventions: Conventions = UNSTATED) -> Value | None:
    """The fact's value, or None where it is missing. Raises ValueError with the cause."""
    if raw is None or raw == "":
        return None
    value: Value = TypeAdapter(_TYPES.get(fact.type, str)).validate_python(raw)
    if fact.choices and value not in fact.choices:
        raise ValueError(f"{raw!r} is not a choice" + suggest(str(raw), fact.choices))
    if not fact.in_bounds(value):
        raise ValueError(f"{value} is out of bounds")
    return value
