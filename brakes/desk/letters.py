"""Letters to applicants. A template is plain text with names in braces, so editing one can run nothing."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple

import sqlalchemy as sa

from brakes.batch.records.recall import as_it_came
from brakes.desk.names import email_in, long_date, person_in, worked_out
from brakes.errors import InputError
from brakes.schemas.decision import Missing
from brakes.schemas.policy import Policy
from brakes.storage.desk_tables import open_desk, read, templates, write
from brakes.traces.reviews import Review
from brakes.wording import excerpt, printable, suggest

MAX_CHARACTERS = 20_000
_OPENING, _CLOSING = "{date}\nReference: {id}\n\nDear {name},\n\n", "\n\nYours sincerely,\n{sender}"
_BODIES = {
    "eligible": "We have reviewed your application, and you are eligible.\n\n{reasons}",
    "ineligible": "We have reviewed your application. We are sorry to say that you are not eligible.\n\n{reasons}\n\n"
    "{would_need}\n\nIf any of this is wrong, please tell us, and we will look at it again.",
    "request": "Thank you for your application. To decide it, we need to know a little more.\n\n{questions}\n\n"
    "Please reply with the answers, and any document that shows them.",
}
DEFAULTS = {kind: _OPENING + body + _CLOSING for kind, body in _BODIES.items()}
PLACEHOLDERS = ("name", "id", "date", "sender", "policy", "reasons", "would_need", "questions")
_PLACEHOLDER = re.compile(r"\{([^{}\n]*)\}")


class Letter(NamedTuple):
    kind: str
    text: str
    email: str
    held_back: int  # questions that the documents may already answer


def templates_of(policy: str) -> dict[str, str]:
    saved = read(sa.select(templates).filter_by(policy=printable(policy)))
    return DEFAULTS | {each.kind: each.text for each in saved}


def save_template(policy: Policy, kind: str, text: str) -> None:
    """An empty text brings the default back."""
    text, known = printable(text.replace("\r\n", "\n")).strip() or DEFAULTS[kind], (*PLACEHOLDERS, *policy.value_types)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a template may have {MAX_CHARACTERS:,} characters")
    for name in _PLACEHOLDER.findall(text):
        if name not in known and not name.startswith("column:"):
            raise InputError(f"{{{excerpt(name)}}} is not something that a letter can hold" + suggest(name, known))
    insert = open_desk().insert(templates).values(policy=printable(policy.name), kind=kind, text=text)
    write(insert.on_conflict_do_update(index_elements=["policy", "kind"], set_={"text": text}))


def letter_for(review: Review, texts: Mapping[str, str], sender: str) -> Letter | None:
    """An escalated case has none, and neither has one whose every question is for the office to settle."""
    decision, fields = review.decision, review.case.fields
    kind = "request" if decision.outcome == "needs_input" else decision.outcome
    asked = [_request(each, review) for each in decision.missing] if kind == "request" else []
    if kind not in texts or (asked and not any(asked)):
        return None
    # The policy's reasons are for the policy's verdict.
    override = decision.override if decision.is_overridden else None
    values = {name: written for name, (_, written) in worked_out(decision, review.policy).items()}
    values |= {f"column:{column}": "" if cell is None else str(cell) for column, cell in fields.items()}
    values |= {
        "name": person_in(fields) or "applicant",
        "id": decision.id,
        "date": long_date(date.today()),
        "sender": sender,
        "policy": review.policy.name,
        "reasons": _listed([override.reason] if override else decision.reasons),
        "would_need": "" if override else " ".join(decision.would_need),
        "questions": _listed(filter(None, asked)),
    }
    text = _PLACEHOLDER.sub(lambda found: values.get(found[1], f"[{found[1]}: not known]"), texts[kind])
    return Letter(kind, re.sub(r"\n{3,}", "\n\n", text), email_in(fields), asked.count(None))


def _request(missing: Missing, review: Review) -> str | None:
    """None where the answer may be in what was sent, which the office should look at first."""
    decision, question = review.decision, missing.question
    if missing.conflict:
        if any(each.fact == missing.fact for each in decision.set_aside):  # The question says what differs.
            return f"{question} Please tell us which is right."
        sides = " and ".join(f'"{excerpt(each.quote, 200)}" ({each.place})' for each in missing.conflict)
        return f"{question} Your documents say both {sides}. Please tell us which is right."
    if missing.suggestion:
        return None
    if missing.reason == "unreadable":  # With no such part, it was only too long for the limits.
        names = " and ".join(each.name for each in as_it_came(review.case).documents if each.unread)
        return f"We could not read all of {names}. Please send a copy that is clear and complete." if names else None
    if any(each.fact == missing.fact and each.between for each in decision.evidence):
        return f"{question} Please give the exact figure."
    is_withdrawn = any(each.fact == missing.fact and each.withdrawn for each in decision.answers)
    return question if missing.reason == "not_stated" or is_withdrawn else None


def _listed(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in dict.fromkeys(lines))
