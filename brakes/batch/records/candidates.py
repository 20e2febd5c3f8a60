"""Find the records that could be a case's own. Whether one is, `identity` decides."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from brakes.batch.records.identity import own_words
from brakes.schemas.case import Case
from brakes.schemas.policy import Policy
from brakes.storage.cases import Stored, find_records, find_records_starting, has_records
from brakes.storage.keys import mark_of, name_of
from brakes.wording import printable


def mark(case: Case) -> str:
    return mark_of(case.fields, [each.text for each in case.documents])


class Candidates:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._owners_in = cache(self._find_owners)

    def of(self, cases: Sequence[Case]) -> dict[int, list[Stored]]:
        """By their place among the cases, the records that each could have. One query serves them all."""
        if not (cases and has_records()):
            return {}
        keys = [(printable(case.id), mark(case)) for case in cases]
        by_key = defaultdict(list)
        for stored in find_records({case_id for case_id, _ in keys}, {each for _, each in keys}):
            by_key[stored.record.case_id].append(stored)
            by_key[stored.record.mark].append(stored)
        found = {at: [stored for key in some for stored in by_key.get(key, ())] for at, some in enumerate(keys)}
        for at, stored in self._sharing_words(cases):
            if all(stored.record.id != each.record.id for each in found[at]):
                found[at].append(stored)
        return {at: list({each.record.id: each for each in some}.values()) for at, some in found.items() if some}

    def _sharing_words(self, cases: Sequence[Case]) -> Iterator[tuple[int, Stored]]:
        """A row with no id or name may have both moved and changed. A cell that only it has leads to its record."""
        holders = defaultdict(list)
        for at, case in enumerate(cases):
            if case.numbered_in and not name_of(case.fields):
                owners = self._owners_in(printable(case.id).rstrip("0123456789"))
                for text in owners.keys() & own_words(case, self._policy) if owners else ():
                    holders[text].append((at, owners[text]))
        return (only for only, *others in holders.values() if not others)

    def _find_owners(self, table: str) -> dict[str, Stored]:
        """The words that only one of a table's records has, and that record."""
        owned = [
            (text, stored)
            for stored in find_records_starting(table)
            for text in own_words(Case.model_validate_json(stored.record.case_json), self._policy)
        ]
        owners = Counter(text for text, _ in owned)
        return {text: stored for text, stored in owned if owners[text] == 1}
