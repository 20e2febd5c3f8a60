"""Measure how much of a step is new. What to make of the measures is decided in strikes.py."""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import ne
from typing import NamedTuple

from brakes.guard.loops.noise import without_noise

# How much is remembered, so that a long run costs no more than a short one.
STEPS, PHRASES = 5_000, 4_000
NEIGHBOURS = 8  # recent steps that each one is compared with, word by word
SLOTS = 2  # words that can be the values in an otherwise unchanged action
NEW_SLOTS = 8  # the same, if the words are new to the run

words_of = re.compile(r"[^\W_]+").findall


class Move(NamedTuple):
    """What was done in one step. In a graph, a tool call has two actors: the agent, then the node that runs tools."""

    actors: Sequence[str]
    numbers: Sequence[int]
    kind: str
    action: str
    observation: str = ""
    thought: str = ""
    data: int = 0  # a hash of whatever else must be the same for two moves to be the same


@dataclass(slots=True)
class Novelty:
    """A phrase is three words in a row. A share is the part of a text's phrases that has not been seen lately."""

    actor: str
    is_message: bool
    period: int  # how many steps ago the very same move was made, or 0
    words: int
    new_words: int
    new_phrases: int
    action_share: float
    result_share: float
    new_thought: bool
    new_number: bool
    new_result: bool  # a known action had a result that has not been seen
    next_item: bool  # a known action has other values in its slots
    overlap: float  # the part of an action's words that one of its actor's recent actions had too
    growth: int  # how many words longer an action is than its actor's last
    nested: bool  # an action only adds words to its actor's last, or only drops some


class Recent:
    """A set of hashes that forgets what it has not been shown for a while."""

    def __init__(self) -> None:
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def __contains__(self, item: object) -> bool:
        return item in self._newer or item in self._older

    def learn(self, items: Iterable[object]) -> set[int]:
        """The hashes of those items that are new."""
        unseen = set(map(hash, items)) - self._newer
        self._newer |= unseen
        new = unseen - self._older
        if len(self._newer) > PHRASES:
            self._older, self._newer = self._newer, set()
        return new


class Memory:
    """What a run has done and said since its user last spoke."""

    def __init__(self, request: str = "") -> None:
        self._count = 0
        self._made_at: dict[int, int] = {}
        self._words, self._given_ids, self._texts = Recent(), Recent(), Recent()
        self._actions, self._results, self._thoughts = Recent(), Recent(), Recent()
        self._neighbours: deque[tuple[str, list[str], set[str]]] = deque(maxlen=NEIGHBOURS)
        self._given_ids.learn(without_noise(request, "result")[1])

    def measure(self, move: Move) -> Novelty:
        actor = move.actors[-1]
        action, _ = without_noise(move.action, move.kind, self._given_ids)
        result, ids = without_noise(move.observation, "result")
        self._given_ids.learn(ids)
        said = words_of(action)
        words, asked, answered = set(said), tuple(action.split()), tuple(result.split())
        new_words = self._words.learn(words)
        new_phrases, action_share = _learn_phrases(self._actions, said)
        new_thoughts, thought_share = _learn_phrases(self._thoughts, words_of(without_noise(move.thought, "")[0]))
        result_share = _learn_phrases(self._results, found)[1] if (found := words_of(result)) else action_share
        is_new_action, is_new_result = self._texts.learn([("asked", asked)]), self._texts.learn([answered])
        own = [(other, its_words) for author, other, its_words in self._neighbours if author == actor]
        last = own[-1][0] if own else []
        is_next_item = is_new_action and (self._fills_slots(said, words) or _adds_values(said, new_words, new_phrases))
        self._neighbours.append((actor, said, words))
        return Novelty(
            actor=actor,
            is_message=move.kind != "tool",
            period=self._period(hash((actor, asked, answered, move.data))),
            words=len(said),
            new_words=len(new_words),
            new_phrases=len(new_phrases),
            action_share=action_share,
            result_share=result_share,
            new_thought=thought_share > 0.5 and len(new_thoughts) > 3,
            new_number=bool(self._texts.learn(re.findall(r"\d+", f"{action} {result}"))),
            new_result=bool(is_new_result and not is_new_action),
            next_item=bool(is_next_item),
            overlap=max((len(words & its_words) for _, its_words in own), default=0) / max(1, len(words)),
            growth=len(said) - len(last),
            nested=bool(last) and _is_nested(said, last),
        )

    def _fills_slots(self, said: list[str], words: set[str]) -> bool:
        alike = (other for _, other, its_words in self._neighbours if len(other) == len(said) and its_words != words)
        return any(sum(map(ne, other, said)) <= SLOTS for other in alike)

    def _period(self, key: int) -> int:
        self._count += 1
        before = self._made_at.pop(key, self._count)
        self._made_at[key] = self._count
        if len(self._made_at) > STEPS:
            del self._made_at[next(iter(self._made_at))]
        return self._count - before


def shortened(text: str, limit: int = 8_000) -> str:
    """Both ends of a long text, with a hash of the rest. The rest is hashed in pieces, so that it is never copied."""
    if len(text) <= limit:
        return text
    piece = limit // 2
    rest = hash(tuple(hash(text[at : min(at + piece, len(text) - piece)]) for at in range(piece, len(text), piece)))
    return f"{text[:piece]} {rest} {text[-piece:]}"


def _phrases(words: list[str]) -> list[tuple[str, ...]]:
    return [tuple(words)] if 0 < len(words) < 3 else list(zip(words, words[1:], words[2:], strict=False))


def _learn_phrases(memory: Recent, words: list[str]) -> tuple[set[int], float]:
    """The new phrases, and their share."""
    if not words:
        return set(), 0
    phrases = set(_phrases(words))
    new = memory.learn(phrases)
    return new, len(new) / len(phrases)


def _adds_values(said: list[str], new_words: set[int], new_phrases: set[int]) -> bool:
    """New words were dropped into known phrases. Rewording also puts known words in a new order."""
    if not 0 < len(new_words) <= NEW_SLOTS:
        return False
    # A short word such as "as" or "it" is only glue.
    values = {word for word in said if hash(word) in new_words and not (len(word) < 3 and word.isalpha())}
    return all(values.intersection(phrase) for phrase in _phrases(said) if hash(phrase) in new_phrases)


def _is_nested(one: list[str], other: list[str]) -> bool:
    """The longer has the shorter's words in the same order, and others that the shorter lacks."""
    shorter, longer = sorted((one, other), key=len)
    rest = iter(longer)
    return all(word in rest for word in shorter) and not set(longer).issubset(shorter)
