"""`brakes export`: turn a recorded review into a test."""

import shlex
from pathlib import Path

import click

from brakes.wording import printable


@click.command("export")
@click.argument("run")
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default="tests")
@click.option("--name", help="Of the two files. By default, the case's id.")
@click.option("--origin", metavar="TEXT", help="Say where the replies came from, such as that they were constructed.")
def command(run: str, folder: Path, name: str | None, origin: str | None) -> None:
    """Write RUN into DIR as a fixture and a pytest test.

    DIR is `tests` by default. The fixture holds the whole case, so take personal data out before you commit it.
    """
    from brakes.replay.export import export
    from brakes.replay.fixture import load_fixture

    fixture = load_fixture(run)
    if origin:
        fixture = fixture.model_copy(update={"origin": origin})
    data, test = export(fixture, folder, name or fixture.case.id)
    click.echo(
        printable(f"Wrote {data}, which holds the case's text, and its test:\n  pytest {shlex.quote(str(test))}")
    )
