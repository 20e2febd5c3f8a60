"""Exit codes, shared by every command."""

import click

FINISHED = 0
CHECK_FAILED = 1
BAD_INPUT = 2
ESCALATED = 3
INTERRUPTED = 130


class BadInput(click.ClickException):
    exit_code = BAD_INPUT
