"""Choose what an agent reads when the documents are too long to send whole."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, zip_longest
from typing import NamedTuple

from brakes.rules.vocabulary import TOPICS
from brakes.schemas.case import Document
from brakes.schemas.decision import Quote
from brakes.schemas.handoffs import Passage, Question

STRETCH = 600
_STEM = 5
_WORD = re.compile(r"[^\W\d_]{2,}|[$£€]")
_BREAKS = ("\n\n", ". ", ".\n", "\n", " ")


class _Stretch(NamedTuple):
    document: int
    start: int
    end: int


def select_passages(
    documents: Sequence[Document], questions: Sequence[Question], limit: int, around: Sequence[Quote] = ()
) -> tuple[Passage, ...]:
    """Whole documents if they fit in `limit` characters; else the text around given quotes and each question's best."""
    if sum(len(document.text) for document in documents) <= limit:
        return tuple(Passage(document=each.name, text=each.text) for each in documents if each.text.strip())
    stretches = [_Stretch(index, *span) for index, each in enumerate(documents) for span in _split(each.text)]
    chosen = {
        stretch
        for quote in around
        for stretch in stretches
        if stretch.start < quote.end
        and quote.start < stretch.end
        and documents[stretch.document].name == quote.document
    }
    room = limit - sum(stretch.end - stretch.start for stretch in chosen)
    sought = list(map(_terms_sought, questions))
    weights = _weights(
        (documents[document].text[start:end] for document, start, end in stretches), set().union(*sought)
    )
    rankings = [_best(terms, weights, len(stretches), limit // (STRETCH // 4)) for terms in sought]
    # Questions take turns, so that one with many matches cannot crowd out the others.
    for index in chain.from_iterable(zip_longest(*rankings)):
        if index is not None and (stretch := stretches[index]) not in chosen and stretch.end - stretch.start <= room:
            chosen.add(stretch)
            room -= stretch.end - stretch.start
    return tuple(
        Passage(document=documents[document].name, text=documents[document].text[start:end])
        for document, start, end in _join_neighbours(sorted(chosen))
    )


def _split(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > STRETCH:
        ends = (
            at + len(mark) for mark in _BREAKS if (at := text.rfind(mark, start + STRETCH // 3, start + STRETCH)) > 0
        )
        end = next(ends, start + STRETCH)
        yield start, end
        start = end
    if start < len(text):
        yield start, len(text)


def _terms(text: str) -> list[str]:
    return [word[:_STEM] for word in _WORD.findall(text.casefold())]


def _terms_sought(question: Question) -> set[str]:
    asked = set(_terms(" ".join((question.fact, question.question, *question.aliases, *question.choices))))
    return asked | {term for group in map(_terms, TOPICS.values()) if asked.intersection(group) for term in group}


def _weights(stretches: Iterable[str], sought: set[str]) -> dict[str, dict[int, float]]:
    """How much each stretch that holds a sought term is about it."""

    @cache  # A long text has few distinct words.
    def terms_of(word: str) -> list[str]:
        return [term for term in _terms(word) if term in sought]

    weights: dict[str, dict[int, float]] = {term: {} for term in sought}
    for index, text in enumerate(stretches):
        for term, times in Counter(chain.from_iterable(filter(None, map(terms_of, text.split())))).items():
            weights[term][index] = times / (times + 1.2)
    return weights


def _best(terms: set[str], weights: dict[str, dict[int, float]], stretches: int, count: int) -> list[int]:
    """The stretches that match the terms best, by BM25 without its length term, since they are of one size."""
    scores = [0.0] * stretches
    for term in sorted(terms):
        holding = weights[term]
        rarity = math.log(1 + (stretches - len(holding) + 0.5) / (len(holding) + 0.5))
        for index, weight in holding.items():
            scores[index] += rarity * weight
    return heapq.nlargest(count, range(stretches), key=scores.__getitem__)


def _join_neighbours(stretches: list[_Stretch]) -> list[_Stretch]:
    joined: list[_Stretch] = []
    for stretch in stretches:
        if joined and (joined[-1].document, joined[-1].end) == (stretch.document, stretch.start):
            joined[-1] = joined[-1]._replace(end=stretch.end)
        else:
            joined.append(stretch)
    return joined
