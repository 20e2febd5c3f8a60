"""Tell a run that is going round in circles from one that repeats itself for good reason."""

from brakes.guard.loops.state import fingerprint
from brakes.guard.loops.tracker import ProgressTracker

__all__ = ["ProgressTracker", "fingerprint"]
