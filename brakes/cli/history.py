"""`brakes history`: who told a case what, when and why."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import click

from brakes.cli.filters import table
from brakes.wording import excerpt, printable, show_value

if TYPE_CHECKING:
    from brakes.storage.case_tables import EntryRow


@click.command("history")
@click.argument("case_id", metavar="CASE")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def command(case_id: str, as_json: bool) -> None:
    """List the answers, withdrawals and added documents of the case with this id, the oldest first."""
    import orjson

    from brakes.storage.cases import find_records

    histories = [[entry for _, entry in each.entries] for each in find_records([printable(case_id)]) if each.entries]
    if not histories:
        click.echo(printable(f"Nobody has answered a case with the id {excerpt(case_id)!r}."), err=True)
    for entries in reversed(histories):
        if as_json:
            click.echo(b"\n".join(orjson.dumps({"id": case_id} | _about(entry)) for entry in entries))
            continue
        if histories[1:]:  # Several people have had this id, or it was in doubt whether they were one.
            click.echo(f"Record {entries[0].record[:8]}")
        click.echo("\n".join(table(("WHEN", "WHO", "WHAT", "WHY", "POLICY", "RUN"), map(_row, entries))))


def _about(entry: "EntryRow") -> dict[str, Any]:
    import orjson

    return {
        "record": entry.record,
        "at": datetime.fromtimestamp(entry.at, UTC).isoformat(timespec="seconds"),
        "by": entry.person,
        "value": orjson.loads(entry.content).get("value"),
    } | {name: getattr(entry, name) for name in ("action", "subject", "reason", "policy", "policy_version", "run_id")}


def _row(entry: "EntryRow") -> tuple[str, ...]:
    verb = {"answer": "answered", "add_document": "added"}.get(entry.action, "withdrew")
    value = _about(entry)["value"]
    what = f"{verb} {entry.subject}" + ("" if value is None else f" = {show_value(value)}")
    when = f"{datetime.fromtimestamp(entry.at):%Y-%m-%d %H:%M}"
    return when, entry.person or "-", what, entry.reason or "-", entry.policy, entry.run_id[:8]
