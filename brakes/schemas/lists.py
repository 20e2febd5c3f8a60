"""Read a list's items into plain facts, and speak of one item."""

import json
from collections.abc import Iterator, Mapping
from decimal import Decimal

from brakes.errors import InputError
from brakes.schemas.fact import Fact, Value
from brakes.schemas.names import NAME, is_item, item_of, items_seen, list_of, name_key, part_by_key, part_of
from brakes.schemas.policy import Policy
from brakes.schemas.values import Conventions, parse_value
from brakes.wording import capital, counted, excerpt, one_of, show_value, spoken, suggest

PARTS_SHOWN = 3


def is_listing(raw: object) -> bool:
    """Whether it gives a list's items, and not only how many there are."""
    return isinstance(raw, list | tuple) or (isinstance(raw, str) and raw.lstrip().startswith("["))


def read_fact(name: str, fact: Fact, raw: object, conventions: Conventions) -> list[tuple[str, Value]]:
    """The fact's value, and for a list the parts of its items too. Raises ValueError with the cause."""
    if not (fact.of and is_listing(raw)):
        value = parse_value(fact, raw, conventions)
        return [] if value is None else [(name, value)]
    if isinstance(raw, str):
        try:
            raw = json.loads(raw, parse_float=Decimal)
        except (ValueError, RecursionError):
            raise ValueError(f"{excerpt(raw)!r} is not valid JSON; put double quotes around names and text") from None
    assert isinstance(raw, list | tuple), "JSON that starts with a bracket is a list"
    values = read_fact(name, fact, len(raw), conventions)
    for number, item in enumerate(raw, 1):
        try:
            values += _read_item(f"{name}.{number}", fact, item, conventions)
        except ValueError as error:
            raise ValueError(f"item {number}: {error}") from None
    return values


def _read_item(path: str, fact: Fact, item: object, conventions: Conventions) -> Iterator[tuple[str, Value]]:
    if item is None:
        return
    if not isinstance(item, Mapping):
        if len(fact.of) > 1:
            raise ValueError(f"should map each of {excerpt(', '.join(fact.of))} to its value")
        item = dict.fromkeys(fact.of, item)
    parts = part_by_key(fact)
    named = [(part, key) for key in item if (part := parts.get(name_key(str(key))))]
    if item and not named:
        raise ValueError("has none of the list's parts" + suggest(str(next(iter(item))), fact.of))
    for part, key in named:
        try:
            yield from read_fact(f"{path}.{part}", part_of(fact, part), item[key], conventions)
        except ValueError as error:
            if part_of(fact, part) is not NAME:
                raise ValueError(f"{key}: {error}") from None


def typed_list(fact: Fact, raw: object, conventions: Conventions) -> object:
    """The list with each part as its type and under its own name, or else how many items it has, or None."""
    values = dict(read_fact("list", fact, raw, conventions))
    return _nested("list", fact, values) if is_listing(raw) else values.get("list")


def typed_fields(policy: Policy, written: Mapping[str, object], values: Mapping[str, Value]) -> dict[str, object]:
    """A case's fields, with the values that were read from them in place of what was written."""
    listed = {policy.fact_named(name) for name, raw in written.items() if is_listing(raw)}
    fields = {name: raw for name, raw in written.items() if not policy.fact_named(name)}
    fields |= {name: value for name, value in values.items() if list_of(name) not in listed}
    return fields | {name: _nested(name, fact, values) for name, fact in policy.lists.items() if name in listed}


def _nested(name: str, fact: Fact, values: Mapping[str, Value]) -> object:
    """A list's plain facts as a list of dicts again."""
    if not (fact.of and isinstance(length := values[name], int)):
        return values[name]
    parts = {"name": NAME} | fact.of
    return [
        {part: _nested(at, each, values) for part, each in parts.items() if (at := f"{name}.{number}.{part}") in values}
        for number in range(1, length + 1)
    ]


def check_lengths(values: Mapping[str, Value], source: str) -> None:
    for name, (*_, last) in items_seen(values).items():
        if isinstance(length := values.get(name), int) and last > length:
            raise InputError(f"{source}: {name} has {counted(length, 'item')}, so there is no {name}.{last}")


def lists_given_whole(policy: Policy, answers: Mapping[str, Value]) -> tuple[str, ...]:
    """How the names of the parts begin, for each list whose items these answers replace."""
    lists = (name for name in answers if policy.fact(name).of)
    return tuple(f"{name}." for name in lists if f"{name}.1" in answers or not answers[name])


def item_name(item: str, values: Mapping[str, Value]) -> str:
    """`Ana (member 2)`, or just `member 2`."""
    listed, _, number = item.rpartition(".")
    owner, _, plural = listed.rpartition(".")
    place = f"{one_of(spoken(plural))} {number}" + (f" of {item_name(owner, values)}" if owner else "")
    return f"{excerpt(str(name))} ({place})" if (name := values.get(f"{item}.name")) else place


def known_parts(policy: Policy, item: str, values: Mapping[str, Value], but: str = "") -> str:
    """Such as `age 34, job nurse`."""
    parts = policy.fact(item.rpartition(".")[0]).of
    telling = sorted(parts, key=lambda part: (parts[part].type not in ("text", "date"), parts[part].type == "boolean"))
    known = [(part, values[name]) for part in telling if (name := f"{item}.{part}") in values and name != but]
    return ", ".join(f"{spoken(part)} {excerpt(show_value(value))}" for part, value in known[:PARTS_SHOWN])


def item_described(policy: Policy, item: str, values: Mapping[str, Value], asked: str = "") -> str:
    """By its name, or else by what is known of it apart from the part that is `asked`."""
    known = "" if f"{item}.name" in values else known_parts(policy, item, values, but=asked)
    return item_name(item, values) + (f" ({known})" if known else "")


def question_for(policy: Policy, name: str, values: Mapping[str, Value]) -> str:
    """The fact's question, which for a part says whose it is."""
    question = policy.fact(name).question
    if not (item := name if is_item(name) else item_of(name)):
        return question
    return f"{capital(item_described(policy, item, values, name))}: {question}"
