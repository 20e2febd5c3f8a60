"""The text of a Word file: its body, tables, text boxes, headers, footers, footnotes and comments."""

import io
from typing import Any

import docx
from docx.oxml import parse_xml

from brakes.errors import InputError
from brakes.files.office import open_archive
from brakes.files.text import MEGABYTE

MAX_UNPACKED = 100 * MEGABYTE
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, tracked deletions, and the second copy of each text box that is kept for old readers.
_UNSEEN = {"pPr", "rPr", "del", "moveFrom", "Fallback"}


def word_text(content: bytes) -> tuple[str, bool]:
    """The text, and whether there are pictures beside it."""
    open_archive(io.BytesIO(content), ".docx", MAX_UNPACKED).close()
    document = docx.Document(io.BytesIO(content))
    links = [link for link in document.part.rels.values() if not link.is_external]

    def parts(*kinds: str) -> list[Any]:
        return [link.target_part for link in links if link.reltype.rpartition("/")[2] in kinds]

    if parts("aFChunk"):
        raise InputError("holds another file that Word has yet to merge; open it in Word and save it")
    texts = [
        *(_text(parse_xml(part.blob)) for part in parts("header")),
        _text(document.element),
        *(_text(parse_xml(part.blob)) for part in parts("footnotes", "endnotes", "comments", "footer")),
    ]
    text = "\n\n".join(dict.fromkeys(filter(None, map(str.strip, texts))))
    if not text and parts("image"):
        raise InputError("holds pictures and no text; run OCR on it")
    return text, bool(parts("image"))


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _text(element: Any) -> str:
    name = _name(element)
    if name == "t":
        return element.text or ""
    if name in _UNSEEN or name in _CHARACTERS:
        return _CHARACTERS.get(name, "")
    if name == "checkBox":
        states = {_name(child): next(iter(child.values()), "1") for child in element}
        return "☒ " if states.get("checked", states.get("default")) in ("1", "true") else "☐ "
    if name == "tr":
        # A row stays on one line, so that a label and its value can be quoted together.
        return " | ".join(filter(None, (" ".join(_text(cell).split()) for cell in element))) + "\n"
    return "".join(map(_text, element)) + ("\n" if name == "p" else "")
