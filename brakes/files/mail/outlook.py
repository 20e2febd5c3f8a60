"""An Outlook .msg file: a compound file with a stream for each property of the message (MS-OXMSG)."""

import io
import re
import struct
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from typing import Any

import compressed_rtf
import olefile

from brakes.errors import InputError
from brakes.files.html.markup import html_content
from brakes.files.layout.content import MAX_DEPTH, Content, InnerFile
from brakes.files.layout.marks import doubted
from brakes.files.mail.mime import HEADERS, add_body, attachment_name, drop_links_to
from brakes.files.mail.rtf import html_within

_SUBJECT, _SENT, _SENDER, _SENDER_ADDRESS, _TO = 0x0037, 0x0039, 0x0C1A, 0x5D01, 0x0E04
_BODY, _RTF, _HTML, _HTML_CODE_PAGE, _CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE, 0x3FFD
_DATA, _NAMES, _MIME_TYPE, _CONTENT_ID = 0x3701, (0x3707, 0x3704, 0x3001), 0x370E, 0x3712
_TOP_HEADER, _INNER_HEADER = 32, 24
_UTF_16 = 1200
# The code pages that Python knows by another name than `cp` and their number.
_CODECS = {20127: "cp1252", 28591: "cp1252", 20866: "koi8-r", 21866: "koi8-u", 50220: "iso2022-jp", 51932: "euc-jp"}
_CODECS |= {_UTF_16: "utf-16-le", 51949: "cp949", 54936: "gb18030"}
_CODECS |= {28590 + part: f"iso8859-{part}" for part in range(2, 16)}


def outlook_content(content: bytes) -> Content:
    with olefile.OleFileIO(io.BytesIO(content), raise_defects=olefile.DEFECT_INCORRECT) as file:
        return _message(_Storage(file, file.root, [], _TOP_HEADER, 1252))


class _Storage:
    def __init__(self, file: Any, entry: Any, path: list[str], header: int, code_page: int) -> None:
        self.file, self.path = file, path
        self.children = {child.name: child for child in entry.kids}
        table = (self.stream("__properties_version1.0") or b"")[header:]
        self.numbers = {tag: value for _, tag, value in struct.iter_unpack("<HH4xQ", table[: len(table) // 16 * 16])}
        # An attachment names no code page, and has its message's.
        pages = (self.numbers.get(tag, 0) & 0xFFFFFFFF for tag in (_CODE_PAGE, _HTML_CODE_PAGE))
        self.code_page = next((page for page in pages if page not in (0, _UTF_16)), code_page)

    def stream(self, name: str) -> bytes | None:
        return self.file.openstream([*self.path, name]).read() if name in self.children else None

    def inner(self, name: str, header: int = 8) -> "_Storage":
        return _Storage(self.file, self.children[name], [*self.path, name], header, self.code_page)

    def binary(self, tag: int) -> bytes | None:
        return self.stream(f"__substg1.0_{tag:04X}0102")

    def text(self, tag: int) -> str:
        if wide := self.stream(f"__substg1.0_{tag:04X}001F"):
            return wide.decode("utf-16-le").rstrip("\0")
        return (self.stream(f"__substg1.0_{tag:04X}001E") or b"").decode(_codec(self.code_page)).rstrip("\0")


def _codec(page: int) -> str:
    return _CODECS.get(page, f"cp{page}")


def _message(message: _Storage) -> Content:
    if len(message.path) > 2 * MAX_DEPTH:
        raise InputError(f"files may be attached to each other {MAX_DEPTH} deep")
    ticks = message.numbers.get(_SENT)
    sent = format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7)) if ticks else ""
    address = message.text(_SENDER_ADDRESS)
    sender = f"{message.text(_SENDER)} <{address}>".strip() if address else message.text(_SENDER)
    values = (sender, message.text(_TO), sent, message.text(_SUBJECT))
    mail = Content("\n".join(f"{name}: {value}" for name, value in zip(HEADERS, values, strict=True) if value))
    add_body(mail, _body(message))
    attachments = [message.inner(name) for name in sorted(message.children) if name.startswith("__attach_")]
    mail.parts += [_attachment(each, number) for number, each in enumerate(attachments, 1)]
    drop_links_to(mail, (each.text(_CONTENT_ID) for each in attachments))
    return mail


def _body(message: _Storage) -> Content:
    codec = _codec(message.numbers.get(_HTML_CODE_PAGE, 0) & 0xFFFFFFFF or message.code_page)
    if html := (message.binary(_HTML) or b"").decode(codec).rstrip("\0") or message.text(_HTML):
        return html_content(html)
    rtf = compressed_rtf.decompress(packed) if (packed := message.binary(_RTF)) else b""
    if rb"\fromhtml" in rtf[:400]:
        return html_content(html_within(rtf))
    text = message.text(_BODY)
    if (rtf and not text) or rb"\pict" in rtf:
        return Content(text, unread=["its rich text cannot be read; save it as .eml or PDF"])
    # The plain copy of rich text does not show what was struck out or hidden.
    return Content(doubted(text) if re.search(rb"\\(?:strike|striked1|v)\b", rtf) else text)


def _attachment(attachment: _Storage, number: int) -> InnerFile:
    name = next(filter(None, map(attachment.text, _NAMES)), None)
    if (data := attachment.binary(_DATA)) is not None:
        if attachment.text(_MIME_TYPE) == "multipart/signed":  # A signed message is kept whole, as it was sent.
            return InnerFile("signed.eml", data)
        return InnerFile(attachment_name(name, attachment.text(_MIME_TYPE), number), data)
    name, held = name or f"attachment {number}", f"__substg1.0_{_DATA:04X}000D"
    if held in attachment.children and (inner := attachment.inner(held, _INNER_HEADER)).numbers:
        return InnerFile(name, _message(inner))
    return InnerFile(name, Content(unread=["is a link or an embedded object; save it as a file of its own"]))
