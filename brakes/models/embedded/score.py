"""The fitted score: a weight for each signal. `benchmarks/calibrate.py` writes them."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

from brakes.schemas.fact import Fact

Kind = Literal["figure", "boolean", "choice", "text"]
Weights = Mapping[str, float]

# A wrong fact can go unnoticed for good, where a suggestion costs seconds. So a confidence understates the chance of
# being right, by this factor in the odds, and the default floor of 0.7 asks for a chance of 0.82.
CAUTION = 2


def kind_of(fact: Fact) -> Kind:
    return fact.type if fact.type in ("boolean", "choice", "text") else "figure"


def terms(signals: Mapping[str, float]) -> dict[str, float]:
    """Each signal counts once everywhere, and once more where it stands: in a table, or in prose."""
    places = ("table" if "table" in signals else "prose", *(["date"] if "date" in signals else []))
    own = {f"{place}: {name}": value / 2 for place in places for name, value in signals.items()}
    return {"always": 1.0, **signals, **own}


def strength(weights: Weights, signals: Mapping[str, float]) -> float:
    """The log of the odds."""
    return sum(weights.get(name, 0.0) * value for name, value in terms(signals).items())


def confidence(chance: float) -> float:
    return round(chance / (chance + CAUTION * (1 - chance)), 3)


class Score(NamedTuple):
    weights: Mapping[str, Weights]  # by what they score
    reads_past_qualifications: bool = False  # as the smaller model does, so that a qualified statement is no fact


@cache
def fitted(size: str) -> Score:
    weights = json.loads(files(__package__).joinpath("scores", f"{size}.json").read_bytes())
    return Score(weights, reads_past_qualifications=size == "base")
