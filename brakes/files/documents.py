"""Gather a case's files as documents. Each part of a file is read, holds no text, or is named as unread."""

import os
import re
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import unquote

from xxhash import xxh3_128_hexdigest

from brakes.errors import BrakesError, InputError
from brakes.files.items import BadRow, Reading, Row, checked_row, encodable
from brakes.files.layout.content import MAX_DEPTH, Content, InnerFile
from brakes.files.layout.marks import DOUBT_CLOSES, DOUBT_OPENS
from brakes.files.layout.tick_boxes import text_with_boxes_first
from brakes.files.opening import HOLDS_NULS, MEGABYTE, codec, not_text
from brakes.files.scans.pictures import PICTURE_TYPES, Scanner, picture_content
from brakes.schemas.case import MAX_CHARACTERS, MAX_DOCUMENTS, Case, Document
from brakes.wording import excerpt

DOCUMENT_TYPES = (".txt", ".md", ".eml", ".msg", ".docx", ".pdf", ".html", ".htm", *PICTURE_TYPES)
MAX_BYTES = 100 * MEGABYTE
# Letters struck out by a combining stroke, a terminal's colour codes, and characters that take no room.
_UNSEEN = re.compile(".[\u0335\u0336]|\x1b\\[[\\d;]*m|[\x01-\x08\x0e-\x1b\xad\u200b\u2060\ufeff\U000e0000-\U000e007f]")


@dataclass
class Papers:
    """The documents of one case, as they are gathered."""

    reading: Reading
    scanner: Scanner = field(default_factory=Scanner)
    # The names of the case's files, to which a page may link.
    beside: frozenset[str] = frozenset()
    documents: dict[str, Document] = field(default_factory=dict)
    unopened: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    _characters: int = 0

    def add_file(self, path: Path, name: str) -> None:
        name = encodable(name)
        try:
            if path.stat().st_size > MAX_BYTES:
                self._fail(name, f"a document may have {MAX_BYTES // MEGABYTE} MB")
            elif path.is_file():
                self._add(InnerFile(name, path.read_bytes(), self.reading.encoding), 0, path)
            else:
                self._fail(name, "is not a regular file")
        except OSError as error:
            self._fail(name, str(error.strerror))

    def _add(self, part: InnerFile, depth: int, path: Path | None = None) -> None:
        # Past a limit the case is refused, so reading more would only delay that.
        if len(self.documents) > MAX_DOCUMENTS or self._characters > MAX_CHARACTERS:
            return
        digest = xxh3_128_hexdigest(part.content) if isinstance(part.content, bytes) else None
        try:
            if depth > MAX_DEPTH:
                raise InputError(f"files may be attached to each other {MAX_DEPTH} deep")
            read = _read(part, self.scanner)
        except InputError as error:
            self._fail(part.name, str(error), digest)
        except BrakesError:  # The store of scans has failed, and not the file.
            raise
        except Exception as error:  # Each format's library has its own many ways to fail on a damaged file.
            self._fail(part.name, f"is damaged, or not what its extension says ({type(error).__name__})", digest)
        else:
            if digest and isinstance(part.content, bytes):
                # A picture that is shown cropped has its text placed on what is left of it.
                angles = [] if part.crop and any(part.crop) else read.angles
                self.scanner.keep_original(digest, path or part.content, angles)
            if not self._keep(part.name, read, digest) and not depth:
                is_picture = PurePath(part.name).suffix.lower() in PICTURE_TYPES
                self.empty.append(f"{part.name}: {'holds no text' if is_picture or read.parts else 'is empty'}")
            before = len(self.documents)
            for inner in read.parts:
                name = encodable(f"{part.name}/{inner.name}")
                self._add(inner._replace(name=name, charset=inner.charset or part.charset), depth + 1)
            if len(self.documents) > before and not depth:
                self.empty = [note for note in self.empty if not note.startswith(f"{part.name}: ")]

    def _fail(self, name: str, cause: str, digest: str | None = None) -> None:
        self.unopened.append(f"{name}: {cause}")
        self._keep(name, Content(unread=[cause]), digest)

    def _keep(self, name: str, read: Content, digest: str | None) -> bool:
        text, doubtful = (read.text, read.doubtful) if read.layout else _finished(read.text)
        linked = {PurePath(unquote(link).partition("?")[0].replace("\\", "/")).name or link for link in read.links}
        absent = excerpt(", ".join(sorted(linked - self.beside)))
        unread = [*read.unread, *([f"it shows {absent}, which is not in the file"] if absent else [])]
        if not (text or unread):
            return False
        names = chain([name], (f"{name} ({copy})" for copy in count(2)))
        name = next(each for each in names if each not in self.documents)
        self.documents[name] = Document(
            name=name,
            text=text,
            digest=digest,
            layout=tuple(read.layout),
            doubtful=tuple(doubtful),
            unread=tuple(map(encodable, dict.fromkeys(unread))),
        )
        self._characters += len(text)
        return True

    @property
    def fault(self) -> str | None:
        """Why there is nothing to review, if no file could even be opened."""
        if len(self.documents) > len(self.unopened):
            return None
        return ". ".join([*self.unopened, *self.empty][:5]) or "has no fields or documents"

    def joined_to(self, case: Case, place: str) -> Row | BadRow:
        if self.fault and not (case.documents or case.fields):
            return BadRow(case.id, place, self.fault)
        return checked_row(self.added_to(case), place)

    def added_to(self, case: Case) -> dict[str, Any]:
        """The case with these documents too, still to be checked."""
        documents = [*case.documents, *self.documents.values()]
        return dict(case) | {"documents": documents, "unread": (*case.unread, *self.empty)}


def _read(part: InnerFile, scanner: Scanner) -> Content:
    content = part.content
    if isinstance(content, Content):
        return content
    match suffix := PurePath(part.name).suffix.lower():
        case ".txt" | ".json" | ".ics" | ".vcf":
            return Content(_decode(content, part.charset))
        case ".csv" | ".tsv":
            from brakes.files.office.sheets import delimited_content

            return delimited_content(_decode(content, part.charset))
        case ".xlsx" | ".xlsm":
            from brakes.files.office.sheets import workbook_content

            return workbook_content(content)
        case ".md":
            from brakes.files.html.markup import markdown_content

            return markdown_content(_decode(content, part.charset))
        case ".html" | ".htm":
            from brakes.files.html.markup import declared_encoding, html_content

            return html_content(_decode(content, declared_encoding(content) or part.charset))
        case ".pdf":
            from brakes.files.pdf.pages import pdf_content

            return pdf_content(content, scanner)
        case ".docx":
            from brakes.files.office.word import word_content

            return word_content(content)
        case ".eml" | ".mht":
            from brakes.files.mail.mime import mail_content

            return mail_content(content)
        case ".msg":
            from brakes.files.mail.outlook import outlook_content

            return outlook_content(content)
    if suffix in PICTURE_TYPES:
        return picture_content(content, scanner, part.crop)
    if PurePath(part.name).name.startswith("activeX"):
        raise InputError("is a form's control, which only Office shows; print the file to a PDF")
    raise InputError("cannot be read as a document; save it as a PDF, a picture, .docx, .xlsx or .txt")


def _decode(content: bytes, encoding: str | None) -> str:
    try:
        text = content.decode(codec(encoding or "utf-8"))
    except UnicodeError:
        raise InputError(not_text(encoding or "utf-8")) from None
    if "\0" in text:
        raise InputError(HOLDS_NULS)
    return text


def _finished(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The text of a format with no pages, and its doubtful stretches."""
    text = _UNSEEN.sub("", encodable(text).replace("\r\n", "\n").replace("\r", "\n")).strip()
    pieces = re.split(f"([{DOUBT_OPENS}{DOUBT_CLOSES}])", text_with_boxes_first(text))
    doubtful, end = [], 0
    for mark, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        end += len(piece)
        if mark == DOUBT_OPENS:
            doubtful.append((end - len(piece), end))
    return "".join(pieces[::2]), doubtful


def read_text(path: str | os.PathLike[str], encoding: str = "utf-8") -> str:
    """All the text of one document, or an InputError."""
    documents = read_whole(Path(path), str(path), encoding).documents.values()
    if unread := [f"{each.name}: {part}" for each in documents for part in each.unread]:
        raise InputError(unread[0])
    return "\n\n".join(each.text for each in documents)


def read_whole(path: Path, name: str, encoding: str = "utf-8", scanner: Scanner | None = None) -> Papers:
    """One file and its attachments, or an InputError if it cannot be opened or holds nothing."""
    papers = Papers(Reading(encoding=encoding), scanner or Scanner())
    papers.add_file(path, name)
    if papers.fault:
        raise InputError(papers.fault)
    return papers
