"""Keep one copy of each model in the process, and share the cores between the cases that need it."""

import ctypes
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from brakes.guard.meter import Meter
from brakes.models.embedded.download import ENCODER, NotServed, model_folder, say
from brakes.models.embedded.engine import CORES, Engine
from brakes.models.embedded.meaning import Meaning

_WAIT = 0.05  # seconds between looks at whether a waiting run was cancelled


class Loaded(NamedTuple):
    name: str
    engine: Engine
    meaning: Meaning

    @property
    def scores(self) -> str:
        """The fitted score for a model of its size."""
        return "base" if self.name.endswith(("small", "base")) else "large"


@dataclass
class _Process:
    models: dict[tuple[str, str | None], Loaded] = field(default_factory=dict)
    loading: threading.Lock = field(default_factory=threading.Lock)
    cores: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(CORES))


_process = _Process()


def load(name: str, instead: str | None) -> Loaded:
    """The named model, or the one to use `instead` if the hub will not give it."""
    with _process.loading:
        if (name, instead) not in _process.models:
            found = available(name, instead)
            known = next((each for each in _process.models.values() if each.name == found), None)
            loaded = known or Loaded(found, Engine(model_folder(found)), Meaning(model_folder(ENCODER)))
            _process.models[name, instead] = _process.models[found, instead] = loaded
        return _process.models[name, instead]


@contextmanager
def turn(meter: Meter) -> Iterator[None]:
    """Hold one of the cores. Waiting for it is not the case's own time, or a batch would time itself out."""
    cores = _process.cores
    with meter.paused():
        while not cores.acquire(timeout=_WAIT):
            meter.check()
    try:
        yield
    finally:
        cores.release()


def available(name: str, instead: str | None) -> str:
    try:
        model_folder(name)
    except NotServed:
        if instead is None:
            raise
        model_folder(instead)
        say(f"The hub did not give {name}, so Brakes reads with {instead}, which leaves more to a person.")
        return instead
    return name


def _start_afresh() -> None:
    """A forked child has none of the models' threads. Freeing a model would wait for them, so it is never freed."""
    global _process
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_process))
    _process = _Process()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
