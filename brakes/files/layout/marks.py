"""One way to write, in every format, what a page shows by other means than letters."""

import re
from functools import lru_cache

TICKED, UNTICKED = "☒", "☐"
BOXES = (TICKED, UNTICKED)
TICKS = frozenset("xX✓✔✗✘×•●")
BOX_SPELLINGS = str.maketrans(dict.fromkeys("☑🗹🗷🗵⊠⌧◉🔘", TICKED) | dict.fromkeys("□▢◻⬜❏❐❑❒🞎🞏🞐◯", UNTICKED))
# In points. Nobody reads smaller type.
SMALLEST_TYPE = 2.1
# Out of 255, in the channel that differs most. Nobody sees fainter ink.
FAINTEST = 20
# Around text that a reader may not be able to see, until its offsets are known.
DOUBT_OPENS, DOUBT_CLOSES = "\ufdd0", "\ufdd1"

Colour = tuple[int, ...]
WHITE, BLACK = (255, 255, 255), (0, 0, 0)

# By font and character code: ticked boxes, empty boxes, ticks and crosses.
_SYMBOLS = {
    font: {code: shown for codes, shown in zip(kinds, (*BOXES, "✓", "✗"), strict=True) for code in codes}
    for font, kinds in {
        "wingdings2": (b"QRSTUV\x9d\x9e", b"*\x99\x9a\xa3\xa4", b"P", b"O"),
        "wingdings3": (b"", b"", b"", b""),
        "wingdings": (b"\xfd\xfex\xa4", b"\xa8opqr\xa1m", b"\xfc", b"\xfb"),
        "webdings": (b"", b"c", b"a", b"r"),
        "zapfdingbats": (b"", b"opqrm", b"34", b"5678"),
    }.items()
}
_RAISED = str.maketrans("0123456789+-−()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾")


def symbols(text: str, font: str) -> str:
    """The text as it shows in this font. A font of symbols has pictures in place of letters."""
    if (table := _symbols_of(font)) is None:
        return text
    # Their characters are stored by code, or by that code in the private use area.
    codes = (ord(letter) - 0xF000 if "\uf000" <= letter <= "\uf0ff" else ord(letter) for letter in text)
    return "".join(table.get(code, "•" if 32 < code < 256 else chr(code)) for code in codes)


@lru_cache(maxsize=256)
def _symbols_of(font: str) -> dict[int, str] | None:
    name = re.sub(r"[\W_]", "", font.rpartition("+")[2]).casefold()
    return next((table for start, table in _SYMBOLS.items() if name.startswith(start)), None)


def raised(text: str) -> str:
    """Written so that a footnote's mark cannot become a digit of the amount before it, or its `k` or `m`."""
    return f" [{text}]" if len(text) == 1 and text.isascii() and text.isalpha() else text.translate(_RAISED)


def doubted(text: str) -> str:
    return f"{DOUBT_OPENS}{text}{DOUBT_CLOSES}" if text.strip() else text


def is_alike(ink: Colour, ground: Colour) -> bool:
    return max(abs(first - second) for first, second in zip(ink, ground, strict=True)) < FAINTEST


def hex_colour(digits: str) -> Colour | None:
    """From `RRGGBB`, with any opacity before it."""
    return tuple(bytes.fromhex(digits[-6:])) if re.fullmatch(r"(?:[0-9A-Fa-f]{2}){3,4}", digits) else None
