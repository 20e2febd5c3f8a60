"""The options that say how cases are run, shared by the commands that run them."""

from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any

import click

from brakes.cli.reading import Command, with_options

_LIMITS = ("calls", "tokens", "usd", "seconds")
_RUNNING = (
    click.option(
        "-m",
        "--model",
        metavar="NAME",
        help="openai:NAME, or a Flan-T5 name.  [default: BRAKES_MODEL, else the embedded model]",
    ),
    click.option("--calls", type=int, metavar="N", help="Model calls per case.  [default: 6]"),
    click.option("--tokens", type=int, metavar="N", help="Tokens per case.  [default: 60000]"),
    click.option("--usd", metavar="DOLLARS", help="Dollars per case.  [default: 0.50, if the model has a price]"),
    click.option("--seconds", type=float, metavar="N", help="Seconds per case.  [default: 60]"),
    click.option("--attempts", type=int, metavar="N", help="Research attempts per case.  [default: 3]"),
    click.option(
        "--as-of",
        type=click.DateTime(["%Y-%m-%d"]),
        metavar="YYYY-MM-DD",
        help="The date that the policy is applied on.  [default: today]",
    ),
)
_SETUP = (
    click.option(
        "--lookups",
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="A YAML file of your own sources.  [default: BRAKES_LOOKUPS]",
    ),
    click.option("--webhook", metavar="URL", help="Post each escalation here.  [default: BRAKES_WEBHOOK_URL]"),
)


def running_options(command: Command) -> Command:
    """Adds the model and the limits of each case, and passes them as `context`. Only the given ones are set in it."""

    @wraps(command)
    def with_context(*args: Any, model: str | None, attempts: int | None, as_of: datetime | None, **kwargs: Any) -> Any:
        from brakes.models.names import model_name
        from brakes.schemas.base import parse
        from brakes.schemas.context import CaseBudget, Context

        budget = parse(CaseBudget, _given({name: kwargs.pop(name) for name in _LIMITS}), "limits per case")
        if (more := budget.calls - CaseBudget().calls) > 0:  # Each further call needs a step to be made in.
            budget = budget.model_copy(update={"steps": budget.steps + more})
        settings = {"model": model_name(model), "budget": budget, "attempts": attempts, "as_of": as_of and as_of.date()}
        # --date-order is declared with the options for reading, and applies to documents too.
        settings["date_order"] = click.get_current_context().params.get("date_order")
        return command(*args, context=parse(Context, _given(settings), "limits per case"), **kwargs)

    return with_options(with_context, _RUNNING)


def setup_options(command: Command) -> Command:
    """Adds the lookups and the webhook, and passes them as `setup`."""

    @wraps(command)
    def with_setup(*args: Any, lookups: Path | None, webhook: str | None, **kwargs: Any) -> Any:
        from brakes.nodes.support.setup import Setup

        return command(*args, setup=Setup.from_settings(lookups, webhook), **kwargs)

    return with_options(with_setup, _SETUP)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
