"""Read a list as one item for each document, as with payslips. Only a person can confirm that they are its items."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from brakes.models.embedded.prompts import Prompt
from brakes.models.embedded.reading import Reading
from brakes.models.embedded.research import IN_DOUBT, slot_of
from brakes.rules.lines import Line
from brakes.rules.parts import Asked
from brakes.schemas.handoffs import ITEM_CONFIDENCE, ITEM_LINE
from brakes.schemas.names import name_key
from brakes.wording import one_of

MAX_DOCUMENTS = 24
HEADING = 3  # lines


class ListReading:
    def __init__(self, asked: Asked, lines: Sequence[Line], read: Callable[[Asked, Sequence[Line]], Reading]) -> None:
        documents = [list(own) for _, own in groupby(lines, key=lambda line: line.document.name)]
        named = [own for own in documents if _calls_itself_an_item(own, asked)]
        self._is_named = bool(named)
        # One letter may speak of several items, and this reader would take them for one.
        documents = named or (documents if documents[1:] else [])
        parts = [replace(asked, name=name, fact=part) for name, part in asked.fact.of.items() if not part.of]
        chosen = documents if len(documents) <= MAX_DOCUMENTS else []
        self._items = [(own[0], {part.name: read(part, own) for part in parts}) for own in chosen]

    def __iter__(self) -> Iterator[Reading]:
        return (reading for _, parts in self._items for reading in parts.values())

    def slot(self, answered: Container[Prompt]) -> list[dict[str, Any]]:
        items = []
        for first, readings in self._items:
            parts = {name: slot_of(each) for name, each in readings.items()}
            if not all(prompt in answered for each in readings.values() for prompt in each.further):
                parts = {name: in_doubt(slot) for name, slot in parts.items()}
            if self._is_named or all(parts.values()):
                items.append({ITEM_LINE: first.number, **parts, ITEM_CONFIDENCE: 0.0})
        return items


def in_doubt(slot: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For a reading that may be only a suggestion, as when this reader cannot tell whose value a line gives."""
    return [finding | {"confidence": min(finding["confidence"], IN_DOUBT / 2)} for finding in slot]


def _calls_itself_an_item(lines: Sequence[Line], asked: Asked) -> bool:
    """By its file's name, or by a heading."""
    titles = [lines[0].document.name, *(line.text for line in lines[:HEADING] if not line.text.endswith("."))]
    kinds = [name_key(one_of(name)) for name in (asked.name, *asked.fact.aliases)]
    return any(kind in name_key(title[:200]) for kind in kinds for title in titles)
