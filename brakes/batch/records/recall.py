"""Give each case what people have told it. What is in doubt is handed on as doubtful, never applied or dropped."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, count
from typing import NamedTuple

import orjson

from brakes.batch.records.identity import Likeness, as_stored, compare
from brakes.batch.records.meaning import Meant, meanings
from brakes.batch.records.subject import what_changed
from brakes.redaction import Redactor
from brakes.schemas.case import Answer, Case, Document, Override, Told
from brakes.schemas.policy import Policy
from brakes.storage.case_tables import EntryRow, RecordRow
from brakes.storage.cases import Stored
from brakes.wording import printable


class Recalled(NamedTuple):
    case: Case  # with what it was told, and the documents that were added to it
    record: RecordRow | None  # the one that is surely its own


class Past(NamedTuple):
    """An entry, and how sure it is that the entry is about this person."""

    entry: EntryRow
    likeness: Likeness


def as_it_came(case: Case) -> Case:
    """Without what an earlier recall gave it."""
    if not case.told:
        return case
    documents = tuple(each for each in case.documents if each.name not in case.told.documents)
    return case.model_copy(update={"documents": documents, "told": None})


def liken(case: Case, candidates: Sequence[Stored], policy: Policy, redact: Redactor) -> list[tuple[Stored, Likeness]]:
    now = Case.model_validate_json(as_stored(case, redact))
    return [(each, compare(Case.model_validate_json(each.record.case_json), now, policy)) for each in candidates]


def past_of(likened: Sequence[tuple[Stored, Likeness]]) -> list[Past]:
    """The entries that are, or may be, about this person, in order."""
    numbered = {
        number: Past(entry, likeness)
        for stored, likeness in likened
        for number, entry in stored.entries
        if likeness.person != "other"
    }
    return [numbered[number] for number in sorted(numbered)]


def undone_in(entries: Sequence[EntryRow]) -> set[str]:
    """The runs whose entries no longer count."""
    return {each.subject for each in entries if each.action == "undo"}


def recall(case: Case, likened: Sequence[tuple[Stored, Likeness]], policy: Policy) -> Recalled:
    own = next((stored.record for stored, likeness in likened if likeness.person == "same"), None)
    past = past_of(likened)
    undone = undone_in([each.entry for each in past])
    past = [each for each in past if each.entry.action != "undo" and each.entry.run_id not in undone]
    notes = []
    # Rows are numbered anew in every file, so only an id that somebody chose is worth a remark.
    if not (own or case.numbered_in) and any(
        stored.entries and stored.record.case_id == case.id and likeness.person == "other"
        for stored, likeness in likened
    ):
        notes.append("The answers on record under this id are another person's, and were not used.")
    about_facts = [each for each in past if each.entry.action in ("answer", "withdraw")]
    added = list(_documents([each for each in past if each.entry.action.endswith("_document")], case))
    whole = case.model_copy(update={"documents": (*case.documents, *added)}) if added else case
    answers, gone = _answers(about_facts, policy, whole)
    notes += [f"The answer on record for {fact} was not used, as the policy no longer has that fact." for fact in gone]
    override = _override([each for each in past if each.entry.action.endswith("override")], policy, case)
    if not (answers or added or notes or override):
        return Recalled(case, own)
    told = Told(answers=answers, documents=tuple(each.name for each in added), notes=tuple(notes), override=override)
    return Recalled(whole.model_copy(update={"told": told}), own)


def _override(past: list[Past], policy: Policy, case: Case) -> Override | None:
    """A verdict under one policy says nothing about another."""
    past = [each for each in past if each.entry.policy == printable(policy.name)]
    past = [each for each in past if each.likeness.person == "same"] or past
    if not past or past[-1].entry.action != "override":
        return None
    entry, likeness = past[-1]
    content = orjson.loads(entry.content)
    return Override(
        outcome=content["value"],
        by=entry.person or "",
        at=datetime.fromtimestamp(int(entry.at), UTC),
        reason=entry.reason or "",
        doubt=likeness.why or what_changed(content["about"], policy, case),
    )


def _answers(past: list[Past], policy: Policy, case: Case) -> tuple[tuple[Answer, ...], list[str]]:
    """What stands for each fact, and the answered facts that this policy has lost."""
    by_fact: dict[str, list[tuple[Past, Meant]]] = defaultdict(list)
    gone = {}
    for each in past:
        meant = list(meanings(each.entry, policy, case))
        for one in meant:
            if each.entry.action == "answer" and not one.doubt and _begins_list(one, policy):
                # The items that follow it replace any that were given before.
                listed = one.fact.removesuffix(".1")
                by_fact = defaultdict(list, {k: v for k, v in by_fact.items() if not k.startswith(f"{listed}.")})
            by_fact[one.fact].append((each, one))
        if not meant and each.likeness.person == "same" and each.entry.policy == policy.name:
            gone[each.entry.subject] = each.entry.action == "answer"
    answers = tuple(_standing(said, policy) for said in by_fact.values())
    return answers, [fact for fact, is_answered in gone.items() if is_answered]


def _begins_list(meant: Meant, policy: Policy) -> bool:
    return meant.fact.endswith(".1") or (meant.value == 0 and bool(policy.fact(meant.fact).of))


def _standing(said: list[tuple[Past, Meant]], policy: Policy) -> Answer:
    """The latest word, from the surest record, and under this policy if there is any."""
    said = [each for each in said if each[0].likeness.person == "same"] or said
    said = [each for each in said if each[0].entry.policy == policy.name] or said
    (entry, likeness), meant = said[-1]
    # A wording that was changed and changed back needs no second confirmation of the same value.
    sure = next((each for each in reversed(said) if not each[1].doubt), None)
    if sure and (sure[0].entry.action, sure[1].value) == (entry.action, meant.value):
        (entry, likeness), meant = sure
    return Answer(
        fact=meant.fact,
        value=None if meant.value is None else str(meant.value),
        withdrawn=entry.action == "withdraw",
        doubt=", and ".join(filter(None, (likeness.why, meant.doubt))) or None,
        by=entry.person,
        at=datetime.fromtimestamp(int(entry.at), UTC),
        reason=entry.reason,
    )


def _documents(past: list[Past], case: Case) -> Iterator[Document]:
    """One that may be another person's is marked as unread, so that no reading decides the case with or without it."""
    latest = {each.entry.subject: each for each in sorted(past, key=lambda each: each.likeness.person == "same")}
    names, texts = {each.name for each in case.documents}, {each.text for each in case.documents if each.text}
    for entry, likeness in sorted(latest.values(), key=lambda each: each.likeness.person != "same"):
        if entry.action != "add_document" or (document := Document.model_validate_json(entry.content)).text in texts:
            continue
        spellings = chain([document.name], (f"{document.name} ({copy})" for copy in count(2)))
        name = next(each for each in spellings if each not in names)
        doubt = [f"was added earlier, but {likeness.why}; add it again or withdraw it"] if likeness.why else []
        names.add(name)
        texts.update(filter(None, [document.text]))
        yield document.model_copy(update={"name": name, "unread": (*document.unread, *doubt)})
