"""What an answer was about, where a fact's name does not say: the second member of next week's file may be another."""

from brakes.errors import InputError
from brakes.nodes.support.lists.trust import was_read
from brakes.schemas.case import Case, read_facts
from brakes.schemas.decision import Decision
from brakes.schemas.names import item_of, list_of
from brakes.schemas.policy import Policy
from brakes.schemas.values import AS_STORED

About = dict[str, str]  # what must stay as it was

_READING, _ALL = "the reading", "in question"


def about_now(fact: str, policy: Policy, case: Case, decision: Decision) -> About:
    listed = list_of(fact)
    if listed in policy.lists and was_read(listed, decision):
        return {_READING: _reading(policy, case)}
    if not (item_of(fact) or policy.fact(fact).verify):
        return {}
    fields, item = _fields(policy, case), item_of(fact)
    names = [name for name in fields if item and (item_of(name) == item or name == listed)]
    called = fields.get(f"{item}.name")
    if called and sum(value == called for name, value in fields.items() if list_of(name) == listed) == 1:
        names = [f"{item}.name"]
    return {name: fields[name] for name in (*names, fact, _ALL) if name in fields}


def about_override(policy: Policy, case: Case) -> About:
    """A verdict was given on these fields, whoever's they are."""
    return _fields(policy, case)


def what_changed(about: About, policy: Policy, case: Case) -> str | None:
    if _READING in about:
        is_same = about[_READING] == _reading(policy, case)
        return None if is_same else "the list has been read again since, and its items may be others"
    fields = _fields(policy, case)
    changed = next((name for name, value in about.items() if fields.get(name) != value), None)
    return changed and f"the field {changed} has changed since"


def _reading(policy: Policy, case: Case) -> str:
    return f"{policy.version} {case.documents_version}"


def _fields(policy: Policy, case: Case) -> dict[str, str]:
    try:
        return {name: str(value) for name, value in read_facts(policy, case.fields, "fields", AS_STORED).items()}
    except InputError:  # A date that was given to the graph as text may need its run's date order.
        return {_ALL: ascii(case.fields)}
