"""What the nodes use from outside the graph. The program that builds the graph sets it, never a run's input."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Self

from brakes.connectors.lookups import Lookup
from brakes.connectors.sqlite import load_lookups
from brakes.errors import SetupError
from brakes.guard.gates.breaker import Breaker
from brakes.models.base import Model
from brakes.models.names import open_model


@dataclass(frozen=True, kw_only=True)
class Setup:
    lookups: Sequence[Lookup] = ()
    webhook: str | None = field(default=None, repr=False)  # such URLs often hold a secret
    breaker: Breaker | None = None  # opens for an agent that keeps breaking its contract
    models: Callable[[str], Model] = open_model

    def __post_init__(self) -> None:
        if self.webhook and not self.webhook.startswith(("http://", "https://")):
            raise SetupError("the webhook must be a URL that starts with https:// or http://")
        if len({lookup.name for lookup in self.lookups}) < len(self.lookups):
            raise SetupError("two lookups have the same name; evidence cites by name, so rename one")

    @classmethod
    def from_settings(cls, lookups_file: str | os.PathLike[str] | None = None, webhook_url: str | None = None) -> Self:
        """What is not given comes from BRAKES_LOOKUPS and BRAKES_WEBHOOK_URL."""
        lookups: Sequence[Lookup] = ()
        if path := lookups_file or os.environ.get("BRAKES_LOOKUPS"):
            lookups = load_lookups(os.fspath(path))
        return cls(lookups=lookups, webhook=webhook_url or os.environ.get("BRAKES_WEBHOOK_URL") or None)

    @property
    def version(self) -> str:
        """Changes with the lookups, so that a result made with others is not reused."""
        return repr([(lookup.name, lookup.facts, lookup.version) for lookup in self.lookups])
