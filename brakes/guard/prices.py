"""What a model costs, from genai-prices or the user's own list."""

import os
import time
from bisect import bisect_left
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from brakes.errors import SetupError

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo

MILLION = 1_000_000
Dollars = Decimal | str | float


class Price(BaseModel):
    """Dollars per million tokens."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0, description="Reasoning tokens are output.")
    cached_input: Decimal | None = Field(default=None, ge=0, description="Input read from a cache. Default: `input`.")
    cache_write: Decimal | None = Field(default=None, ge=0, description="Input written to a cache. Default: `input`.")

    if TYPE_CHECKING:

        def __init__(
            self,
            *,
            input: Dollars,
            output: Dollars,
            cached_input: Dollars | None = ...,
            cache_write: Dollars | None = ...,
        ) -> None: ...

    def cost(self, input_tokens: int, output_tokens: int, cached: int = 0, written: int = 0) -> Decimal:
        total = input_tokens * self.input + output_tokens * self.output
        if cached and self.cached_input is not None:
            total += cached * (self.cached_input - self.input)
        if written and self.cache_write is not None:
            total += written * (self.cache_write - self.input)
        return total / MILLION

    def worst(self, input_tokens: int, output_tokens: int) -> Decimal:
        """The most that a call of this size can cost, however it is cached."""
        rate = max(self.input, self.cached_input or 0, self.cache_write or 0)
        return (input_tokens * rate + output_tokens * self.output) / MILLION


# A long prompt can raise the rates, so a tariff gives the price for a number of input tokens.
Tariff = Callable[[int], Price]


def has_price(model: str) -> bool:
    """Whether BRAKES_PRICES or genai-prices lists the model, named as `NAME` or `openai:NAME`."""
    return tariff_of(model.removeprefix("openai:"), {}) is not None


def tariff_of(model: str, prices: Mapping[str, Price], endpoint: str = "", tier: str | None = None) -> Tariff | None:
    if price := prices.get(model) or _own_prices(os.getenv("BRAKES_PRICES")).get(model):
        return lambda _: price
    return _listed(model, endpoint, tier, time.time() // 60)


@lru_cache(maxsize=256)
def _listed(model: str, endpoint: str, tier: str | None, _minute: float) -> Tariff | None:
    """Some prices change with the time of day, so a look-up is kept only for a minute."""
    if (listing := _listing(model, endpoint)) is None:
        return None
    listed = listing.get_prices(datetime.now(UTC), {"service_tier": tier} if tier else None).__dict__
    if listed.get("input_mtok") is None and any(listed.values()):
        return None  # It is billed by something other than tokens.
    rates = [listed.get(name) for name in ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok")]
    starts = sorted({tier.start for rate in rates for tier in getattr(rate, "tiers", ())})
    prices = [_price(*(_rate(rate, start + 1) for rate in rates)) for start in (-1, *starts)]
    return lambda input_tokens: prices[bisect_left(starts, input_tokens)]


@lru_cache(maxsize=4)
def _own_prices(text: str | None) -> dict[str, Price]:
    try:
        prices = TypeAdapter(dict[str, Price]).validate_json(text) if text else {}
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, ("BRAKES_PRICES", *first["loc"])))
        raise SetupError(
            f"{place}: {first['msg']}. Write dollars per million tokens, as in {example('NAME')}"
        ) from None
    return {name.removeprefix("openai:"): price for name, price in prices.items()}


def example(model: str) -> str:
    """A price list, as both `prices=` and BRAKES_PRICES take it."""
    return f'{{"{model}": {{"input": 1, "output": 4}}}}'


def _listing(model: str, endpoint: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    # A known host has its own prices. Behind any other, the name says whose model it is.
    for url in (endpoint or None, None):
        try:
            return get_snapshot().find_provider_model(model, None, None, url)[1]
        except LookupError:
            continue
    return None


def _rate(listed: Any, input_tokens: int) -> Decimal | None:
    if listed is None or isinstance(listed, Decimal):
        return listed
    rate: Decimal = next((tier.price for tier in reversed(listed.tiers) if input_tokens > tier.start), listed.base)
    return rate


def _price(input: Decimal | None, output: Decimal | None, read: Decimal | None, write: Decimal | None) -> Price:
    return Price(input=input or 0, output=output or 0, cached_input=read, cache_write=write)
