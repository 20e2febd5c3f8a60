"""Find a quote in a document."""

import re
from collections.abc import Iterator

from brakes.schemas.case import Document
from brakes.schemas.decision import Quote

MAX_QUOTE = 1_000
_MAX_OCCURRENCES = 50
_SENTENCE_REACH = 300

# Models retype these, and a PDF breaks lines anywhere. Neither makes a quote invented.
_ALIKE = {mark: f"[{group}]" for group in ("'‘’", '"“”', "-–—−") for mark in group}
# A line of a form has no full stop. A wrapped sentence goes on in lower case, or after a colon or comma.
_SENTENCE_END = re.compile(r"[.!?]\s|\n\s*\n|(?<![:,\s])[ \t\r]{0,3}\n(?![a-z])")


def find_quote(document: Document, quote: str) -> Iterator[Quote]:
    """Each place where the quote stands as whole words, in the document's own characters."""
    words = quote.split()
    if len(quote) > MAX_QUOTE or not any(map(str.isalnum, quote)):
        return
    text, found = document.text, 0
    for start, end in _spans(text, words):
        if not (_splits_word(text, start) or _splits_word(text, end)):
            yield Quote(document=document.name, quote=text[start:end], start=start, end=end)
            if (found := found + 1) == _MAX_OCCURRENCES:
                return


def _spans(text: str, words: list[str]) -> Iterator[tuple[int, int]]:
    # Compiling the pattern costs more than the rest of the checks together, and most quotes are exact.
    exact = " ".join(words)
    if (first := text.find(exact)) >= 0:
        yield first, first + len(exact)
    pattern = r"\s+".join("".join(_ALIKE.get(letter) or re.escape(letter) for letter in word) for word in words)
    yield from (match.span() for match in re.finditer(pattern, text, re.IGNORECASE) if match.start() != first)


def _splits_word(text: str, at: int) -> bool:
    # Scripts from U+0E00 up, Thai and Chinese among them, put no spaces between words.
    return 0 < at < len(text) and all(letter.isalnum() and letter < "\u0e00" for letter in text[at - 1 : at + 1])


def sentence_around(text: str, start: int, end: int) -> str:
    """The span, widened to the sentences that it lies in."""
    left = max(0, start - _SENTENCE_REACH)
    left = max((match.end() for match in _SENTENCE_END.finditer(text, left, start)), default=left)
    right = _SENTENCE_END.search(text, max(start, end - 1), end + _SENTENCE_REACH)
    return text[left : right.end() if right else end + _SENTENCE_REACH]
