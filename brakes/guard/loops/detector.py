"""Judge a run step by step."""

import re
from collections import deque
from collections.abc import Collection

from brakes.errors import SetupError
from brakes.guard.loops.explain import explain, one_round
from brakes.guard.loops.novelty import Memory, Move, shortened
from brakes.guard.loops.strikes import Strikes, Verdict
from brakes.guard.stop import Stop
from brakes.wording import excerpt, suggest

KINDS = ("tool", "message", "user")
NAMED_STEPS = 256  # the most that a Stop lists
UNREAD_STEPS = 64
WARNING_AT = 2 / 3  # of the patience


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
        self._count, self._judge = 0, Judge()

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
        self._count, self.warning = self._count + 1, None
        said, result, reason = ("" if text is None else shortened(str(text)) for text in (action, observation, thought))
        if kind != "tool":
            said, result = f"{said} {result}".strip(), ""
        if kind == "user":
            self._judge = Judge(said)
            return None
        polls = actor in self._polling or (
            kind == "tool" and re.split(r"[^\w.-]", said, maxsplit=1)[0] in self._polling
        )
        verdict = self._judge.take(Move([actor], [self._count], kind, said, result, reason), is_progress=polls)
        if verdict and verdict.reaches(self._patience * WARNING_AT):
            self.warning = self._judge.explain(verdict)
        return self.warning if verdict and verdict.reaches(self._patience) else None


class Judge:
    """Judges the moves that follow one request of a user."""

    def __init__(self, request: str = "") -> None:
        self._memory, self.strikes = Memory(request), Strikes()
        self._unread: deque[tuple[Move, bool]] = deque(maxlen=UNREAD_STEPS)
        self._trail: deque[Move] = deque(maxlen=NAMED_STEPS)

    def take(self, move: Move, *, is_progress: bool, can_wait: bool = False) -> Verdict | None:
        """A move that is progress, or too new to be a strike, is read only when one that may be a repeat follows."""
        self._unread.append((move, is_progress))
        if (is_progress or can_wait) and not self.strikes.are_pending:
            return None
        while self._unread:
            move, is_progress = self._unread.popleft()
            self._trail.append(Move(move.actors, move.numbers, move.kind, move.action[:400], move.observation[:400]))
            verdict = self.strikes.judge(self._memory.measure(move))
            if is_progress:
                self.strikes.clear()
        return None if is_progress else verdict

    def actors_in(self, verdict: Verdict) -> list[str]:
        return [actor for move in list(self._trail)[-verdict.span :] for actor in move.actors]

    def explain(self, verdict: Verdict) -> Stop:
        last, actors = self._trail[-1], one_round(self.actors_in(verdict))
        route = [actor for move in self._trail for actor in move.actors]
        rounds = (route[at : at + len(actors)] for at in range(len(route)))
        return explain(
            verdict.strike.reason,
            verdict.strike.cause,
            actors=next((first for first in rounds if sorted(first) == sorted(actors)), actors),
            steps=[number for move in list(self._trail)[-verdict.span :] for number in move.numbers],
            repeated=f"{excerpt(last.action, 80)} => {last.observation}" if last.observation else last.action,
        )


def names(given: Collection[str]) -> frozenset[str]:
    return frozenset([given] if isinstance(given, str) else given)


def checked_patience(patience: float) -> float:
    if not patience > 0:
        raise SetupError(f"patience: {patience!r} is not above 0; use 1 for the default, or 2 for twice as much")
    return patience
