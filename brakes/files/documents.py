"""Get the text out of letters, emails, Word files, PDFs and photos, and say what could not be read."""

import os
import re
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path, PurePath
from typing import Any

from brakes.errors import InputError
from brakes.files.content import Content
from brakes.files.items import BadRow, Reading, Row, checked_row, encodable
from brakes.files.pictures import PICTURE_TYPES, Scanner, picture_content
from brakes.files.text import HOLDS_NULS, MEGABYTE, codec, not_text
from brakes.schemas.case import MAX_CHARACTERS, MAX_DOCUMENTS, Case, Document

DOCUMENT_TYPES = (".txt", ".md", ".eml", ".docx", ".pdf", ".html", ".htm", *PICTURE_TYPES)
MAX_BYTES = 100 * MEGABYTE
MAX_ATTACHMENT_DEPTH = 10
_UNSEEN_MARKDOWN = re.compile(r"(?<!~)~~(?=[^\s~])[^~\n]+(?<=\S)~~(?!~)|<!--(?:(?!<!--).)*?-->", re.DOTALL)


@dataclass
class Papers:
    """The documents of one case, as they are gathered."""

    reading: Reading
    scanner: Scanner = field(default_factory=Scanner)
    documents: dict[str, Document] = field(default_factory=dict)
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
        if len(self.documents) > MAX_DOCUMENTS or sum(len(d.text) for d in self.documents.values()) > MAX_CHARACTERS:
            return
        try:
            if depth > MAX_ATTACHMENT_DEPTH:
                raise InputError(f"files may be attached to each other {MAX_ATTACHMENT_DEPTH} deep")
            read = self._extract(PurePath(name).suffix.lower(), content, encoding)
        except InputError as error:
            self.unreadable.append(f"{name}: {error}")
        except Exception as error:  # Each format's library has its own many ways to fail on a damaged file.
            self.unreadable.append(f"{name}: is damaged, or not what its extension says ({type(error).__name__})")
        else:
            self._keep(name, read, depth)
            for part in read.parts:
                self.add(encodable(f"{name}/{part.name}"), part.content, part.charset or encoding, depth + 1)

    def _keep(self, name: str, read: Content, depth: int) -> None:
        text = read.text if read.layout else encodable(read.text).replace("\r\n", "\n").replace("\r", "\n").strip()
        if text or read.unread:
            names = chain([name], (f"{name} ({copy})" for copy in count(2)))
            name = next(each for each in names if each not in self.documents)
            self.documents[name] = Document(
                name=name,
                text=text,
                layout=tuple(read.layout),
                doubtful=tuple(read.doubtful),
                unread=tuple(read.unread),
            )
        elif not (depth or read.parts):
            self.notes.append(
                f"{name}: is empty" if PurePath(name).suffix.lower() not in PICTURE_TYPES else f"{name}: holds no text"
            )

    def _extract(self, suffix: str, content: bytes, encoding: str) -> Content:
        match suffix:
            case ".txt" | ".csv" | ".tsv":
                return Content(_decode(content, encoding))
            case ".md":
                return Content(_UNSEEN_MARKDOWN.sub("", _decode(content, encoding)))
            case ".html" | ".htm":
                from brakes.files.markup import html_content

                return html_content(_decode(content, encoding))
            case ".pdf":
                from brakes.files.pdf import pdf_content

                return pdf_content(content, self.scanner)
            case ".docx":
                from brakes.files.word import word_content

                return word_content(content)
            case ".eml":
                from brakes.files.mail import mail_content

                return mail_content(content)
        if suffix in PICTURE_TYPES:
            return picture_content(content, self.scanner)
        raise InputError(f"cannot be read as a document; save it as one of {', '.join(DOCUMENT_TYPES[:5])}")

    def joined_to(self, case: Case, place: str) -> Row | BadRow:
        if self.unreadable and not self.reading.skip_unreadable:
            faults = ". ".join(self.unreadable[:5])
            return BadRow(case.id, place, f"{faults}. To go on without what is unread, pass --skip-unreadable")
        if not (self.documents or case.documents or case.fields):
            return BadRow(
                case.id, place, ". ".join([*self.unreadable, *self.notes][:5]) or "has no fields or documents"
            )
        return checked_row(self.added_to(case), place)

    def added_to(self, case: Case) -> dict[str, Any]:
        """The case with these documents too, still to be checked."""
        documents = [*case.documents, *self.documents.values()]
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
    documents = read_whole(Path(path), str(path), encoding).documents.values()
    if unread := [f"{each.name}: {part}" for each in documents for part in each.unread]:
        raise InputError(unread[0])
    return "\n\n".join(each.text for each in documents)


def read_whole(path: Path, name: str, encoding: str = "utf-8") -> Papers:
    """One file and its attachments, or an InputError if any cannot be read."""
    papers = Papers(Reading(encoding=encoding))
    papers.add_file(path, name)
    if papers.unreadable or not papers.documents:
        raise InputError((papers.unreadable or papers.notes)[0])
    return papers
