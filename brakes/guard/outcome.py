"""What came of a model call, before it is priced."""

from typing import TYPE_CHECKING, NamedTuple

from brakes.guard.events import Exchange

if TYPE_CHECKING:
    from brakes.guard.prices import Tariff


class Tokens(NamedTuple):
    """Usage as a model reported it."""

    input: int
    output: int
    cached: int = 0
    reasoning: int = 0
    cache_written: int = 0
    cache_written_1h: int = 0
    """The part of `cache_written` that is kept for an hour."""
    searches: int = 0


class Outcome(NamedTuple):
    tokens: Tokens | None = None
    exchange: Exchange | None = None
    failed: bool = False
    truncated: bool = False
    received: int = 0
    """Stands in for the output of a call that had no limit and reported no usage."""
    price: "Tariff | None" = None
    """The price of the tier and model that answered."""


UNKNOWN = Outcome()
UNBILLED = Tokens(0, 0)
