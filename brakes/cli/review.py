"""`brakes review`: decide cases against a policy."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from brakes.cli import exits
from brakes.cli.reading import reading_options
from brakes.cli.running import running_options
from brakes.wording import printable


@click.command("review")
@click.argument("policy_path", metavar="POLICY", type=click.Path(path_type=Path))
@click.argument("paths", metavar="CASES...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.option("--out", type=click.Path(path_type=Path), metavar="FILE", help="Write a .csv, .xlsx or .jsonl file.")
@running_options
@reading_options
def command(policy_path: Path, paths: tuple[Path, ...], as_json: bool, out: Path, context: Any, reading: Any) -> None:
    """Decide each case in CASES against POLICY."""
    from brakes.batch import review_cases
    from brakes.cli.display import describe
    from brakes.files import BadRow, Notice, json_line, open_results, read_cases
    from brakes.schemas.policy_file import load_policy

    policy = load_policy(policy_path)
    cases = read_cases(paths, policy, reading)

    def rows() -> Any:
        for item in cases:
            if isinstance(item, Notice):
                click.echo(printable(str(item)), err=True)
            else:
                yield item

    outcomes = set()
    with open_results(out, policy, [policy_path, *paths, reading.documents]) if out else nullcontext() as write:
        for result in review_cases(policy, rows(), context):
            outcomes.add("error" if isinstance(result, BadRow) else result.outcome)
            if write:
                write(result)
            if as_json:
                sys.stdout.buffer.write(json_line(result))
            if isinstance(result, BadRow):
                click.echo(printable(str(result)), err=True)
            elif not (as_json or out):
                click.echo(describe(result) + "\n")
    sys.exit(exits.BAD_INPUT if "error" in outcomes else exits.ESCALATED if "escalated" in outcomes else 0)
