"""Cuts each document into stretches of plain and highlighted text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from brakes.schemas.case import Document
from brakes.traces.answers import pointed_at
from brakes.traces.recorded import RecordedRun

# Plain text is folded away where it is long, but for this many characters at each end.
MARGIN = 400


class Mark(NamedTuple):
    start: int
    end: int
    tone: str
    label: str
    leads: bool = False  # it is the first quote of its value, to which a link leads


class Stretch(NamedTuple):
    text: str
    marks: tuple[Mark, ...] = ()
    starting: tuple[Mark, ...] = ()
    ending: tuple[Mark, ...] = ()
    folded: bool = False


def highlight(run: RecordedRun) -> list[tuple[str, list[Stretch]]]:
    documents = (*(run.case.documents if run.case else ()), *(run.decision.lookups if run.decision else ()))
    return [(each.name, list(stretches(each.text, list(_marks(run, each))))) for each in documents]


def _marks(run: RecordedRun, document: Document) -> Iterator[Mark]:
    """Where marks overlap, the one that comes first here gives the colour."""
    if decision := run.decision:
        marked = [(each.quotes, "good", each.fact) for each in decision.evidence]
        for missing in decision.missing:
            marked.append((missing.conflict, "warn", f"{missing.fact} in conflict"))
            marked.append(
                (missing.suggestion.quotes if missing.suggestion else (), "info", f"{missing.fact} suggested")
            )
        for quotes, tone, label in marked:
            own = (each for each in quotes if each.document == document.name)
            yield from (Mark(each.start, each.end, tone, label, each is quotes[0]) for each in own)
    yield from _rejected(run, document)


def _rejected(run: RecordedRun, document: Document) -> Iterator[Mark]:
    readings = [each for step in run.steps for each in pointed_at(step) if each.document == document.name]
    rules: dict[tuple[str, int, int], str] = {}
    for step in run.steps:
        update = step.update if isinstance(step.update, dict) else {}
        for feedback in update.get("rejections") or update.get("feedback", ()):  # The first release said "feedback".
            for each in readings:
                # Version 1 of the hand-offs gave words in place of line numbers.
                meant = each.line in feedback["lines"] if "lines" in feedback else each.quote == feedback["quote"]
                if meant and each.fact == feedback["fact"] and each.quote and each.quote.strip():
                    start = document.text.find(each.quote) if each.start is None else each.start
                    rules.setdefault((each.fact, start, start + len(each.quote)), feedback["rule"])
    for (fact, start, end), rule in rules.items():
        if start >= 0:
            yield Mark(start, end, "bad", f"{fact} rejected, {rule}")


def stretches(text: str, marks: list[Mark]) -> Iterator[Stretch]:
    cuts = sorted({0, len(text), *(mark.start for mark in marks), *(mark.end for mark in marks)})
    for start, end in pairwise(cuts):
        over = tuple(mark for mark in marks if mark.start <= start and end <= mark.end)
        if over or end - start <= 5 * MARGIN:
            starting, ending = (mark for mark in over if mark.start == start), (m for m in over if m.end == end)
            yield Stretch(text[start:end], over, tuple(starting), tuple(ending))
        else:
            yield Stretch(text[start : start + MARGIN])
            yield Stretch(text[start + MARGIN : end - MARGIN], folded=True)
            yield Stretch(text[end - MARGIN : end])
