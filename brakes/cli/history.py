"""`brakes history`: who told a case what, when and why."""

from typing import TYPE_CHECKING, Any

import click

from brakes.cli.filters import table
from brakes.wording import excerpt, printable

if TYPE_CHECKING:
    from brakes.batch.records.history import Event


@click.command("history")
@click.argument("case_id", metavar="CASE")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def command(case_id: str, as_json: bool) -> None:
    """List the answers, withdrawals, added documents and overrides of the case with this id, the oldest first."""
    import orjson

    from brakes.batch.records.history import events
    from brakes.storage.cases import find_records

    histories = [[entry for _, entry in each.entries] for each in find_records([printable(case_id)]) if each.entries]
    if not histories:
        click.echo(printable(f"Nobody has answered a case with the id {excerpt(case_id)!r}."), err=True)
    for entries in reversed(histories):
        if as_json:
            whose = {"id": case_id, "record": entries[0].record}
            click.echo(b"\n".join(orjson.dumps(whose | _about(each)) for each in events(entries)))
            continue
        if histories[1:]:  # Several people have had this id, or it was in doubt whether they were one.
            click.echo(f"Record {entries[0].record[:8]}")
        click.echo("\n".join(table(("WHEN", "WHO", "WHAT", "WHY", "POLICY", "RUN"), map(_row, events(entries)))))


def _about(event: "Event") -> dict[str, Any]:
    about = event._asdict() | {"at": event.at.isoformat(timespec="seconds")}
    return {name: each for name, each in about.items() if name != "what"}


def _row(event: "Event") -> tuple[str, ...]:
    what, when = event.what + " (undone)" * event.undone, f"{event.at.astimezone():%Y-%m-%d %H:%M}"
    return when, event.by or "-", what, event.reason or "-", event.policy, event.run_id[:8]
