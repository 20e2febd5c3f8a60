"""Whether a case is the same person's as one on record. An id alone does not say: next week has a row 1 too."""

import re
from collections import Counter
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import PurePath
from typing import Literal, NamedTuple

from brakes.redaction import Redactor
from brakes.schemas.case import UNNAMED, Case, Document
from brakes.schemas.lists import read_fact
from brakes.schemas.policy import Policy, name_key
from brakes.schemas.values import AS_STORED, is_missing
from brakes.storage.keys import name_of, words
from brakes.wording import excerpt

_BOX = re.compile("[☐☒]")
_MISSPELT = 0.8
_LONGEST_WORD = 100


class Likeness(NamedTuple):
    person: Literal["same", "unsure", "other"]
    why: str = ""


SAME, OTHER = Likeness("same"), Likeness("other")
_RENEWED = Likeness("unsure", "it may be a new application, since its date or one of its files has been replaced")
_RECOUNTED = Likeness("unsure", "that was in another file, whose ids count its rows too, and no name shows whose it is")


def as_stored(case: Case, redact: Redactor) -> bytes:
    """All that says whose a case is."""
    return redact(case.model_dump_json(exclude={"documents": {"__all__": {"layout"}}}, fallback=str).encode())


def compare(before: Case, now: Case, policy: Policy) -> Likeness:
    """Both are as they were stored. What is merely added, such as a letter or a column, raises no doubt."""
    old_name, new_name = name_of(before.fields), name_of(now.fields)
    same_name = bool(old_name) and old_name == new_name
    kept = [each for each in before.documents if any(_is_kept(each, other) for other in now.documents)]
    changes = _changed_cells(before, now, policy)
    changes += [f"{excerpt(each.name)} is gone or reads differently" for each in before.documents if each not in kept]
    has_new_date = before.as_of not in (None, now.as_of)
    changes += ["its date has changed"] if has_new_date else []
    shares_a_file = any(map(_is_file, kept))
    doubt = Likeness("unsure", f"it may be another person's case, since {excerpt(' and '.join(changes), 200)}")

    if old_name and new_name and not _are_alike(old_name, new_name) and not shares_a_file:
        return OTHER
    if not (_is_numbered(before) or _is_numbered(now)):
        # Ids that count a table's rows start again in the next table.
        is_recounted = bool(before.counted_in and now.counted_in and before.counted_in != now.counted_in)
        if before.id == now.id and same_name and len(set(new_name)) > 1 and not (is_recounted and changes):
            replaced = any(_is_file(each) and each not in kept for each in before.documents)
            return _RENEWED if replaced or has_new_date else SAME
        if before.id == now.id:
            return doubt if changes else _RECOUNTED if is_recounted and not (same_name or shares_a_file) else SAME
        renamed = (shares_a_file or same_name) and not changes
        return Likeness("unsure", f"that was for {before.id!r}, which held just the same") if renamed else OTHER
    if before.numbered_in and before.numbered_in == now.numbered_in:
        if before.id == now.id:
            return doubt if changes else SAME
        if before.id.rpartition("-")[2] != now.id.rpartition("-")[2]:  # another row of the same file
            return OTHER
    if same_name:
        return doubt if changes else SAME
    if changes:
        in_place = before.id == now.id and (len(changes) == 1 or old_name or shares_a_file)
        return doubt if in_place or (not old_name and own_words(before, policy) & own_words(now, policy)) else OTHER
    return Likeness("unsure", "its row had no id or name to show that this is the same person")


def own_words(case: Case, policy: Policy) -> set[str]:
    """What could name a person, in any language and under any header: each text, and each cell that is no fact."""
    cells = (cell for column, cell in case.fields.items() if not policy.fact_named(column))
    texts = (*cells, *(each.text for each in case.documents))
    return {" ".join(words(each)) for each in texts if isinstance(each, str) and not is_missing(each)} - {""}


def _is_numbered(case: Case) -> bool:
    return bool(case.numbered_in) or case.id == UNNAMED


def _is_file(document: Document) -> bool:
    """And not a cell, whose few words many people may share."""
    return bool(PurePath(document.name).suffix)


def _are_alike(name: list[str], other: list[str]) -> bool:
    """As after a marriage or a corrected spelling."""
    return not set(name).isdisjoint(other) or SequenceMatcher(None, "".join(name), "".join(other)).ratio() > _MISSPELT


def _changed_cells(before: Case, now: Case, policy: Policy) -> list[str]:
    new = {key: value for _, key, value in _cells(now, policy)}
    return [f"{excerpt(column)} has changed" for column, key, value in _cells(before, policy) if new.get(key) != value]


def _cells(case: Case, policy: Policy) -> list[tuple[str, str, object]]:
    """Each filled cell's column, the key that any spelling of the column has, and its value."""
    cells: list[tuple[str, str, object]] = []
    for column, raw in case.fields.items():
        fact = policy.fact_named(column)
        value: object = None if is_missing(raw) else " ".join(str(raw).casefold().split())
        if fact:
            with suppress(ValueError):
                parts = read_fact(fact, policy.fact(fact), raw, AS_STORED)
                cells += [(column if name == fact else name, name, each) for name, each in parts]
                continue
        if value is not None:
            cells.append((column, fact or name_key(column), value))
    return cells


def _is_kept(before: Document, now: Document) -> bool:
    # Two people's scans read alike where what differs, such as their handwriting, was not read.
    if before.digest and now.digest and (before.digest == now.digest or before.unread or before.doubtful):
        return before.digest == now.digest
    if before.text == now.text:
        return bool(before.text) or before.name == now.name
    if any(old != new for old, new in zip(_BOX.findall(before.text), _BOX.findall(now.text), strict=False)):
        return False
    old, new = words(before.text), words(now.text)
    if f" {' '.join(old)} " in f" {' '.join(new)} " or (not old and before.name == now.name):
        return True
    # Another version of Brakes may find the same file's words in another order, space them otherwise, or find more
    # or fewer. In another person's copy of a form, some words have taken the place of others.
    if before.name != now.name or PurePath(now.name).suffix.lower() in ("", ".txt"):
        return False
    lost, gained = set(Counter(old) - Counter(new)), set(Counter(new) - Counter(old))
    if not gained and len(new) > len(old) / 2:
        return True
    joined = {word for word in gained if _is_made_of(word, lost)}
    return all(_is_made_of(word, gained) or any(word in each for each in joined) for word in lost)


def _is_made_of(word: str, pieces: set[str]) -> bool:
    ends = {0}
    for end in range(1, min(len(word), _LONGEST_WORD) + 1):
        if any(word[start:end] in pieces for start in ends):
            ends.add(end)
    return len(word) in ends
