"""Find amounts in several currencies, which a fact that names none cannot compare with one figure."""

import re
from collections.abc import Iterable, Sequence

from brakes.schemas.case import Case, Document
from brakes.schemas.fact import NUMERIC
from brakes.schemas.names import list_of
from brakes.schemas.policy import Policy
from brakes.schemas.values import Conventions, parse_value
from brakes.text.amounts import find_amounts
from brakes.text.currencies import currencies_in, currencies_named
from brakes.wording import excerpt

# The currencies that an amount could be in: `$` is any dollar.
Currency = frozenset[str]

SURVEYED_CASES = 100
_USUAL_SHARE = 2 / 3
_FIGURE = re.compile(r"[\d.,]+")
_LINE_WITH_FIGURE = re.compile(r"^[^\n\d]*\d.*", re.MULTILINE)


class Currencies:
    """Of one batch. It looks ahead before the first case is given out, so that the first gets no wrong verdict."""

    def __init__(self, policy: Policy, conventions: Conventions) -> None:
        # A fact that names its currency refuses any other by itself.
        parts = {f"{name}.{part}": each for name, fact in policy.lists.items() for part, each in fact.of.items()}
        self.unstated = {
            name: fact
            for name, fact in (policy.facts | parts).items()
            if fact.type in NUMERIC and (fact.type == "money" or not fact.unit) and not fact.measure().currencies
        }
        self.refusals: dict[str, str] = {}
        self.is_surveying = False
        self._money = next((name for name, fact in self.unstated.items() if fact.type == "money"), None)
        self._conventions = conventions
        self._shapes: set[tuple[str, str]] = set()
        self._facts_seen: set[str] = set()
        # The currencies that the batch is in, each with an amount that shows it.
        self._seen: dict[Currency, str] = {}

    def see_rows(
        self, columns: Sequence[tuple[int, str]], rows: Iterable[tuple[int, Sequence[object], object]], place: str
    ) -> None:
        if columns := [(at, _unnumbered(fact)) for at, fact in columns if _unnumbered(fact) in self.unstated]:
            for line, cells, _ in rows:
                for at, fact in columns:
                    if at < len(cells) and isinstance(cell := cells[at], str) and not cell.isdecimal():
                        self.see(fact, cell, f"{place}:{line}")

    def see(self, fact: str, cell: str, place: str) -> None:
        if (shape := (fact, _FIGURE.sub("0", cell[:200]))) in self._shapes:
            return
        try:
            is_amount = parse_value(self.unstated[fact], cell, self._conventions) is not None
        except ValueError:
            return  # It spoils its own row.
        self._shapes.add(shape)
        if is_amount and (currency := currencies_in(cell)):
            self._facts_seen.add(fact)
            self._seen.setdefault(currency, f"{excerpt(cell)!r} at {place}")
            if mixture := _mixture(self._seen):
                self.refusals = {name: f"mixes currencies, {_advice(mixture, name)}" for name in self._facts_seen}

    def refusal(self, fact: str) -> str | None:
        """For a list, that of any of its parts."""
        own = _unnumbered(fact)
        return next((why for name, why in self.refusals.items() if own in (name, list_of(name))), None)

    def survey(self, cases: Iterable[Case]) -> None:
        """Where no cell names a currency, the batch is in the one that most cases' documents use, if one is usual."""
        if not self._money or self._seen:
            return
        self.is_surveying = True
        try:
            used = [found for case in cases if (found := _used_in(case))]
        finally:
            self.is_surveying = False
        every = {currency: shown for found in reversed(used) for currency, shown in found.items()}
        usual = {
            currency: shown
            for currency, shown in every.items()
            if sum(any(currency & each for each in found) for found in used) > _USUAL_SHARE * len(used)
        }
        self._seen = usual or every

    def checked(self, case: Case) -> Case:
        """With each amount in its documents doubtful if the batch, or else the case itself, has another currency."""
        if not (self._money and case.documents and (own := _used_in(case))):
            return case
        known = self._seen or own
        clashes = {each: {other: known[other], each: own[each]} for each in own for other in known if not each & other}
        if not clashes:
            return case
        documents = tuple(
            each.model_copy(update={"doubtful": (*each.doubtful, *(at for at, it in _amounts(each) if it in clashes))})
            for each in case.documents
        )
        note = f"The currencies are mixed, {_advice(_mixture(next(iter(clashes.values()))), self._money)}"
        return case.model_copy(update={"documents": documents, "unread": (*case.unread, note)})


def _unnumbered(fact: str) -> str:
    return re.sub(r"\.\d+", "", fact)


def _amounts(document: Document) -> list[tuple[tuple[int, int], Currency]]:
    """Where each amount with a currency stands. `Pounds` after a figure may be a weight, and is left out."""
    return [
        ((line.start() + each.start, line.start() + each.end), each.measure.currencies)
        for line in _LINE_WITH_FIGURE.finditer(document.text)
        if currencies_named(line[0])
        for each in find_amounts(line[0])
        if each.measure.currencies and not (each.measure.unit or each.implied)
    ]


def _used_in(case: Case) -> dict[Currency, str]:
    return {
        currency: f"{excerpt(document.text[slice(*span)])!r} in {case.id}"
        for document in reversed(case.documents)
        for span, currency in reversed(_amounts(document))
    }


def _mixture(seen: dict[Currency, str]) -> str:
    pairs = ((seen[one], seen[other]) for one in seen for other in seen if not one & other)
    return " and ".join(next(pairs, ()))


def _advice(mixture: str, fact: str) -> str:
    return (
        f"as in {mixture}; give the fact {fact!r} its currency in the policy, such as `unit: USD`, "
        "and convert the other amounts"
    )
