"""Put off reading a graph's steps while a glance shows that they are new. Reading costs ten times as much."""

import re
from collections import deque

from brakes.guard.loops.detector import Judge
from brakes.guard.loops.novelty import STEP_LIMIT, Recent, Step
from brakes.guard.loops.strikes import CLAUSE, SENTENCE, Verdict
from brakes.guard.loops.text import read

# How many steps can wait. Older ones are never read, so a longer cycle of them is found one round later.
WAITING_STEPS = 64
COMPARED_STEPS = 4
# Lengths, in characters.
SHORT_TEXT = 400
SAMPLED_TEXT = 2000
# The share that must be new: of a short text's words, and of a long one's sample.
NEW_WORDS = 0.25
NEW_SAMPLES = 0.1

# The rest of each word from one letter on: a sample that is quick to find, and the same in any order of the words.
_SAMPLE = re.compile(r"p[a-z]{3,}")


class Backlog:
    """A step that waits is read as usual once a later one looks familiar."""

    def __init__(self) -> None:
        self.judge = Judge()
        self.is_calm = True
        """No strike stands against the run."""
        self._waiting: deque[tuple[Step, bool]] = deque(maxlen=WAITING_STEPS)
        self._samples: deque[frozenset[str]] = deque(maxlen=COMPARED_STEPS)
        self._seen = Recent(STEP_LIMIT)
        self._last: Step | None = None
        self._was_new = False

    def put_off(self, step: Step, *, excused: bool) -> None:
        self._waiting.append((step, excused))

    def take(self, step: Step, *, excused: bool) -> Verdict | None:
        if not self._samples:
            for earlier, _ in self._waiting:
                self._glance(earlier)
        self._waiting.append((step, excused))
        if self.is_calm and (excused or self._can_wait(step)):
            return None
        while self._waiting:
            step, excused = self._waiting.popleft()
            verdict = self.judge.take(step, excused=excused)
        self.is_calm = not (verdict or self.judge.is_suspicious)
        return verdict

    def pardon(self) -> None:
        self.judge.pardon()
        self.is_calm = True

    def _can_wait(self, step: Step) -> bool:
        before, follows_news, self._last = self._last, self._was_new, step
        self._was_new, is_known = self._glance(step, before)
        if self._was_new or before is None:
            return self._was_new
        if step.kind == "message" and step.actors != before.actors:
            # A short reply to another's new work, such as "keep going", is no strike.
            is_short = len(step.action.split(maxsplit=SENTENCE)) < SENTENCE
            return is_short and follows_news and before.kind == "message"
        # One doubtful step is at most a first strike.
        return (follows_news and not is_known) or self._has_new_numbers(step)

    def _glance(self, step: Step, before: Step | None = None) -> tuple[bool, bool]:
        """Whether the step has many words that the last few lacked, and whether it has just those of an earlier one."""
        text = _text_of(step)
        if before and len(text) > (known := len(earlier := _text_of(before))) > SHORT_TEXT:
            # Of a text that was added to, only the addition can be new.
            text = text[known:] if text.startswith(earlier[-SHORT_TEXT:], known - SHORT_TEXT) else text
        if len(text) < SHORT_TEXT:
            sample, share = frozenset(filter(str.isalpha, text.lower().split())), NEW_WORDS
        else:
            sample, share = frozenset(_SAMPLE.findall(text[-SAMPLED_TEXT:])), NEW_SAMPLES
        if not self._seen.is_new(hash(sample)):
            return False, True
        new = len(sample.difference(*self._samples))
        self._samples.append(sample)
        return new > CLAUSE and new > share * len(sample), False

    def _has_new_numbers(self, step: Step) -> bool:
        """As in "Row 41 is saved". The numbers of attempts, times and ids do not count."""
        text = _text_of(step)
        numbers = read(text, is_result=step.kind == "tool").numbers if len(text) < SHORT_TEXT else ()
        return bool(self._seen.learn(set(map(hash, numbers))))


def _text_of(step: Step) -> str:
    return step.observation or step.action
