"""Cuts each document into stretches of plain and highlighted text."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from brakes.schemas.case import Document

if TYPE_CHECKING:
    from brakes.traces.run import Run

# Plain text is folded away where it is long, but for this many characters at each end.
MARGIN = 400


class Mark(NamedTuple):
    start: int
    end: int
    tone: str
    label: str


class Stretch(NamedTuple):
    text: str
    marks: tuple[Mark, ...] = ()
    starting: tuple[Mark, ...] = ()
    ending: tuple[Mark, ...] = ()
    folded: bool = False


def highlight(run: "Run") -> list[tuple[str, list[Stretch]]]:
    documents = (*(run.case.documents if run.case else ()), *(run.decision.lookups if run.decision else ()))
    return [(each.name, list(_stretches(each.text, list(_marks(run, each))))) for each in documents]


def _marks(run: "Run", document: Document) -> Iterator[Mark]:
    """Where marks overlap, the one that comes first here gives the colour."""
    if decision := run.decision:
        for each in decision.evidence:
            if each.document == document.name:
                yield Mark(each.start, each.end, "good", each.fact)
        for missing in decision.missing:
            quotes = (each for each in missing.conflict if each.document == document.name)
            yield from (Mark(each.start, each.end, "warn", f"{missing.fact} in conflict") for each in quotes)
    rules: dict[tuple[str, str], str] = {}
    for step in run.steps:
        for each in step.update.get("feedback", ()) if isinstance(step.update, dict) else ():
            rules.setdefault((each["fact"], each["quote"]), each["rule"])
    for (fact, quote), rule in rules.items():
        if quote.strip() and (start := document.text.find(quote)) >= 0:
            yield Mark(start, start + len(quote), "bad", f"{fact} rejected, {rule}")


def _stretches(text: str, marks: list[Mark]) -> Iterator[Stretch]:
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
