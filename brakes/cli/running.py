"""The options that say how cases are run, shared by the commands that run them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

Command = Callable[..., Any]

_LIMITS = ("calls", "tokens", "usd", "seconds")
_OPTIONS = (
    click.option(
        "-m",
        "--model",
        metavar="NAME",
        help="openai:NAME, or a Flan-T5 name.  [default: BRAKES_MODEL, else the embedded model]",
    ),
    click.option("--calls", type=click.IntRange(0), metavar="N", help="Model calls per case.  [default: 6]"),
    click.option("--tokens", type=click.IntRange(0), metavar="N", help="Tokens per case.  [default: 60000]"),
    click.option("--usd", metavar="DOLLARS", help="Dollars per case.  [default: 0.50, if the model has a price]"),
    click.option("--seconds", type=click.FloatRange(0), metavar="N", help="Seconds per case.  [default: 60]"),
    click.option("--attempts", type=click.IntRange(1), metavar="N", help="Research attempts per case.  [default: 3]"),
    click.option(
        "--as-of",
        type=click.DateTime(["%Y-%m-%d"]),
        metavar="YYYY-MM-DD",
        help="The date that the policy is applied on.  [default: today]",
    ),
)


def running_options(command: Command) -> Command:
    """Adds the model and the limits of each case, and passes them as `context`. Only the given ones are set in it."""

    @wraps(command)
    def with_context(*args: Any, model: str | None, attempts: int | None, as_of: Any, **kwargs: Any) -> Any:
        from brakes.models.names import model_name
        from brakes.schemas.base import parse
        from brakes.schemas.context import CaseBudget, Context

        limits = _given({name: kwargs.pop(name) for name in _LIMITS})
        budget = parse(CaseBudget, limits, "a case's limits")
        settings = _given({"attempts": attempts, "as_of": as_of and as_of.date()})
        return command(*args, context=Context(model=model_name(model), budget=budget, **settings), **kwargs)

    for option in reversed(_OPTIONS):
        with_context = option(with_context)  # type: ignore[assignment]
    return with_context


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
