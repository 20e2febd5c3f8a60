"""Read an expression's text, and explain the slips that people make in it."""

import ast
import re

from brakes.wording import excerpt

MAX_LENGTH = 20_000

_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_THOUSANDS = r"\d,\d{3}\b"
# Python reads these, but not as their author means them.
_TRAPS = {
    _THOUSANDS: "write numbers plainly, as 40000, and put a space after each comma of a list",
    r"\b\d{4}-\d\d-\d\d\b": 'write a date as date("2026-01-31")',
    r"#": "a comment would hide the rest of the expression; put it on a line above",
    r'"" *""': "put a comma between quoted values",
    r"\b[\d.]+[eE][-+]?\d{3}": "a number's exponent may have two digits",
}
_HINTS = {
    r"[$£€]|\d\s*%|\dk\b": "write numbers plainly, as 40000 or 0.35",
    r"=>|=<|[≥≤≠]|<>": "write >=, <= or !=",
    r"(?<![<>=!])(?<!default)=(?!=)": "compare with ==",
    r"&|\||!(?!=)|\b(AND|OR|NOT|IN)\b": "write and, or, not, in",
    r"\.get\(": "give the table the key `otherwise`",
    r"\[\d*:\d*\]": 'test the start of text as postcode.startswith("E1")',
    r"[–—−×÷]": "write -, * and /",
    r"[“”‘’]": "use straight quotes",
}


def read_syntax(text: str) -> tuple[str, ast.expr]:
    """The text on one line, and its syntax. Raises ValueError with the cause."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"an expression may have {MAX_LENGTH:,} characters; split it into criteria")
    source = re.sub(r"\s", " ", text).strip()
    for pattern, hint in _TRAPS.items():
        if re.search(pattern, _QUOTED.sub('""', source)):
            raise ValueError(f"cannot read {excerpt(source)!r}; {hint}")
    try:
        return source, ast.parse(source, mode="eval").body
    except SyntaxError as error:
        raise unreadable(source, error.msg) from None


def comma_slip(text: str) -> str | None:
    """What to tell the author of a list such as [1,500, 2,500], which YAML reads as four numbers."""
    return _TRAPS[_THOUSANDS] if re.search(_THOUSANDS, _QUOTED.sub('""', text)) else None


def unreadable(source: str, cause: str) -> ValueError:
    hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, source)]
    return ValueError(f"cannot read {excerpt(source)!r}; {hints[0] if hints else cause}")
