"""Review many cases: in order, under one cap, and without paying twice."""

from brakes.batch.run import review_cases

__all__ = ["review_cases"]
