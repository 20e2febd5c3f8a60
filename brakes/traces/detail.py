"""How much is recorded."""

import os
from typing import Literal, cast, get_args

from brakes.errors import SetupError
from brakes.wording import excerpt, suggest

Detail = Literal["full", "no-payloads", "off"]
_DETAILS = get_args(Detail)


def detail() -> Detail:
    """A misspelt setting is refused, since guessing could store text that was meant to be left out."""
    given = os.environ.get("BRAKES_TRACES", "").strip().lower() or "full"
    if given not in _DETAILS:
        raise SetupError(f"BRAKES_TRACES: {excerpt(given)!r} is not allowed" + suggest(given, _DETAILS))
    return cast(Detail, given)
