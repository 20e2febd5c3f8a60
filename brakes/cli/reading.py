"""The options that say how to read cases, shared by the commands that do."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]

_CONVENTIONS = (
    click.option(
        "--date-order", type=click.Choice(["dmy", "mdy"], case_sensitive=False), help="How to read 03/04/2026."
    ),
    click.option("--decimal-mark", type=click.Choice([".", ","]), help="How to read 1.234."),
)
_READING = (
    click.option(
        "--documents",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        metavar="DIR",
        help="Give each case the files in DIR/ID/, or DIR/ID.pdf and the like.",
    ),
    click.option("--id-column", metavar="NAME", help="The column that names each case."),
    click.option(
        "--text-column", "text_columns", metavar="NAME", multiple=True, help="A column to read as a document."
    ),
    click.option("--columns", metavar="A,B,C", help="Name the columns of a table that has no header."),
    click.option(
        "--sheet", "sheets", metavar="NAME", multiple=True, help="A sheet of a workbook that holds the cases."
    ),
    click.option("--encoding", metavar="NAME", default="utf-8", show_default=True, help="The encoding of text files."),
)


def convention_options(command: Command) -> Command:
    """Adds the options that settle ambiguous values, and passes them as `conventions`."""

    @wraps(command)
    def with_conventions(*args: Any, date_order: Any, decimal_mark: Any, **kwargs: Any) -> Any:
        from brakes.schemas.values import Conventions

        return command(*args, conventions=Conventions(date_order, decimal_mark), **kwargs)

    return with_options(with_conventions, _CONVENTIONS)


def reading_options(command: Command) -> Command:
    """Adds every option about reading, and passes them as `reading`."""

    @wraps(command)
    def with_reading(*args: Any, **kwargs: Any) -> Any:

        from brakes.files import Reading

        kwargs["columns"] = tuple(kwargs["columns"].split(",")) if kwargs["columns"] else ()
        reading = Reading(**{field.name: kwargs.pop(field.name) for field in fields(Reading)})
        return command(*args, reading=reading, **kwargs)

    return with_options(convention_options(with_reading), _READING)


def with_options(command: Command, options: tuple[Callable[[Command], Command], ...]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command
