"""Review many cases: in order, under one cap, and without paying twice."""

from brakes.batch.run import OutageError, review_cases

__all__ = ["OutageError", "review_cases"]
