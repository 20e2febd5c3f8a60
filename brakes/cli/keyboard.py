"""Read a line that one key can end."""

import os
import sys

import click


def read_line(prompt: str, ends_at: str | None = None) -> str:
    """On a terminal, the key `ends_at` ends the line as Enter does, and is part of it."""
    if ends_at is None or sys.platform == "win32" or not sys.stdin.isatty():
        return str(click.prompt(prompt, "", show_default=False, err=True))
    import termios

    terminal = sys.stdin.fileno()
    before, during = termios.tcgetattr(terminal), termios.tcgetattr(terminal)
    during[-1][termios.VEOL] = ends_at.encode()  # The terminal still does the echoing and the erasing.
    termios.tcsetattr(terminal, termios.TCSANOW, during)
    try:
        click.echo(f"{prompt}: ", nl=False, err=True)
        typed = os.read(terminal, 4096).decode(sys.stdin.encoding, "replace")
    finally:
        termios.tcsetattr(terminal, termios.TCSANOW, before)
    if not typed:
        raise click.Abort
    if not typed.endswith("\n"):
        click.echo(err=True)
    return typed
