"""Who may use the desk of one policy. A link is shown once, and only its digest is kept."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from brakes.errors import InputError
from brakes.storage.desk_tables import people, read, write
from brakes.wording import excerpt, printable

Person = sa.Row[Any]


def everybody(policy: str) -> Sequence[Person]:
    return read(sa.select(people).filter_by(policy=policy).order_by(people.c.at))


def with_id(policy: str, person: str) -> Person | None:
    return next(iter(read(sa.select(people).filter_by(policy=policy, id=person))), None)


def with_token(policy: str, token: str) -> Person | None:
    return next(iter(read(sa.select(people).filter_by(policy=policy, link=_digest(token)))), None)


def invite(policy: str, name: str, *, is_owner: bool = False) -> str:
    """The token of a new link. An owner's takes the place of their last, and their browser stays signed in."""
    name, token = printable(excerpt(name, 80)), secrets.token_urlsafe(32)
    if not name:
        raise InputError("give a name, which the history will show")
    namesakes = [each for each in everybody(policy) if each.name.casefold() == name.casefold()]
    known = max(namesakes, key=lambda each: each.is_owner, default=None)
    if known and not is_owner:
        raise InputError(f"{known.name} has a link already; revoke it first, or give a fuller name")
    if known and known.is_owner:
        write(people.update().filter_by(id=known.id).values(link=_digest(token)))
    else:
        row = {"id": secrets.token_hex(16), "policy": policy, "name": name, "link": _digest(token), "at": time.time()}
        write(people.insert().values(row | {"is_owner": is_owner}))
    return token


def revoke(policy: str, person: str) -> None:
    """Their link stops working, and so does every browser that it signed in. The history keeps their name."""
    write(people.delete().filter_by(policy=policy, id=person))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
