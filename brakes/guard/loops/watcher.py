"""Watch a graph's steps for loops."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from brakes.guard.loops.detector import LoopDetector
from brakes.guard.stop import Stop


@dataclass(frozen=True, kw_only=True)
class Loops:
    """How `guard()` looks for loops."""

    progress: Collection[str] = ()
    polling: Collection[str] = ()
    on_warning: Callable[[Stop], object] | None = None


class LoopWatcher:
    def __init__(self, options: Loops, warn: Callable[[Stop], object]) -> None:
        self.warning: Stop | None = None
        self._detectors: dict[str, LoopDetector] = {}
        self._stops: dict[str, Stop | None] = {}

    def starting(self, node: str, state: object, *, superstep: int, namespace: str = "") -> Stop | None:
        return self._stops.get(namespace)

    def finished(self, node: str, update: object, *, superstep: int, namespace: str = "") -> None:
        detector = self._detectors.setdefault(namespace, LoopDetector())
        self._stops[namespace] = detector.observe(actor=node, observation=repr(update))
