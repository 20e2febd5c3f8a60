"""Find the columns of a table that hold parts of a list's items."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from brakes.errors import InputError
from brakes.schemas.fact import Fact
from brakes.schemas.names import name_key, part_by_key, part_of
from brakes.schemas.policy import Policy
from brakes.wording import one_of


class PartColumn(NamedTuple):
    at: int
    listed: str
    part: str
    fact: Fact

    @property
    def key(self) -> str:
        return f"{self.listed}.{self.part}"


class Spellings(NamedTuple):
    """The list and the part that each `name_key` can stand for."""

    bare: Mapping[str, Sequence[tuple[str, str]]]  # `age`
    in_full: Mapping[str, tuple[str, str]]  # `members.age` or `Member age`


def spellings_of(policy: Policy) -> Spellings:
    bare: dict[str, list[tuple[str, str]]] = {}
    in_full: dict[str, tuple[str, str]] = {}
    for listed, fact in policy.lists.items():
        for key, part in part_by_key(fact).items():
            bare.setdefault(key, []).append((listed, part))
            in_full |= {owner + key: (listed, part) for owner in _list_keys(listed, fact)}
    return Spellings(bare, in_full)


def _list_keys(listed: str, fact: Fact) -> set[str]:
    return {name_key(form) for name in (listed, *fact.aliases) for form in (name, one_of(name))}


def part_columns(keys: Sequence[str], title: str, policy: Policy, spellings: Spellings) -> list[PartColumn]:
    """`keys` are those of the header, and `title` is the name of the sheet or the file."""
    titled = [listed for listed, fact in policy.lists.items() if name_key(title) in _list_keys(listed, fact)]
    options: dict[int, Sequence[tuple[str, str]]] = {}
    for at, key in enumerate(keys):
        own = [each for each in spellings.bare.get(key, ()) if each[0] in titled]
        if own or key not in policy.fact_by_key:
            options[at] = own or ([spellings.in_full[key]] if key in spellings.in_full else spellings.bare.get(key, ()))
    # A name says nothing of which list a table holds, if any: a table of cases has names too.
    present = {*titled, *(some[0][0] for some in options.values() if len(some) == 1 and some[0][1] != "name")}
    columns = []
    for at, some in options.items():
        fitting = [each for each in some if each[0] in present]
        if len(fitting) == 1:
            listed, part = fitting[0]
            columns.append(PartColumn(at, listed, part, part_of(policy.facts[listed], part)))
        elif unclear := [f"{listed}.{part}" for listed, part in fitting or some if part != "name"]:
            raise InputError(f"a column could be {' or '.join(unclear)}; give it one of those names")
    return columns
