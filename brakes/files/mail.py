"""The text and attachments of an email."""

from __future__ import annotations

import email
import email.policy
import mimetypes
from dataclasses import dataclass, field
from email.message import MIMEPart
from typing import Any

from brakes.errors import InputError
from brakes.files.content import Content, Part
from brakes.files.markup import html_content

_HEADERS = ("From", "To", "Date", "Subject")
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature", "vcard", "x-vcard")


@dataclass
class Mail:
    bodies: list[str] = field(default_factory=list)
    attachments: list[Part] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(filter(None, map(str.strip, self.bodies)))

    def add(self, part: MIMEPart[Any, Any]) -> None:
        kind, subtype = part.get_content_maintype(), part.get_content_subtype()
        if kind == "multipart":
            if not part.is_multipart():
                raise InputError("is a damaged email: its parts are missing")
            for inner in _shown_parts(part):
                self.add(inner)
        elif subtype in ("plain", "html") and not part.is_attachment() and not part.get_filename():
            charset = part.get_content_charset("utf-8").replace("us-ascii", "utf-8")
            try:
                text = _content(part).decode(charset)
            except (LookupError, UnicodeError):
                raise InputError(f"its text is not in the encoding it declares, {charset}; save it again") from None
            body = html_content(text) if subtype == "html" else Content(text)
            self.bodies.append(body.text)
            self.attachments += body.parts
        elif subtype not in _SIGNATURES:
            name = part.get_filename() or f"attachment {len(self.attachments) + 1}"
            suffix = mimetypes.guess_extension(part.get_content_type()) or ""
            if "." not in name or (kind == "message" and not name.lower().endswith(suffix)):
                name += suffix
            self.attachments.append(Part(name, _content(part), part.get_content_charset()))


def _shown_parts(part: MIMEPart[Any, Any]) -> list[MIMEPart[Any, Any]]:
    """Of alternatives, the last: it is what the reader saw, and the plain one may only say to look at it."""
    parts = list(part.iter_parts())
    if part.get_content_subtype() != "alternative":
        return parts
    return [each for each in parts if each.is_multipart() or each.get_content_subtype() in ("plain", "html")][-1:]


def _content(part: Any) -> bytes:
    content: bytes = part.get_payload(0).as_bytes() if part.is_multipart() else part.get_payload(decode=True)
    return content


def mail_content(content: bytes) -> Content:
    message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    mail = Mail(["\n".join(f"{name}: {message[name]}" for name in _HEADERS if name in message)])
    mail.add(message)
    return Content(mail.text, parts=mail.attachments)
