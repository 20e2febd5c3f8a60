"""Take what a person tells a case: check it, decide again, and only then write it into the case's history."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from brakes.batch.keys import key_of_follow_up
from brakes.batch.records.candidates import Candidates, mark
from brakes.batch.records.identity import SAME, as_stored
from brakes.batch.records.meaning import entry_content
from brakes.batch.records.recall import as_it_came, liken, recall
from brakes.batch.records.subject import about_now
from brakes.errors import InputError
from brakes.nodes.intake import Briefing, with_answers
from brakes.redaction import Redactor
from brakes.schemas.base import parse
from brakes.schemas.case import UNNAMED, Case, Document
from brakes.schemas.decision import Decision, Known
from brakes.schemas.fact import Value
from brakes.schemas.lists import lists_given_whole
from brakes.storage.case_tables import Action, EntryRow, RecordRow
from brakes.storage.cases import Stored, append
from brakes.traces.detail import detail
from brakes.traces.results import ANY_RUN, keep_result
from brakes.traces.reviews import Review
from brakes.wording import excerpt, printable, suggest

if TYPE_CHECKING:
    from brakes.graph.wiring import ReviewGraph

_AFTER_ALL = 2**63  # in the order of entries


@dataclass(frozen=True, kw_only=True)
class Telling:
    """What one person tells a case at one time. With nothing in it, the case is only continued."""

    answers: Mapping[str, Value] = field(default_factory=dict)
    withdrawn: Sequence[str] = ()  # facts, and documents that were added
    documents: Sequence[Document] = ()
    by: str | None = None
    reason: str | None = None


def tell(graph: "ReviewGraph", earlier: Review, telling: Telling) -> Review:
    """Continue `earlier` under its context. An InputError means that nothing was run or stored."""
    policy, previous, redact = earlier.policy, earlier.decision, Redactor()
    case = as_it_came(earlier.case)
    if case.id == UNNAMED and not case.numbered_in:
        case = case.model_copy(update={"numbered_in": previous.run_id})
    likened = liken(case, Candidates(policy).of([case]).get(0, []), policy, redact)
    before, record = recall(case, likened, policy)
    record_id, now = record.id if record else uuid4().hex, time.time()
    record = RecordRow(record_id, printable(case.id), mark(case), as_stored(case, redact), now)

    def entry(action: Action, subject: str, content: bytes, by: str | None, reason: str | None) -> EntryRow:
        by, reason = (redact.text(printable(each)) if each else None for each in (by, reason))
        name, version = printable(policy.name), policy.version
        return EntryRow(uuid4().hex, record_id, now, by, reason, action, subject, name, version, "", redact(content))

    entries = [entry(*each, None, None) for each in _given_in_python(earlier, before)]
    entries += [entry(*each, telling.by, telling.reason) for each in _changes(earlier, before, telling)]
    new = Stored(record, list(enumerate(entries, _AFTER_ALL)))
    case = parse(Case, dict(recall(case, [*likened, (new, SAME)], policy).case), "--document")

    # The record speaks for people now. And the trace masks any key in a document, which does not make it a new one.
    facts = tuple(each for each in previous.facts if each.source != "person")
    known = previous.model_copy(update={"facts": facts, "documents_version": earlier.case.documents_version})
    given: Any = {"policy": policy, "case": case, "previous": known}
    decision: Decision = graph.invoke(given, context=earlier.context)["decision"]
    if detail() == "full":
        append(record, [each._replace(run_id=decision.run_id) for each in entries])
        brief = Briefing(policy, earlier.context).brief(case, decision.run_id)
        keep_result(key_of_follow_up(brief, redact), decision, replaces=ANY_RUN)
    return replace(earlier, case=case, decision=decision)


def _given_in_python(earlier: Review, case: Case) -> Iterator[tuple[Action, str, bytes]]:
    """Answers that were passed straight to the graph join the record when the case first gets one."""
    on_record = {each.fact for each in (*case.answers, *earlier.case.answers)}
    given = [each for each in earlier.decision.facts if each.source == "person" and each.fact not in on_record]
    yield from _answers(given, earlier, case)


def _answers(given: list[Known], earlier: Review, case: Case) -> Iterator[tuple[Action, str, bytes]]:
    """A list's items come before their parts, since the first of them clears what was said of the list before."""
    whole = lists_given_whole(earlier.policy, {each.fact: each.value for each in given})
    for each in sorted(given, key=lambda each: (each.fact.count("."), not each.fact.endswith(".1"))):
        is_own = f"{each.fact}.".startswith(whole)
        about = None if is_own else about_now(each.fact, earlier.policy, case, earlier.decision)
        yield "answer", each.fact, entry_content(earlier.policy, each.fact, each.value, about)


def _changes(earlier: Review, case: Case, telling: Telling) -> Iterator[tuple[Action, str, bytes]]:
    policy = earlier.policy
    brief = with_answers(Briefing(policy, earlier.context).brief(case, ""), telling.answers)
    given = [each for each in brief.given if each.source == "person" and each.fact in telling.answers]
    yield from _answers(given, earlier, case)
    added = case.told.documents if case.told else ()
    for name in dict.fromkeys(telling.withdrawn):
        if name in added:
            yield "withdraw_document", name, b"{}"
        elif not (fact := policy.fact_named(name)):
            raise InputError(f"{excerpt(name)}: is no fact or added document" + suggest(name, (*policy.facts, *added)))
        elif fact in telling.answers:
            raise InputError(f"{fact}: is both answered and withdrawn")
        else:
            yield "withdraw", fact, entry_content(policy, fact, _withdrawn_value(fact, earlier.decision, case))
    own = {each.name for each in case.documents if each.name not in added}
    for document in telling.documents:
        if document.name in own:
            raise InputError(f"{document.name}: the case has a document of this name; rename the new one")
        own.add(document.name)
        yield "add_document", document.name, document.model_dump_json().encode()


def _withdrawn_value(fact: str, decision: Decision, case: Case) -> Value | None:
    if any(each.fact == fact and each.source == "field" for each in decision.facts):
        raise InputError(f"{fact}: is a field, so it cannot be withdrawn; empty its cell and review the case again")
    suggested = (each.suggestion for each in decision.missing if each.suggestion)
    values = (each.value for each in (*decision.facts, *decision.evidence, *suggested) if each.fact == fact)
    if (value := next(values, None)) is None and all(each.fact != fact or each.withdrawn for each in case.answers):
        raise InputError(f"{fact}: has no reading or answer to withdraw")
    return value
