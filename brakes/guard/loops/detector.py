"""Judge a run step by step."""

import re
from collections import deque
from collections.abc import Collection
from itertools import islice

from brakes.errors import SetupError
from brakes.guard.loops.explain import Reason, explain, one_round
from brakes.guard.loops.novelty import NEIGHBOURS, Memory, Novelty, Step
from brakes.guard.loops.strikes import Rules, Strike, Strikes, Verdict
from brakes.guard.stop import Stop
from brakes.wording import excerpt, suggest

KINDS = ("tool", "message", "user")
# How many of the latest steps a Stop can name, and how much of each is kept for it.
TRAIL_STEPS = 256
TRAIL_CHARACTERS = 400
WARNING_AT = 2 / 3

_RULES = Rules()
_TOOL_NAME = re.compile(r"[\w.-]*")
_REASONS: dict[Strike, Reason] = dict.fromkeys((Strike.RETRY, Strike.RESTATEMENT, Strike.STANDSTILL), "no_progress")


class LoopDetector:
    """Watches one run of any agent, and calls no model.

    Args:
        polling: Actors and tools that are meant to repeat. A tool's name is the first word of its action.
        patience: Multiplies how much repetition is allowed.

    Attributes:
        warning: The Stop that the run is heading for, or None.
    """

    def __init__(self, *, polling: Collection[str] = (), patience: float = 1) -> None:
        self._polling, self._patience = names(polling), checked_patience(patience)
        self.warning: Stop | None = None
        self._count = 0
        self._judge = Judge()

    def observe(
        self, *, actor: str, action: str = "", observation: str = "", kind: str = "tool", thought: str = ""
    ) -> Stop | None:
        """Take in a finished step, and return a Stop if the run should end here.

        Args:
            actor: Who took the step.
            action: A tool call with its arguments, or what was said.
            observation: The tool's result.
            kind: "tool", "message" for what an agent says, or "user" for a person's turn, which starts afresh.
            thought: The reasoning behind the action.
        """
        if kind not in KINDS:
            raise SetupError(f"kind: {kind!r} is not a kind of step{suggest(str(kind), KINDS)}")
        self._count += 1
        step = step_of(self._count, actor, action, observation, kind, thought)
        tool = _TOOL_NAME.match(step.action) if kind == "tool" and self._polling else None
        verdict = self._judge.take(step, excused=actor in self._polling or bool(tool and tool[0] in self._polling))
        self.warning = (
            self._judge.explain(verdict) if verdict and reaches(verdict, self._patience * WARNING_AT) else None
        )
        return self.warning if verdict and reaches(verdict, self._patience) else None


class Judge:
    """The detector itself, for steps that are already in its own form."""

    def __init__(self) -> None:
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._memory, self._strikes = Memory(), Strikes(_RULES)
        self._unread: deque[Step] = deque(maxlen=NEIGHBOURS)
        self._trail: deque[Step] = deque(maxlen=TRAIL_STEPS)

    def take(self, step: Step, *, excused: bool = False) -> Verdict | None:
        """An excused step is known to be progress. It is read only if a step that may be a repeat follows soon."""
        if step.kind == "user":
            self._start_afresh()
            self._memory.hear(step.action)
            return None
        if excused:
            self._unread.append(step)
            self._strikes.clear()
            return None
        while self._unread:
            self._measure(self._unread.popleft())
        return self._strikes.judge(self._measure(step))

    def pardon(self) -> None:
        """The last step turned out to be progress."""
        self._strikes.clear()

    def _measure(self, step: Step) -> Novelty:
        action, observation = step.action[:TRAIL_CHARACTERS], step.observation[:TRAIL_CHARACTERS]
        self._trail.append(Step(step.actors, step.numbers, step.kind, action, observation))
        return self._memory.measure(step)

    @property
    def is_suspicious(self) -> bool:
        return self._strikes.are_pending

    def actors_in(self, verdict: Verdict) -> set[str]:
        return {actor for step in self._steps_of(verdict) for actor in step.actors}

    def _steps_of(self, verdict: Verdict) -> list[Step]:
        return list(islice(self._trail, max(0, len(self._trail) - verdict.span), None))

    def explain(self, verdict: Verdict) -> Stop:
        steps = self._steps_of(verdict)
        last = steps[-1]
        actors = one_round([actor for step in steps for actor in step.actors])
        # A round starts where the run entered the loop.
        entry = actors.index(next(actor for step in self._trail for actor in step.actors if actor in actors))
        return explain(
            _REASONS.get(verdict.strike, "loop"),
            verdict.strike.value,
            actors=actors[entry:] + actors[:entry],
            steps=[number for step in steps for number in step.numbers],
            repeated=f"{excerpt(last.action, 80)} => {last.observation}" if last.observation else last.action,
        )


def step_of(number: int, actor: str, action: object, observation: object, kind: str, thought: object) -> Step:
    said, result, reasoning = ("" if text is None else str(text) for text in (action, observation, thought))
    if kind != "tool":
        said, result = f"{said} {result}".strip(), ""
    return Step((actor,), (number,), kind, said, result, reasoning)


def reaches(verdict: Verdict, patience: float) -> bool:
    return verdict.spent >= patience - 1e-9  # Thirds do not add up exactly.


def names(given: Collection[str]) -> frozenset[str]:
    return frozenset([given] if isinstance(given, str) else given)


def checked_patience(patience: float) -> float:
    if not patience > 0:
        raise SetupError(f"patience: {patience!r} is not above 0; use 1 for the default, or 2 for twice as much")
    return patience
