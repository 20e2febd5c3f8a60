"""Whether several readings of one fact can all be true."""

from collections.abc import Sequence
from typing import Any

from brakes.schemas.decision import Evidence


def agreed(readings: Sequence[Evidence]) -> Evidence | None:
    """The surest of the readings, or the range that they leave between them. None if they disagree."""
    exact = [each for each in readings if each.between is None]
    if len({str(each.value).casefold() if each.type == "text" else each.value for each in exact}) > 1:
        return None
    ranges = [each for each in readings if each.between]
    ends: list[Any] = [each.between for each in ranges] + [(each.value, each.value) for each in exact[:1] if ranges]
    low = max((low for low, _ in ends if low is not None), default=None)
    high = min((high for _, high in ends if high is not None), default=None)
    if low is not None and high is not None and low > high:
        return None
    best = max(exact or ranges, key=lambda each: (each.doubt is None, each.confidence))
    if exact or best.between == (low, high):
        return best
    return best.model_copy(
        update={
            "value": high if low is None else low,
            "between": (low, high),
            "also": tuple(dict.fromkeys(quote for each in ranges for quote in each.quotes if quote != best.quotes[0])),
            "working": "; ".join(str(each.working) for each in ranges),
            "doubt": next((each.doubt for each in ranges if each.doubt), None),
        }
    )
