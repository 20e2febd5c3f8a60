"""`brakes prune`: delete recorded runs."""

import click

from brakes.cli.filters import Moment
from brakes.errors import InputError
from brakes.wording import counted


@click.command("prune")
@click.option("--older-than", "before", type=Moment(), help="Runs older than this, such as 30d or 2026-03-31.")
@click.option("--case", "cases", metavar="ID", multiple=True, help="Every run of this case. May be repeated.")
@click.option("--all", "everything", is_flag=True, help="Every run.")
def command(before: float | None, cases: tuple[str, ...], everything: bool) -> None:
    """Delete recorded runs for good, with their documents, replies and decisions, and what people told their cases.

    --older-than keeps the answers of a case that was reviewed or answered since. Given with --case, it deletes what
    matches both. What was spent stays in the ledger.
    """
    from brakes.storage.trace_tables import store
    from brakes.traces.pruning import prune

    if everything == (before is not None or bool(cases)):
        raise InputError("say which runs to delete: --older-than AGE, --case ID, or else --all")
    runs, records = prune(cases, before)
    answers = f" and the answers of {counted(records, 'case')}" if records else ""
    click.echo(f"Deleted {counted(runs, 'run')}{answers} from {store().name}.")
