"""Whether a fact still means what it meant when a person answered it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import orjson

from brakes.batch.records.subject import what_changed
from brakes.schemas.case import Case
from brakes.schemas.fact import Fact, Value
from brakes.schemas.policy import Policy
from brakes.schemas.values import AS_STORED, parse_value
from brakes.storage.case_tables import EntryRow
from brakes.storage.keys import words
from brakes.wording import excerpt


class Meant(NamedTuple):
    """A fact of today's policy that an entry is, or may be, about."""

    fact: str
    value: Value | None
    doubt: str | None


def entry_content(policy: Policy, fact: str, value: Value | None, **more: object) -> bytes:
    definition = policy.fact(fact).model_dump(mode="json", exclude_defaults=True)
    content = {"value": value, "fact": definition, "facts": list(policy.facts)}
    return orjson.dumps(content | {key: each for key, each in more.items() if each}, default=str)


def meanings(entry: EntryRow, policy: Policy, case: Case) -> Iterator[Meant]:
    content = orjson.loads(entry.content)
    old = _definition(orjson.dumps(content["fact"]))
    names = _successors(entry, old, content["facts"], policy)
    for name in names:
        new, doubt = policy.fact(name), None
        value = _carried_over(content["value"], old, new)
        if value is None and content["value"] is not None:
            doubt = f"the policy no longer allows {excerpt(str(content['value']))} {old.unit or ''}".rstrip()
        elif entry.policy != policy.name:
            doubt = f"that was under the policy {excerpt(entry.policy)!r}"
        elif names[1:] or _meaning(old, entry.subject) != _meaning(new, name):
            form = ", ".join(old.choices) or old.unit or old.type
            doubt = f'the question was then "{excerpt(old.question, 200)}" ({excerpt(form)})'
        elif "about" in content:
            doubt = what_changed(content["about"], policy, case)
        yield Meant(name, value, doubt)


@lru_cache(maxsize=1024)
def _definition(content: bytes) -> Fact:
    return Fact.model_validate_json(content)


def _meaning(fact: Fact, name: str) -> object:
    """Aliases and bounds only help to find and check a value. A name counts where it gives the unit."""
    signs = [sign for sign in fact.question if not sign.isalnum() and sign not in " \n?.,'’\"-"]
    return fact.type, words(fact.question), signs, words(fact.unit), set(fact.choices), fact.measure(name)


def _successors(entry: EntryRow, old: Fact, siblings: list[str], policy: Policy) -> list[str]:
    """The fact with that name or alias. Failing that it was renamed or removed, so any new fact of its type."""
    if name := policy.fact_named(entry.subject):
        return [name]
    if "." in entry.subject:
        return []
    new = [name for name, fact in policy.facts.items() if name not in siblings and fact.type == old.type]
    same = [name for name in new if words(policy.fact(name).question) == words(old.question)]
    return same or (new if entry.policy == policy.name else [])


def _carried_over(value: object, old: Fact, new: Fact) -> Value | None:
    """A year's pay becomes a month's, if that is what is now asked."""
    if value is not None and old.unit and new.unit and old.unit != new.unit:
        value = f"{value} {old.unit}"
    with suppress(ValueError):
        return parse_value(new, value, AS_STORED)
    return None
