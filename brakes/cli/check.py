"""`brakes check`: run a policy's examples, and look for faults in it."""

import json
from datetime import date
from pathlib import Path

import click

from brakes.cli.exits import CHECK_FAILED
from brakes.wording import counted, show_line


@click.command("check")
@click.argument("path", metavar="POLICY", type=click.Path(path_type=Path), required=False)
@click.option("--schema", is_flag=True, help="Print the JSON Schema of a policy, for an editor.")
def command(path: Path | None, schema: bool) -> None:
    """Run the examples in POLICY, and report a criterion that can never be met or a fact that nothing uses.

    It reads no documents and calls no model. The exit code is 1 if there is an error, and 0 if there are only warnings.
    """
    from brakes.rules.checking import problems_in
    from brakes.schemas.policy import Policy
    from brakes.schemas.policy_file import editor_schema, load_placed

    if schema:
        click.echo(json.dumps(editor_schema(), indent=2))
        return
    if path is None:
        raise click.UsageError("Missing argument 'POLICY'.")
    policy, where = load_placed(Policy, path)
    problems = list(problems_in(policy, date.today()))
    for level, place, message in problems:
        click.echo(show_line(f"{where(place)}: {level}: {'.'.join(map(str, place))}: {message}"))
    errors = [each for each in problems if each.level == "error"]
    passed = len(policy.examples) - len({each.place for each in errors if each.place[0] == "examples"})
    found = f"{counted(len(errors), 'error')}, {counted(len(problems) - len(errors), 'warning')}"
    click.echo(f"{passed} of {counted(len(policy.examples), 'example')} passed; {found}.")
    if errors:
        raise SystemExit(CHECK_FAILED)
