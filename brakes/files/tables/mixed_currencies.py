"""Find the columns whose amounts are in several currencies, which no policy can compare with one figure."""

import re
from collections.abc import Iterable, Sequence

from brakes.schemas.fact import NUMERIC
from brakes.schemas.policy import Policy
from brakes.schemas.values import Conventions, parse_value
from brakes.text.currencies import currencies_in
from brakes.wording import excerpt

_FIGURE = re.compile(r"[\d.,]+")


class Currencies:
    """Of one batch. It sees every amount before the first case is read, so that the first gets no verdict either."""

    def __init__(self, policy: Policy, conventions: Conventions) -> None:
        # A fact that names its currency refuses any other by itself.
        self.unstated = {
            name: fact
            for name, fact in policy.facts.items()
            if fact.type in NUMERIC and (fact.type == "money" or not fact.unit) and not fact.measure().currencies
        }
        self.refusals: dict[str, str] = {}
        self._conventions = conventions
        self._shapes: set[tuple[str, str]] = set()
        self._seen: dict[str, dict[frozenset[str], str]] = {name: {} for name in self.unstated}

    def see_rows(
        self, columns: Sequence[tuple[int, str]], rows: Iterable[tuple[int, Sequence[object], object]], place: str
    ) -> None:
        if columns := [(at, fact) for at, fact in columns if fact in self.unstated]:
            for line, cells, _ in rows:
                for at, fact in columns:
                    if at < len(cells) and isinstance(cell := cells[at], str) and not cell.isdecimal():
                        self.see(fact, cell, f"{place}:{line}")

    def see(self, fact: str, cell: str, place: str) -> None:
        if fact in self.refusals or (shape := (fact, _FIGURE.sub("0", cell[:200]))) in self._shapes:
            return
        try:
            is_amount = parse_value(self.unstated[fact], cell, self._conventions) is not None
        except ValueError:
            return  # It spoils its own row.
        self._shapes.add(shape)
        if not (is_amount and (currencies := currencies_in(cell))):
            return
        seen, shown = self._seen[fact], f"{excerpt(cell)!r} at {place}"
        if other := next((first for earlier, first in seen.items() if not earlier & currencies), None):
            self.refusals[fact] = (
                f"mixes currencies, as in {other} and {shown}; "
                f"give the fact {fact!r} its currency in the policy, such as `unit: USD`, and convert the other amounts"
            )
        seen.setdefault(currencies, shown)
