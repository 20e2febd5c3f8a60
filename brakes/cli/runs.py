"""`brakes runs`: list recorded runs."""

import sys
import time
from itertools import islice
from typing import TYPE_CHECKING

import click

from brakes.cli.filters import filter_options, table
from brakes.wording import excerpt, show_cost

if TYPE_CHECKING:
    from brakes.traces.finding import Filter


@click.command("runs")
@click.option("-n", "--limit", type=click.IntRange(min=0), default=20, show_default=True, help="0 lists them all.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@filter_options
def command(limit: int, as_json: bool, which: "Filter") -> None:
    """List recorded runs, the latest first."""
    import orjson

    from brakes.storage.trace_tables import store
    from brakes.traces.finding import list_runs, overridden_from, overview

    found = list_runs(which, payloads=True)
    listed = islice(found, limit or None)
    if as_json:
        lines = (orjson.dumps(overview(row), option=orjson.OPT_APPEND_NEWLINE) for row in listed)
        sys.stdout.buffer.writelines(lines)
    elif rows := [
        (
            row.id,
            time.strftime("%Y-%m-%d %H:%M", time.localtime(row.started)),
            excerpt(row.case_id or f"({row.graph})", 40),
            row.outcome
            + (f" by override, from {said}" if (said := overridden_from(row)) else "")
            + (f": {row.stop_reason}" if row.stop_reason else ""),
            row.calls,
            f"{row.tokens:,}",
            show_cost(row.usd),
            f"{row.seconds:.1f} s",
        )
        for row in listed
    ]:
        header = ("RUN", "STARTED", "CASE", "OUTCOME", "CALLS", "TOKENS", "COST", "TIME")
        click.echo("\n".join(table(header, rows, numbers=header[4:])))
    else:
        click.echo(f"No {'matching ' * any(vars(which).values())}runs in {store().name}.", err=True)
    if next(found, None):
        click.echo(f"These are the latest {limit:,}; -n 0 lists them all.", err=True)
