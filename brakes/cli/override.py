"""`brakes override`: put a person's verdict in place of the policy's."""

import sys
from typing import Any

import click

from brakes.cli import exits


@click.command("override")
@click.argument("name", metavar="CASE")
@click.argument("outcome", type=click.Choice(["eligible", "ineligible", "withdraw"], case_sensitive=False))
@click.option("--by", metavar="NAME", envvar="BRAKES_USER", required=True, help="Who decides, unless BRAKES_USER says.")
@click.option("--reason", metavar="TEXT", required=True, help="Why. It is shown wherever the outcome is.")
@click.option("--json", "as_json", is_flag=True, help="Print the decision as one JSON object.")
def command(name: str, outcome: Any, by: str, reason: str, as_json: bool) -> None:
    """Decide a case yourself, whatever the policy says.

    CASE is a case id or a run id. No fact changes and no model is called. Every later review shows your verdict beside
    the policy's, until `withdraw` takes it back.
    """
    from brakes.batch.records.answering import Telling, tell
    from brakes.batch.records.finding import find_review
    from brakes.cli.answer import warn_if_not_kept
    from brakes.cli.display import describe
    from brakes.files import json_line

    review = find_review(name)
    warn_if_not_kept()
    decision = tell(None, review, Telling(override=outcome, by=by, reason=reason)).decision
    click.echo(json_line(decision).rstrip() if as_json else describe(decision))
    sys.exit(exits.ESCALATED if decision.outcome == "escalated" else exits.FINISHED)
