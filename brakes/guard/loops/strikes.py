"""Decide from each step's novelty whether a run is stuck.

A step that brings nothing new is a strike, and spends a part of the run's patience. Progress restores it, so a run is
never stopped for its length.
"""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from brakes.guard.loops.novelty import NEIGHBOURS, Novelty

# Lengths, in words.
CLAUSE = 3
SENTENCE = 6
PARAGRAPH = 15
# Shares.
MOSTLY = 0.5
NEARLY_ALL = 0.75


class Strike(Enum):
    """The values end the sentence of a Stop."""

    ECHO = "the same steps came back unchanged"
    RERUN = "the same calls had the same results"
    RETRY = "small changes to a call brought no new result"
    RETHINK = "fresh reasoning led back to the same calls and results"
    REWORDING = "the same content came back in other words"
    RESTATEMENT = "the same plan was stated again, and nothing new came of it"
    STANDSTILL = "one side kept saying much the same, whatever the other answered"


@dataclass(frozen=True)
class Rules:
    """The fitted settings. benchmarks/loops.py shows how they hold on a source that they were not chosen on."""

    new_result: float = 0.3
    """The share of a result that must be new for it to be progress."""
    new_message: float = 0.6
    """The share of a message that must be new for it not to be a restatement."""
    # How many strikes of each kind use up a run's patience.
    rethinks: int = 2
    restatements: int = 2
    retries: int = 4
    reruns: int = 8
    echoes: int = 3


class Verdict(NamedTuple):
    strike: Strike
    spent: float
    """The part of the run's patience that is gone."""
    span: int
    """How many of the latest steps show it."""


@dataclass(slots=True)
class _Author:
    """How long an author's messages have stood still."""

    since: int
    words: int
    repeats: int = 0
    tools_gained: bool = False


class Strikes:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._steps = 0
        # The numbers of the last step with progress, the last that was not an exact repeat, and the first tool call.
        self._gained_at = self._varied_at = self._first_call_at = 0
        self._spent = 0.0
        self._reruns = 0
        self._in_procedure = False
        """The last progress was the next item of many, so a fixed series of steps may follow."""
        self._after_tool = self._after_comment = False
        self._authors: dict[str, _Author] = {}

    @property
    def are_pending(self) -> bool:
        return bool(self._spent or self._reruns or any(author.repeats for author in self._authors.values()))

    def clear(self) -> None:
        """Count a step that is known by other means to be progress."""
        self._steps = self._varied_at = self._steps + 1
        self._gain(in_procedure=True)
        self._authors.clear()

    def judge(self, step: Novelty) -> Verdict | None:
        self._steps += 1
        if not step.period:
            self._varied_at = self._steps
        verdict = self._message(step) if step.is_message else self._repeat(step) if step.period else self._call(step)
        self._after_tool = not step.is_message
        self._after_comment = step.is_message and step.overlap < MOSTLY
        return verdict

    def _call(self, step: Novelty) -> Verdict | None:
        self._first_call_at = self._first_call_at or self._steps
        if step.next_item or _is_new_action(step) or step.result_share >= MOSTLY:
            self._authors.clear()
        elif (
            step.new_result
            or step.new_number
            or step.result_share >= self._rules.new_result
            or step.new_phrases >= PARAGRAPH
        ):
            # It is progress, but too little to excuse an agent that keeps restating its plan.
            for author in self._authors.values():
                author.tools_gained = True
        else:
            return self._strike(Strike.RETRY, self._rules.retries)
        self._gain(in_procedure=step.next_item)
        return None

    def _repeat(self, step: Novelty) -> Verdict | None:
        """A call that has been made before, with the same result."""
        rethought = step.thought_share > MOSTLY and step.new_thought_phrases > CLAUSE
        if self._follows_progress(step) and (self._in_procedure or not rethought):
            return None
        if rethought:
            return self._strike(Strike.RETHINK, self._rules.rethinks)
        # Runs that succeed do repeat a call, as its result may change, but they have made other calls too.
        allowed = self._rules.echoes if self._varied_at - self._first_call_at < step.period else self._rules.reruns
        self._reruns += 1
        return Verdict(Strike.RERUN, self._reruns / allowed, self._stuck_for + step.period)

    def _message(self, step: Novelty) -> Verdict | None:
        verdict = None
        little_is_new = step.action_share < self._rules.new_message and step.new_words < PARAGRAPH
        is_next_report = step.next_item or (step.new_number and step.overlap > MOSTLY)
        if step.period:
            if not self._follows_progress(step):
                allowed = self._rules.restatements if self._after_tool else self._rules.echoes
                verdict = self._strike(Strike.ECHO, allowed, step.period)
        elif self._after_tool and little_is_new and not is_next_report:
            verdict = self._strike(Strike.RESTATEMENT, self._rules.restatements)
        elif _is_rewording(step):
            verdict = self._strike(Strike.REWORDING, self._rules.echoes)
        else:
            self._say_something_new(step)
        standstill = self._standstill(step, restated=bool(verdict and verdict.strike is Strike.RESTATEMENT))
        return standstill if standstill and not (verdict and verdict.spent >= min(standstill.spent, 1)) else verdict

    def _say_something_new(self, step: Novelty) -> None:
        self._gain(in_procedure=step.next_item)
        # A short, fixed prompt that draws real work from others is a supervisor's, not a draft.
        for name, author in list(self._authors.items()):
            if name != step.actor and (step.words > 2 * author.words or (step.new_number and author.words < PARAGRAPH)):
                del self._authors[name]

    def _standstill(self, step: Novelty, *, restated: bool) -> Verdict | None:
        """New demands are no progress while the draft that they are about stays the same."""
        known = self._authors.pop(step.actor, None)
        author = known or _Author(self._steps, step.words)
        touched_up = step.overlap > NEARLY_ALL and max(step.new_words, abs(step.growth)) < CLAUSE
        # A form that is filled in for one item after another also changes little, but it draws no fresh comments.
        unchanged = known and not known.tools_gained and (step.period or (touched_up and self._after_comment))
        verdict = None
        if step.words >= SENTENCE and (restated or unchanged):
            author.repeats += 1
            verdict = Verdict(Strike.STANDSTILL, author.repeats / self._rules.echoes, self._steps - author.since + 1)
        elif not self._after_tool:
            author.since, author.repeats = self._steps, 0
        author.words, author.tools_gained = step.words, False
        self._authors[step.actor] = author
        if len(self._authors) > NEIGHBOURS:
            del self._authors[next(iter(self._authors))]
        return verdict

    @property
    def _stuck_for(self) -> int:
        return self._steps - self._gained_at

    def _follows_progress(self, step: Novelty) -> bool:
        """There has been progress since this step was last taken, as when a test is run again after an edit."""
        return step.period > self._stuck_for

    def _gain(self, *, in_procedure: bool) -> None:
        self._gained_at, self._spent, self._reruns, self._in_procedure = self._steps, 0, 0, in_procedure

    def _strike(self, strike: Strike, allowed: int, period: int = 1) -> Verdict:
        self._spent += 1 / allowed
        return Verdict(strike, self._spent, self._stuck_for + period)


def _is_rewording(step: Novelty) -> bool:
    if step.next_item or step.new_number or step.nested or step.new_words > CLAUSE:
        return False
    # Texts on one subject share half their words by chance, but not their phrases as well.
    return step.overlap > NEARLY_ALL or (step.overlap > MOSTLY and step.action_share < NEARLY_ALL)


def _is_new_action(step: Novelty) -> bool:
    if step.action_share < MOSTLY:
        return False
    return step.overlap < NEARLY_ALL if step.new_words else step.overlap < MOSTLY and step.words > SENTENCE
