"""`brakes init`: write a bundled example."""

import shlex
import shutil
from pathlib import Path

import click

from brakes.errors import InputError

SAMPLES = Path(__file__).parent.parent / "samples"
CASES = {
    "loan": ("applicants.csv", "letters"),
    "family-leave": ("applicants.csv", "letters"),
    "household": ("households.csv", "members.csv"),
    "payslip": ("applications",),
    "sales": ("leads.csv", "companies"),
}


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", type=click.Choice(list(CASES)), default="loan", show_default=True)
def command(folder: Path, example: str) -> None:
    """Write an example policy and its cases into DIR.

    The `payslip` example has a PDF and a photo, `household` has members and named values, and `sales`
    qualifies leads. All the cases are made up.
    """
    sample = SAMPLES / example
    for each in sorted(sample.iterdir()):
        if (folder / each.name).exists():
            raise InputError(f"{folder / each.name}: already exists; choose another folder")
    try:
        shutil.copytree(sample, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror or 'cannot be written'}") from None
    review = ["brakes", "review", *(str(folder / name) for name in ("policy.yaml", *CASES[example]))]
    click.echo(f"Wrote the {example} example. Review it with:\n  {shlex.join(review)}", err=True)
