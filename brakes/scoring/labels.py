"""Take the labels off a case: its right outcome, and the right values of its facts."""

from typing import NamedTuple, get_args

from brakes.errors import InputError
from brakes.schemas.case import Case
from brakes.schemas.decision import Outcome
from brakes.schemas.fact import Value
from brakes.schemas.policy import Policy, name_key
from brakes.schemas.values import Conventions, parse_value
from brakes.wording import excerpt, suggest

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
NOT_STATED = "not stated"
_OUTCOMES: dict[str, Outcome] = {"noteligible": "ineligible", **{name_key(outcome): outcome for outcome in OUTCOMES}}


class Labels(NamedTuple):
    outcome: Outcome | None
    facts: dict[str, Value | None]  # None where the documents do not state it


class LabelReader:
    """With the name `expected`, labels are `expected`, `expected_FACT`, and the mapping `expected_facts`."""

    def __init__(self, policy: Policy, name: str, conventions: Conventions) -> None:
        self._policy, self._name, self._key, self._conventions = policy, name, name_key(name), conventions
        if self._key in policy.fact_by_key or not self._key:
            raise InputError(f"--label: {name!r} cannot name the labels under this policy; choose another name")

    def is_label(self, column: str) -> bool:
        """A column that names one of the policy's facts is that fact, whatever it starts with."""
        key, facts = name_key(column), self._policy.fact_by_key
        rest = key.removeprefix(self._key)
        return key.startswith(self._key) and key not in facts and (rest in ("", "facts") or rest in facts)

    def split(self, case: Case, place: str) -> tuple[Case, Labels]:
        """The case without its labels, so that neither a lookup nor a trace has them, and the labels."""
        outcome, facts = None, dict[str, Value | None]()
        for column in filter(self.is_label, case.fields):
            given, rest = case.fields[column], name_key(column).removeprefix(self._key)
            if not rest:
                outcome = _outcome(given, place)
            elif rest in self._policy.fact_by_key:
                facts |= self._facts({rest: given}, f"{place}: {excerpt(column)}")
            elif isinstance(given, dict):
                facts |= self._facts(given, f"{place}: {excerpt(column)}")
            elif not _is_blank(given):
                raise InputError(f"{place}: {excerpt(column)}: should map each fact to its right value")
        if outcome is None and not facts:
            raise InputError(f"{place}: has no {self._name!r} label; add one, or name the column with --label")
        fields = {name: value for name, value in case.fields.items() if not self.is_label(name)}
        return case.model_copy(update={"fields": fields}), Labels(outcome, facts)

    def _facts(self, given: dict[str, object], place: str) -> dict[str, Value | None]:
        labels: dict[str, Value | None] = {}
        for spelling, raw in given.items():
            if (name := self._policy.fact_named(spelling)) is None:
                raise InputError(
                    f"{place}: {excerpt(spelling)!r} is not a fact" + suggest(spelling, self._policy.facts)
                )
            fact = self._policy.fact(name)
            is_marker = name_key(str(raw)) == name_key(NOT_STATED) and NOT_STATED not in map(str.casefold, fact.choices)
            if raw is None or is_marker:
                labels[name] = None
            elif not _is_blank(raw):
                try:
                    labels[name] = parse_value(fact, raw, self._conventions)
                except ValueError as error:
                    raise InputError(f"{place}: {name}: {error}") from None
                if labels[name] is None:
                    raise InputError(f"{place}: {name}: write {NOT_STATED!r}, or leave it blank to give no label")
        return labels


def _is_blank(given: object) -> bool:
    return given is None or not str(given).strip()


def _outcome(given: object, place: str) -> Outcome | None:
    if _is_blank(given):
        return None
    if (key := name_key(str(given))) not in _OUTCOMES:
        raise InputError(f"{place}: {excerpt(str(given))!r} is not an outcome" + suggest(str(given), OUTCOMES))
    return _OUTCOMES[key]
