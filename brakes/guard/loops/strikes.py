"""Decide from each step's novelty whether a run is stuck.

A step that brings nothing new is a strike, and spends a part of the run's patience. Progress restores it, so a run is
never stopped for its length.
"""

from dataclasses import dataclass
from typing import NamedTuple

from brakes.guard.loops.explain import Reason
from brakes.guard.loops.novelty import NEIGHBOURS, Novelty

CLAUSE, SENTENCE, PARAGRAPH = 3, 6, 15  # words
SOME, HALF, MOST, NEARLY_ALL = 0.3, 0.5, 0.6, 0.75
RERUNS_AFTER_OTHER_WORK = 8


class Strike(NamedTuple):
    reason: Reason
    allowed: int  # how many of them use up a run's patience
    cause: str


ECHO = Strike("loop", 3, "the same steps came back unchanged")
RERUN = Strike("loop", 3, "the same calls had the same results")
RETHINK = Strike("loop", 2, "fresh reasoning led back to the same calls and results")
REWORDING = Strike("loop", 3, "the same content came back in other words")
RETRY = Strike("no_progress", 4, "small changes to a call brought no new result")
RESTATEMENT = Strike("no_progress", 2, "the same plan was stated again, and nothing new came of it")
STANDSTILL = Strike("no_progress", 3, "one side kept saying much the same, whatever the other answered")


class Verdict(NamedTuple):
    strike: Strike
    spent: float  # the part of the run's patience that is gone
    span: int  # how many of the latest steps show it

    def reaches(self, patience: float) -> bool:
        return self.spent >= patience - 1e-9  # Thirds do not add up exactly.


@dataclass(slots=True)
class _Author:
    """How long an author's messages have stood still."""

    since: int
    words: int
    repeats: int = 0
    tools_gained: bool = False


class Strikes:
    def __init__(self) -> None:
        self._steps = 0
        # The numbers of the last step with progress, the last that was not an exact repeat, and the first tool call.
        self._gained_at = self._varied_at = self._first_call_at = 0
        self._spent, self._reruns = 0.0, 0
        self._in_procedure = False  # The last progress was the next item of many, so fixed steps may follow.
        self._after_tool = self._after_comment = False
        self._authors: dict[str, _Author] = {}

    @property
    def are_pending(self) -> bool:
        return bool(self._spent or self._reruns or any(author.repeats for author in self._authors.values()))

    def clear(self) -> None:
        """The last step is known by other means to be progress."""
        self._varied_at = self._steps
        self._gain(in_procedure=True)
        self._authors.clear()

    def judge(self, step: Novelty) -> Verdict | None:
        self._steps += 1
        if not step.period:
            self._varied_at = self._steps
        verdict = self._message(step) if step.is_message else self._repeat(step) if step.period else self._call(step)
        self._after_tool = not step.is_message
        self._after_comment = step.is_message and step.overlap < HALF
        return verdict

    def _call(self, step: Novelty) -> Verdict | None:
        self._first_call_at = self._first_call_at or self._steps
        if step.next_item or _is_new_action(step) or step.result_share >= HALF:
            self._authors.clear()
        elif step.new_result or step.new_number or step.result_share >= SOME or step.new_phrases >= PARAGRAPH:
            # It is progress, but too little to excuse an agent that keeps restating its plan.
            for author in self._authors.values():
                author.tools_gained = True
        else:
            return self._strike(RETRY)
        self._gain(in_procedure=step.next_item)
        return None

    def _repeat(self, step: Novelty) -> Verdict | None:
        """A call that has been made before, with the same result."""
        if self._follows_progress(step) and (self._in_procedure or not step.new_thought):
            return None
        if step.new_thought:
            return self._strike(RETHINK)
        # Runs that succeed do repeat a call, as its result may change, but they have made other calls too.
        allowed = RERUN.allowed if self._varied_at - self._first_call_at < step.period else RERUNS_AFTER_OTHER_WORK
        self._reruns += 1
        return Verdict(RERUN, self._reruns / allowed, self._steps - self._gained_at + step.period)

    def _message(self, step: Novelty) -> Verdict | None:
        verdict = None
        if step.period:
            if not self._follows_progress(step):
                verdict = self._strike(ECHO._replace(allowed=2) if self._after_tool else ECHO, step.period)
        elif self._after_tool and _is_restatement(step):
            verdict = self._strike(RESTATEMENT)
        elif _is_rewording(step):
            verdict = self._strike(REWORDING)
        else:
            self._say_something_new(step)
        standstill = self._standstill(step, restated=bool(verdict and verdict.strike is RESTATEMENT))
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
        author = self._authors[step.actor] = known or _Author(self._steps, step.words)
        if len(self._authors) > NEIGHBOURS:
            del self._authors[next(iter(self._authors))]
        touched_up = step.overlap > NEARLY_ALL and max(step.new_words, abs(step.growth)) < CLAUSE
        # A form that is filled in for one item after another also changes little, but it draws no fresh comments.
        unchanged = known and not known.tools_gained and (step.period or (touched_up and self._after_comment))
        author.words, author.tools_gained = step.words, False
        if step.words >= SENTENCE and (restated or unchanged):
            author.repeats += 1
            return Verdict(STANDSTILL, author.repeats / STANDSTILL.allowed, self._steps - author.since + 1)
        if not self._after_tool:
            author.since, author.repeats = self._steps, 0
        return None

    def _follows_progress(self, step: Novelty) -> bool:
        """There has been progress since this step was last taken, as when a test is run again after an edit."""
        return step.period > self._steps - self._gained_at

    def _gain(self, *, in_procedure: bool) -> None:
        self._gained_at, self._spent, self._reruns, self._in_procedure = self._steps, 0, 0, in_procedure

    def _strike(self, strike: Strike, period: int = 1) -> Verdict:
        self._spent += 1 / strike.allowed
        return Verdict(strike, self._spent, self._steps - self._gained_at + period)


def _is_restatement(step: Novelty) -> bool:
    is_next_report = step.next_item or (step.new_number and step.overlap > HALF)
    return step.action_share < MOST and step.new_words < PARAGRAPH and not is_next_report


def _is_rewording(step: Novelty) -> bool:
    if step.next_item or step.new_number or step.nested or step.new_words > CLAUSE:
        return False
    # Texts on one subject share half their words by chance, but not their phrases as well.
    return step.overlap > NEARLY_ALL or (step.overlap > HALF and step.action_share < NEARLY_ALL)


def _is_new_action(step: Novelty) -> bool:
    if step.action_share < HALF:
        return False
    return step.overlap < NEARLY_ALL if step.new_words else step.overlap < HALF and step.words > SENTENCE
