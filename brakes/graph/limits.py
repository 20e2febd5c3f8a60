"""The budget of one case."""

from decimal import Decimal

from brakes.guard import Budget, has_price
from brakes.models.names import is_hosted, model_name
from brakes.schemas.base import parse
from brakes.schemas.context import Context

DEFAULT_USD = Decimal("0.50")


def case_budget(given: object) -> Budget:
    """The limits in a run's context. Unless they set one, a model that has a price gets the default dollar cap."""
    context = parse(Context, {} if given is None else given, "context")
    model, limits = model_name(context.model), dict(context.budget)
    if context.budget.usd is None and (not is_hosted(model) or has_price(model)):
        limits["usd"] = DEFAULT_USD
    return Budget.model_validate(limits)
