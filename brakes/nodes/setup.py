"""What the nodes use from outside the graph. The program that builds the graph sets it, never a run's input."""

from collections.abc import Callable
from dataclasses import dataclass

from brakes.models.base import Model
from brakes.models.names import open_model


@dataclass(frozen=True)
class Setup:
    models: Callable[[str], Model] = open_model
