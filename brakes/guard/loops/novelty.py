"""Measure how much of a step is new. What to make of the measures is decided in strikes.py."""

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import ne
from typing import NamedTuple

from brakes.guard.loops.text import Reading, read

# Each memory holds one to two times its limit, so that a long run costs no more than a short one.
STEP_LIMIT = 5_000
PHRASE_LIMIT = 4_000
# How many recent steps each one is compared with word by word. A text of many words is compared with half.
NEIGHBOURS = 8
LONG_TEXT = 300
# How many known words, and how many new ones, can be the values in an otherwise unchanged action.
SLOTS = 2
SUBSTITUTIONS = 8


class Step(NamedTuple):
    actors: Sequence[str]
    """Those who took part, in order. A tool call in a graph takes two: the agent, then the node that runs tools."""
    numbers: Sequence[int]
    kind: str
    action: str
    observation: str = ""
    thought: str = ""
    context: Hashable = None
    """Anything else that must be the same for two steps to be the same."""


@dataclass(slots=True)
class Novelty:
    """A phrase is three words in a row. A share is the part of a text's phrases that has not been seen lately."""

    actor: str
    is_message: bool
    period: int
    """How many steps ago the very same step was taken, or 0."""
    words: int
    new_words: int
    new_phrases: int
    action_share: float
    result_share: float
    new_thought_phrases: int
    thought_share: float
    new_number: bool
    new_result: bool
    """A known action had a result that has not been seen."""
    next_item: bool
    """A known action has other values in its slots."""
    overlap: float
    """The part of an action's words that one of its actor's recent actions had too."""
    growth: int
    """How many words longer an action is than its actor's last."""
    nested: bool
    """An action only adds words to its actor's last, or only drops some."""


class Recent:
    """A set that forgets what it has not been shown for a while."""

    __slots__ = ("_limit", "_newer", "_older")

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def __contains__(self, item: int) -> bool:
        return item in self._newer or item in self._older

    def is_new(self, item: int) -> bool:
        """Learn one item."""
        if item in self._newer:
            return False
        self._newer.add(item)
        new = item not in self._older
        self._make_room()
        return new

    def learn(self, items: set[int]) -> set[int]:
        """Those of the items that are new."""
        new = items - self._newer
        self._newer |= new
        if self._older:
            new -= self._older
        self._make_room()
        return new

    def _make_room(self) -> None:
        if len(self._newer) > self._limit:
            self._older, self._newer = self._newer, set()


class Memory:
    """What a run has done and said since its user last spoke."""

    def __init__(self) -> None:
        self._count = 0
        self._taken_at: dict[int, int] = {}
        self._taken_earlier_at: dict[int, int] = {}
        self._marks = Recent(PHRASE_LIMIT)
        self._actions, self._results, self._thoughts = Recent(PHRASE_LIMIT), Recent(PHRASE_LIMIT), Recent(PHRASE_LIMIT)
        self._words = Recent(PHRASE_LIMIT)
        self._neighbours: deque[tuple[str, list[bytes], set[int]]] = deque(maxlen=NEIGHBOURS)

    def hear(self, text: str) -> None:
        """A user's words, from which later steps may take ids."""
        self._marks.learn(set(map(hash, read(text).ids)))

    def measure(self, step: Step) -> Novelty:
        actor = step.actors[-1]
        action, result = read(step.action, is_call=step.kind == "tool"), read(step.observation, is_result=True)
        said, words = action.words, set(map(hash, action.words))
        new_words = self._words.learn(words)
        new_phrases, action_share = _learn(self._actions, said)
        new_thoughts, thought_share = _learn(self._thoughts, read(step.thought).words)
        period = self._period(hash((actor, action.digest, result.digest, step.context)))
        asked, answered = hash(("action", action.digest)), hash(("result", result.digest))
        unseen = self._marks.learn({asked, answered, *map(hash, action.numbers + result.numbers)})
        took_an_id = bool(action.ids or result.ids) and self._takes_up_an_id(action, result)
        overlap, resembles, last = self._compare(actor, said, words)
        self._neighbours.append((actor, said, words))
        return Novelty(
            actor=actor,
            is_message=step.kind != "tool",
            period=0 if took_an_id else period,
            words=len(said),
            new_words=len(new_words),
            new_phrases=len(new_phrases),
            action_share=action_share,
            result_share=_learn(self._results, result.words)[1] if result.words else action_share,
            new_thought_phrases=len(new_thoughts),
            thought_share=thought_share,
            new_number=bool(unseen - {asked, answered}),
            new_result=answered in unseen and asked not in unseen,
            next_item=took_an_id or (asked in unseen and (resembles or _substitutes(said, new_words, new_phrases))),
            overlap=overlap,
            growth=len(said) - len(last),
            nested=bool(last) and len(said) != len(last) and _is_nested(said, last),
        )

    def _compare(self, actor: str, said: list[bytes], words: set[int]) -> tuple[float, bool, list[bytes]]:
        """The overlap, whether a recent action differs in only a slot or two, and the actor's last action."""
        most, resembles, last = 0, False, []
        compared = NEIGHBOURS if len(said) < LONG_TEXT else NEIGHBOURS // 2
        for author, other, its_words in list(self._neighbours)[-compared:]:
            shared = len(words & its_words)
            if author == actor:
                most, last = max(most, shared), other
            if not resembles and len(other) == len(said) and len(words) - shared <= SLOTS:
                resembles = its_words != words and sum(map(ne, other, said)) <= SLOTS
        return most / max(1, len(words)), resembles, last

    def _period(self, key: int) -> int:
        self._count += 1
        before = self._taken_at.get(key) or self._taken_earlier_at.get(key)
        self._taken_at[key] = self._count
        if len(self._taken_at) > STEP_LIMIT:
            self._taken_earlier_at, self._taken_at = self._taken_at, {}
        return self._count - before if before else 0

    def _takes_up_an_id(self, action: Reading, result: Reading) -> bool:
        """An id that an action makes up is noise. One that it was given, or that names an item, is its subject."""
        taken = [found for found, names_an_item in action.ids.items() if names_an_item or hash(found) in self._marks]
        used = self._marks.learn({hash((found,)) for found in action.ids}) if action.ids else ()
        if result.ids:
            self._marks.learn(set(map(hash, result.ids)))
        return any(hash((found,)) in used for found in taken)


def _phrases(words: list[bytes]) -> Iterable[int]:
    if len(words) < 3:
        return [hash(tuple(words))] if words else []
    return map(hash, zip(words, words[1:], words[2:], strict=False))


def _learn(memory: Recent, words: list[bytes]) -> tuple[set[int], float]:
    """The new phrases, and their share."""
    if not words:
        return set(), 0
    phrases = set(_phrases(words))
    new = memory.learn(phrases)
    return new, len(new) / len(phrases)


def _substitutes(said: list[bytes], new_words: set[int], new_phrases: set[int]) -> bool:
    """New words were dropped into known phrases. Rewording also puts known words in a new order."""
    if not 0 < len(new_words) <= SUBSTITUTIONS:
        return False
    # A short word such as "as" or "it" is only glue.
    is_new = [hash(word) in new_words and not (len(word) < 3 and word.isalpha()) for word in said]
    return all(any(is_new[at : at + 3]) for at, phrase in enumerate(_phrases(said)) if phrase in new_phrases)


def _is_nested(one: list[bytes], other: list[bytes]) -> bool:
    """The longer has the shorter's words in the same order, and others that the shorter lacks."""
    shorter, longer = sorted((one, other), key=len)
    rest = iter(longer)
    return all(word in rest for word in shorter) and not set(longer).issubset(shorter)
