"""The budget of one case."""

from decimal import Decimal
from functools import lru_cache

from brakes.guard import Budget, has_price
from brakes.models.names import is_hosted, model_name
from brakes.schemas.base import parse
from brakes.schemas.context import CaseBudget, Context

DEFAULT_USD = Decimal("0.50")


def read_context(given: object) -> Context:
    return parse(Context, {} if given is None else given, "context")


def case_budget(given: object) -> Budget:
    """The limits in a run's context. Unless they set one, a model that has a price gets the default dollar cap."""
    context = read_context(given)
    model = model_name(context.model)
    return _budget(context.budget, priced=not is_hosted(model) or has_price(model))


@lru_cache(maxsize=64)
def _budget(limits: CaseBudget, *, priced: bool) -> Budget:
    return Budget.model_validate(dict(limits) | ({"usd": DEFAULT_USD} if priced and limits.usd is None else {}))
