"""Judge a run step by step."""

from brakes.guard.loops.explain import explain
from brakes.guard.stop import Stop


class LoopDetector:
    def __init__(self) -> None:
        self._steps: list[tuple[str, str, str]] = []

    def observe(
        self, *, actor: str, action: str = "", observation: str = "", kind: str = "tool", thought: str = ""
    ) -> Stop | None:
        steps = self._steps
        steps.append((actor, action, observation))
        for period in range(1, 9):
            span = max(4, period * 3)
            if len(steps) >= span and steps[-span:-period] == steps[period - span :]:
                actors, numbers = [step[0] for step in steps[-period:]], range(len(steps) - span + 1, len(steps) + 1)
                return explain("loop", "the same steps came back", actors=actors, steps=numbers, repeated=observation)
        return None
