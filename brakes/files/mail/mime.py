"""The text and attachments of an email, as a mail program shows them."""

from __future__ import annotations

import email
import email.errors
import email.policy
import mimetypes
import re
from collections.abc import Iterable
from email.message import MIMEPart
from typing import Any
from urllib.parse import unquote

import webencodings

from brakes.files.html.markup import html_content
from brakes.files.layout.content import Content, InnerFile

HEADERS = ("From", "To", "Date", "Subject")
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature")
_CUT_SHORT = (
    email.errors.CloseBoundaryNotFoundDefect,
    email.errors.StartBoundaryNotFoundDefect,
    email.errors.NoBoundaryInMultipartDefect,
    email.errors.InvalidBase64LengthDefect,
)


def mail_content(content: bytes) -> Content:
    message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    mail = Content("\n".join(f"{name}: {message[name]}" for name in HEADERS if name in message))
    _add(mail, message, is_shown=True)
    parts = list(message.walk())
    if any(isinstance(defect, _CUT_SHORT) for part in parts for defect in part.defects):
        mail.unread.append("the email is cut short or damaged")
    drop_links_to(mail, (str(part.get(name, "")) for part in parts for name in ("Content-ID", "Content-Location")))
    return mail


def drop_links_to(mail: Content, attached: Iterable[str]) -> None:
    names = {name.strip("<> ") for name in attached}
    mail.links = [link for link in mail.links if not {link, unquote(link.removeprefix("cid:"))} & names]


def add_body(mail: Content, body: Content) -> None:
    mail.text = "\n\n".join(filter(None, (mail.text, body.text.strip())))
    mail.parts += body.parts
    mail.links += body.links
    mail.unread += body.unread


def _add(mail: Content, part: MIMEPart[Any, Any], *, is_shown: bool) -> None:
    if part.get_content_maintype() == "multipart":
        inner = list(part.iter_parts())
        # Of a text in several forms the reader saw the last. A file may be attached under any of them.
        is_choice = part.get_content_subtype() == "alternative"
        shown = [each for each in inner if any(map(_has_text, each.walk()))][-1:] if is_choice else inner
        for each in inner:
            _add(mail, each, is_shown=is_shown and any(each is one for one in shown))
    elif _is_body(part):
        if is_shown:
            add_body(mail, _body(part))
    elif part.get_content_subtype() not in _SIGNATURES:
        encoding = webencodings.lookup(part.get_content_charset(""))
        name = attachment_name(part.get_filename(), part.get_content_type(), len(mail.parts) + 1)
        mail.parts.append(InnerFile(name, _bytes(part), encoding and encoding.codec_info.name))


def attachment_name(name: str | None, kind: str, number: int) -> str:
    name = name or f"attachment {number}"
    suffix = mimetypes.guess_extension(kind) or ""
    has_suffix = (
        name.lower().endswith(suffix) if kind.startswith("message/") else re.search(r"\.[A-Za-z]\w{1,4}$", name)
    )
    return name if has_suffix else name + suffix


def _is_body(part: MIMEPart[Any, Any]) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and not part.is_attachment() and not part.get_filename()


def _has_text(part: MIMEPart[Any, Any]) -> bool:
    return _is_body(part) and bool(_bytes(part).strip())


def _body(part: MIMEPart[Any, Any]) -> Content:
    label = part.get_content_charset("utf-8")
    try:
        text, _ = webencodings.decode(_bytes(part), label, errors="strict")
    except (LookupError, UnicodeError):
        return Content(unread=[f"its text is not in the encoding it declares, {label}; save it again"])
    if part.get_content_subtype() == "html":
        return html_content(text)
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, deletes_space=str(part.get_param("delsp")).lower() == "yes")
    return Content(text)


def _unflowed(text: str, *, deletes_space: bool) -> str:
    """By RFC 3676, a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces: list[str] = []
    open_quote = None
    for line in re.split(r"\r?\n", text):
        quote = line[: len(line) - len(line.lstrip(">"))]
        line = line[len(quote) :].removeprefix(" ")
        if quote != open_quote or line == "-- ":
            pieces.append(f"\n{quote} " if quote else "\n")
        open_quote = quote if line.endswith(" ") and line != "-- " else None
        pieces.append(line[:-1] if deletes_space and open_quote is not None else line)
    return "".join(pieces)


def _bytes(part: Any) -> bytes:
    if part.is_multipart():
        return b"".join(each.as_bytes() for each in part.get_payload())
    content: bytes = part.get_payload(decode=True) or b""
    return content
