"""What the commands that read traces share: the options that choose runs, and plain tables."""

import functools
import re
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any, get_args

import click

from brakes.errors import InputError
from brakes.wording import printable, suggest

OUTCOMES = (
    "eligible",
    "ineligible",
    "needs_input",
    "escalated",
    "finished",
    "stopped",
    "waiting",
    "error",
    "unfinished",
)
_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 604_800}


class Moment(click.ParamType):  # type: ignore[type-arg]
    """An age such as `30d`, or a local date or time, as seconds since 1970."""

    name = "AGE|DATE"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> float:
        if age := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([smhdw])", value.strip()):
            return time.time() - float(age[1]) * _SECONDS[age[2]]
        try:
            return datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError):
            self.fail("give an age such as 90m (minutes), 12h, 30d or 2w, or a date such as 2026-03-31", param, ctx)


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Passes one argument, `which`: a Filter."""

    @click.option("--case", "cases", metavar="ID", multiple=True, help="Only this case. May be repeated.")
    @click.option("--outcome", type=click.Choice(OUTCOMES), metavar="NAME", help=f"One of {', '.join(OUTCOMES)}.")
    @click.option("--stop", metavar="REASON", help="Only runs stopped for this reason, such as loop or usd.")
    @click.option("--model", metavar="TEXT", help="Only runs that asked a model whose name holds this.")
    @click.option("--policy-name", metavar="NAME", help="Only runs under the policy with this name.")
    @click.option("--since", type=Moment(), help="Only runs since then, such as 24h or 2026-03-31.")
    @functools.wraps(command)
    def with_filter(*, cases: Sequence[str], stop: str | None, **others: Any) -> None:

        from brakes.guard.stop import StopReason
        from brakes.traces.finding import Filter

        if stop is not None and stop not in get_args(StopReason):
            raise InputError(f"--stop: {stop!r} is not a reason" + suggest(stop, get_args(StopReason)))
        policy, outcome, model, since = (others.pop(name) for name in ("policy_name", "outcome", "model", "since"))
        command(which=Filter(cases, policy, outcome, stop, model, since), **others)

    return with_filter


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, numbers: Sequence[str] = ()) -> list[str]:
    """The header line and one line a row. Columns named in `numbers` are set to the right."""
    cells = [list(header), *([" ".join(printable(str(cell)).split()) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    layout = "  ".join(
        f"{{:{'>' if name in numbers else '<'}{width}}}" for name, width in zip(header, widths, strict=True)
    )
    head, *lines = (layout.format(*row).rstrip() for row in cells)
    return [click.style(head, dim=True), *lines]
