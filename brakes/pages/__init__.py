"""HTML for a page or a notebook. Every value is escaped, so what a case or a model wrote stays text."""

import re
from functools import cache
from typing import TYPE_CHECKING

from brakes.wording import counted, excerpt, printable, show_cost, show_value

if TYPE_CHECKING:
    import jinja2

# Of one payload. A graph's state can be megabytes at every step, and `brakes show --step` prints it whole.
MAX_CHARACTERS = 20_000
_BREAKS = re.compile(r"\r\n?|[\v\f]")


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # Most commands draw no page, and start sooner without it.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "templates"),
        autoescape=True,
        finalize=visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "clip": _clip,
        "cost": show_cost,
        "counted": counted,
        "excerpt": excerpt,
        "grouped": "{:,}".format,
        "took": _took,
        "value": show_value,
    }
    return environment


def visible(value: object) -> object:
    is_markup = hasattr(value, "__html__")
    return printable(_BREAKS.sub("\n", value)) if isinstance(value, str) and not is_markup else value


def _clip(text: str) -> str:
    rest = len(text) - MAX_CHARACTERS
    return text if rest <= 0 else f"{text[:MAX_CHARACTERS]}\n… and {counted(rest, 'more character')}"


def _took(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 0.1 else f"{seconds * 1000:.0f} ms" if seconds >= 0.001 else "<1 ms"
