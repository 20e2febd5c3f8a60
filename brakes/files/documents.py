"""Get the text out of letters, emails, Word files and PDFs, and say what could not be read."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from brakes.errors import InputError
from brakes.files.items import BadRow, Reading, Row, checked_row, encodable
from brakes.files.text import HOLDS_NULS, MEGABYTE, codec, not_text
from brakes.schemas.case import MAX_CHARACTERS, MAX_DOCUMENTS, Case

DOCUMENT_TYPES = (".txt", ".md", ".eml", ".docx", ".pdf", ".html", ".htm")
MAX_BYTES = 100 * MEGABYTE
MAX_ATTACHMENT_DEPTH = 10
_IMAGES = (".jpg", ".jpeg", ".png", ".gif", ".tif", ".tiff", ".heic", ".bmp", ".webp")
_UNSEEN_MARKDOWN = re.compile(r"(?<!~)~~(?=[^\s~])[^~\n]+(?<=\S)~~(?!~)|<!--(?:(?!<!--).)*?-->", re.DOTALL)


@dataclass
class Papers:
    """The documents of one case, as they are gathered."""

    reading: Reading
    texts: dict[str, str] = field(default_factory=dict)
    # Any of these could hold what decides the case, so by default they make it a bad row.
    unreadable: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add_file(self, path: Path, name: str) -> None:
        name = encodable(name)
        try:
            if path.stat().st_size > MAX_BYTES:
                self.unreadable.append(f"{name}: a document may have {MAX_BYTES // MEGABYTE} MB")
            elif path.is_file():
                self.add(name, path.read_bytes(), self.reading.encoding)
            else:
                self.unreadable.append(f"{name}: is not a regular file")
        except OSError as error:
            self.unreadable.append(f"{name}: {error.strerror}")

    def add(self, name: str, content: bytes, encoding: str, depth: int = 0) -> None:
        # Past a limit the case is refused, so reading more would only delay that.
        if len(self.texts) > MAX_DOCUMENTS or sum(map(len, self.texts.values())) > MAX_CHARACTERS:
            return
        try:
            text = self._extract(name, content, encoding, depth)
        except InputError as error:
            self.unreadable.append(f"{name}: {error}")
        except Exception as error:  # Each format's library has its own many ways to fail on a damaged file.
            self.unreadable.append(f"{name}: is damaged, or not what its extension says ({type(error).__name__})")
        else:
            if text := encodable(text).replace("\r\n", "\n").replace("\r", "\n").strip():
                self.texts[name if name not in self.texts else f"{name} ({len(self.texts) + 1})"] = text
            else:
                self.notes.append(f"{name}: is empty")

    def _extract(self, name: str, content: bytes, encoding: str, depth: int) -> str:
        match suffix := PurePath(name).suffix.lower():
            case ".txt" | ".csv" | ".tsv":
                return _decode(content, encoding)
            case ".md":
                return _UNSEEN_MARKDOWN.sub("", _decode(content, encoding))
            case ".html" | ".htm":
                from brakes.files.markup import html_text

                return html_text(_decode(content, encoding))
            case ".pdf":
                from brakes.files.pdf import pdf_text

                text, fault = pdf_text(content)
                self.unreadable += [f"{name}: {fault}"] if fault else []
                return text
            case ".docx":
                from brakes.files.word import word_text

                text, pictures = word_text(content)
                self.notes += [f"{name}: its pictures were not read"] if pictures else []
                return text
            case ".eml":
                from brakes.files.mail import read_mail

                if depth > MAX_ATTACHMENT_DEPTH:
                    raise InputError(f"emails may be attached to each other {MAX_ATTACHMENT_DEPTH} deep")
                mail = read_mail(content)
                self.notes += [f"{name}: its pictures were not read"] if mail.pictures else []
                for each in mail.attachments:
                    self.add(encodable(f"{name}/{each.name}"), each.content, each.charset or encoding, depth + 1)
                return mail.text
        if suffix in _IMAGES:
            raise InputError("is a picture, with no text; run OCR on it")
        raise InputError(f"cannot be read as a document; save it as one of {', '.join(DOCUMENT_TYPES[:5])}")

    def joined_to(self, case: Case, place: str) -> Row | BadRow:
        if self.unreadable and not self.reading.skip_unreadable:
            faults = ". ".join(self.unreadable[:5])
            return BadRow(case.id, place, f"{faults}. To go on without what is unread, pass --skip-unreadable")
        if not (self.texts or case.documents or case.fields):
            return BadRow(
                case.id, place, ". ".join([*self.unreadable, *self.notes][:5]) or "has no fields or documents"
            )
        return checked_row(self.added_to(case), place)

    def added_to(self, case: Case) -> dict[str, Any]:
        """The case with these documents too, still to be checked."""
        documents = [*case.documents, *({"name": name, "text": text} for name, text in self.texts.items())]
        unread = (*case.unread, *(f"not read: {fault}" for fault in self.unreadable), *self.notes)
        return dict(case) | {"documents": documents, "unread": unread}


def _decode(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(codec(encoding))
    except UnicodeError:
        raise InputError(not_text(encoding)) from None
    if "\0" in text:
        raise InputError(HOLDS_NULS)
    return text


def read_text(path: str | os.PathLike[str], encoding: str = "utf-8") -> str:
    """All the text of one document, or an InputError."""
    return "\n\n".join(read_whole(Path(path), str(path), encoding).texts.values())


def read_whole(path: Path, name: str, encoding: str = "utf-8") -> Papers:
    """One file and its attachments, or an InputError if any cannot be read."""
    papers = Papers(Reading(encoding=encoding))
    papers.add_file(path, name)
    if papers.unreadable or not papers.texts:
        raise InputError((papers.unreadable or papers.notes)[0])
    return papers
