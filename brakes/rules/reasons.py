"""Why a condition holds or fails, in plain words with the figures, and what would have to differ."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from brakes.rules.arithmetic import COMPARISONS
from brakes.rules.comparisons import Comparison
from brakes.rules.settle import result_of
from brakes.rules.simplify import Knowledge, items_in, name_of, simplify
from brakes.schemas.language.functions import TEXT_TESTS
from brakes.schemas.language.logic import Logic
from brakes.schemas.language.trees import AS_OF, Tree, is_open
from brakes.schemas.lists import item_name
from brakes.wording import excerpt, one_of, show_value, spoken

MAX_SHOWN = 6  # of the items or alternatives of one condition
MAX_REMEMBERED = 4096

# Two clauses: a reason, and a change that would give the condition the other result.
Point = tuple[str, str]


@dataclass
class _Memory:
    """The rows of a table share their policy, and most of their values."""

    comparisons: dict[int, Comparison] = field(default_factory=dict)  # by the id of a tree that the policy holds
    criteria: dict[tuple[object, ...], list[Point]] = field(default_factory=dict)


@lru_cache(maxsize=8)
def _memory_of(logic: Logic) -> _Memory:
    return _Memory()


class Reasons:
    def __init__(self, logic: Logic, known: Knowledge, *, with_changes: bool) -> None:
        self._logic, self._known, self._with_changes, self._memory = logic, known, with_changes, _memory_of(logic)

    def points(self, tree: Tree, result: bool) -> list[Point]:
        """What gives the condition its result."""
        operation = tree[0] if type(tree) is tuple else None
        if operation == "criterion":
            return self._criterion(tree, result)
        if operation in COMPARISONS:
            return [self._comparison(tree, result)]
        if operation in ("and", "or"):
            return self._any_of(tree, result) if result == (operation == "or") else self._all_of(tree, result)
        if operation == "not":
            return self.points(tree[1], not result)
        if operation == "value":
            return self.points(self._logic.steps[tree], result)
        if operation == "each":
            return self._items(tree, result)
        if operation == "if" and (condition := self._result(tree[1])) is not None:
            chosen = self.points(tree[2] if condition else tree[3], result)
            return [*((reason, "") for reason, _ in self.points(tree[1], condition)), *chosen]
        if operation == "table" and tree[1].is_test:
            return [self._has_entry(tree, result)]
        if not (label := self._logic.words_for(tree).label):
            return []
        return [(f"{label}: {show_value(result)}", f"{label} would have to be {show_value(not result)}")]

    def _result(self, tree: Tree) -> bool | None:
        return result_of(simplify(tree, self._known))

    def _has_entry(self, tree: Tree, result: bool) -> Point:
        key, table = next((key for key in reversed(tree[2:]) if key != AS_OF), AS_OF), spoken(tree[1].name)
        label, value = self._logic.words_for(key).label or "the key", simplify(key, self._known)
        subject = label if is_open(value) else f"{label} {excerpt(show_value(value))}"
        now, then = ("", "not ") if result else ("not ", "")
        return f"{subject} is {now}in the table {table}", f"{label} would have to {then}be in the table {table}"

    def _criterion(self, tree: Tree, result: bool) -> list[Point]:
        inputs, remembered = self._logic.inputs[tree[1]], self._memory.criteria
        key = (tree[1], self._with_changes, *map(self._known.get, inputs))
        if (points := remembered.get(key)) is None:
            points = self.points(self._logic.steps[tree], result)
            if inputs and len(remembered) < MAX_REMEMBERED:
                remembered[key] = points
        return points

    def _any_of(self, tree: Tree, result: bool) -> list[Point]:
        """One operand is enough for the result, and all those that give it would have to change."""
        deciding = [operand for operand in tree[1:] if self._result(operand) is result]
        if not deciding:
            return [("the facts that are still unknown could not change this", "")]
        return [point for operand in deciding for point in self.points(operand, result)]

    def _all_of(self, tree: Tree, result: bool) -> list[Point]:
        """Every operand has the result, and a change to any one would turn it."""
        tests = tuple(self._in_force(tree[1:])) if tree[0] == "or" else ()
        if tests and (merged := self._none_of(tests) or self._text_tests(tests, False)):
            return [merged]
        if not self._with_changes:
            return [point for operand in tree[1:] for point in self.points(operand, result)]
        groups = [self.points(operand, result) for operand in tree[1:]]
        ways = ", or ".join([way for group in groups if (way := _changes(group))][:MAX_SHOWN])
        reasons = [reason for group in groups for reason, _ in group]
        return [(reason, "" if at else ways) for at, reason in enumerate(reasons)]

    def _in_force(self, tests: tuple[Tree, ...]) -> Iterator[Tree]:
        """A table of lists has a test for each element of each list. Only those of the case's own list count."""
        for test in tests:
            match test:
                case ("and", ("table", *_) as is_held, inner) if not self._logic.words_for(test).label:
                    yield from [inner] if self._result(is_held) is not False else []
                case _:
                    yield test

    def _none_of(self, tests: tuple[Tree, ...]) -> Point | None:
        """`tenure in ["owner", "tenant"]` is one test to a reader."""
        if not all(is_open(test) and test[0] == "==" and test[1] == tests[0][1] for test in tests):
            return None
        value, *options = (simplify(tree, self._known) for tree in (tests[0][1], *(test[2] for test in tests)))
        if any(map(is_open, (value, *options))) or not (label := self._logic.words_for(tests[0][1]).label):
            return None
        listed = excerpt(" or ".join(map(show_value, options)), 200)
        return f"{label} is {excerpt(show_value(value))}, not {listed}", f"{label} would have to be {listed}"

    def _items(self, tree: Tree, result: bool) -> list[Point]:
        _, operation, depth, over, body = tree
        listed, outer = name_of(over, self._known), self._known.get(depth)
        if result != (operation == "or"):
            test = self._logic.words_for(tree).label
            test = test if " meets " in test else f"{one_of(spoken(listed.rpartition('.')[2]))} meets the condition"
            change = "" if result else "some " + test.replace(" meets ", " would have to meet ", 1)
            return [(f"{'every' if result else 'no'} {test}", change)]
        points: list[Point] = []
        for number in items_in(listed, self._known):
            self._known[depth] = item = f"{listed}.{number}"
            if len(points) < MAX_SHOWN and self._result(body) is result:
                who, own = item_name(item, self._known), self.points(body, result)
                reason, change = "; ".join(reason for reason, _ in own) or "the condition is met", _changes(own)
                points.append((f"for {who}, {reason}", change and f"for {who}, {change}"))
        self._known[depth] = outer
        return points

    def _text_tests(self, tests: tuple[Tree, ...], result: bool) -> Point | None:
        """`postcode.startswith(["E1", "E2"])` is one test too."""
        calls = [test[1] for test in tests if is_open(test) and test[0] == "!=" and is_open(test[1])]
        if len(calls) < len(tests) or not all(call[0] in TEXT_TESTS and call[:2] == calls[0][:2] for call in calls):
            return None
        name, subject, _ = calls[0]
        terms = (subject, *(call[2] for call in calls))
        text, *pieces = (excerpt(show_value(simplify(each, self._known))) for each in terms)
        verb = "contain" if name == "contains" else name.replace("swith", " with")
        test, label = f"{verb} {excerpt(' or '.join(pieces), 200)}", self._logic.words_for(subject).label
        does, must = ("", "not ") if result else ("not ", "")
        return f"{label} {text} does {does}{test}", f"{label} would have to {must}{test}"

    def _comparison(self, tree: Tree, result: bool) -> Point:
        if point := self._text_tests((tree,), result):
            return point
        if not (comparison := self._memory.comparisons.get(id(tree))):
            comparison = self._memory.comparisons[id(tree)] = Comparison(tree, self._logic)
        return comparison.told(result, self._known, self._with_changes)


def _changes(points: list[Point]) -> str:
    return " and ".join(change for _, change in points if change)
