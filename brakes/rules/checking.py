"""Find the faults in a policy that loads: an example that fails, a criterion that nobody can meet, an unused fact."""

from collections.abc import Iterator
from datetime import date
from typing import Literal, NamedTuple

from brakes.errors import InputError
from brakes.rules.account import account_of
from brakes.rules.evaluation import evaluate, know
from brakes.rules.settle import settle
from brakes.rules.simplify import simplify
from brakes.schemas.base import Place
from brakes.schemas.case import read_answers
from brakes.schemas.fact import Fact
from brakes.schemas.language.trees import AS_OF, Tree, branches, is_open, leaves
from brakes.schemas.policy import Example, Policy
from brakes.schemas.values import AS_STORED, parse_value
from brakes.wording import show_worked_out, suggest


class Problem(NamedTuple):
    level: Literal["error", "warning"]
    place: Place
    message: str


def problems_in(policy: Policy, today: date) -> Iterator[Problem]:
    yield from _never_met(policy)
    yield from _unused(policy)
    for name, example in policy.examples.items():
        try:
            failures = list(_failures(policy, example, today))
        except (InputError, ValueError) as error:
            failures = [str(error).replace("answers: ", "fields: ", 1)]
        yield from (Problem("error", ("examples", name), failure) for failure in failures)


def _failures(policy: Policy, example: Example, today: date) -> Iterator[str]:
    found = evaluate(policy, read_answers(policy, example.fields, AS_STORED), example.as_of or today)
    if found.outcome != example.expected:
        why = account_of(policy, found).reasons or [f"It asks for {', '.join(found.needed)}."]
        yield f"expected {example.expected}, but it is {found.outcome}. {' '.join(why)}"
    if example.missing is not None and set(example.missing) != set(found.needed):
        yield f"expected it to ask for {_listed(example.missing)}, but it asks for {_listed(found.needed)}"
    for name, written in example.values.items():
        if name not in found.values:
            raise ValueError(f"{name!r} is not a named value" + suggest(name, found.values))
        expected = parse_value(Fact(type=policy.value_types[name], question=name), written, AS_STORED)
        if expected != (value := found.values[name]):
            yield f"expected {name} to be {show_worked_out(expected)}, but it is {show_worked_out(value)}"


def _listed(names: tuple[str, ...] | list[str]) -> str:
    return ", ".join(names) or "nothing"


def _never_met(policy: Policy) -> Iterator[Problem]:
    known, logic = know(policy, {}, None, {}), policy.logic
    conditions: dict[Place, Tree] = {("criteria", name): ("criterion", name) for name in policy.criteria}
    conditions |= {("refer_when", name): tree for name, tree in logic.referrals.items()}
    never = [place for place, tree in conditions.items() if not _is_possible(policy, simplify(tree, known))]
    yield from (Problem("error", place, "it can never be met") for place in never)
    if not never and not _is_possible(policy, simplify(logic.eligible, known)):
        yield Problem("error", ("eligible_when" if policy.eligible_when else "criteria",), "no case can be eligible")


def _is_possible(policy: Policy, condition: Tree) -> bool:
    """False only where no values that the policy allows can meet it."""
    condition = _without_impossible_items(policy, condition)
    facts = {tree for tree in branches(condition) if tree[0] == "fact" and tree != AS_OF and tree[2] != "list"}
    allowed = [test for tree in facts for test in _allowed(tree, policy.fact(tree[1]))]
    return settle(simplify(("and", condition, *allowed), {})).result is not False


def _without_impossible_items(policy: Policy, tree: Tree) -> Tree:
    match tree:
        case ("more", "+", _, ("if", condition, _, 0)) if not _is_possible(policy, condition):
            return 0
    return tuple(_without_impossible_items(policy, each) for each in tree) if is_open(tree) else tree


def _allowed(tree: Tree, fact: Fact) -> Iterator[Tree]:
    if fact.choices:
        yield ("or", *(("==", tree, choice) for choice in fact.choices))
    yield from ((test, tree, bound) for test, bound in ((">=", fact.min), ("<=", fact.max)) if bound is not None)


def _unused(policy: Policy) -> Iterator[Problem]:
    logic = policy.logic
    unused: list[Place] = [("facts", name) for name in policy.facts if name not in logic.used]
    for name, fact in policy.lists.items():
        parts = [part for part in fact.of if part != "name" and part not in logic.used_parts]
        unused += [("facts", name, "of", part) for part in parts if name in logic.used]
    unused += [("constants", name) for name in policy.constants if name not in logic.used]
    yield from (Problem("warning", place, "nothing uses it") for place in unused)
    named = {name for tree in logic.trees for name in leaves(tree, "criterion")}
    for name in policy.criteria:
        if name not in named:
            yield Problem("warning", ("criteria", name), "it has no effect on the outcome")
