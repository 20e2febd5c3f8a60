"""The drafter's hand-off, the checks on it, and the YAML that it becomes."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

import yaml

from brakes.errors import InputError
from brakes.guard.contracts import Contract, Strict
from brakes.rules.checking import problems_in
from brakes.rules.quotes import find_words
from brakes.schemas.base import parse
from brakes.schemas.fact import FactType
from brakes.schemas.policy import Policy
from brakes.wording import excerpt, printable

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


class DraftTask(Contract):
    text: str
    problem: str | None = None


class ProposedPart(Strict):
    name: str
    type: FactType
    question: str
    unit: str | None
    choices: tuple[str, ...]
    min: str | None = None
    verify: bool = False


class ProposedFact(ProposedPart):
    of: tuple[ProposedPart, ...] = ()


class ProposedConstant(Strict):
    name: str
    value: str  # JSON, since a strict schema cannot describe a table with any keys


class ProposedValue(Strict):
    name: str
    formula: str
    source: str


class ProposedCriterion(Strict):
    name: str
    when: str
    description: str
    source: str


class Proposal(Contract):
    escalate: str | None  # why the text is no policy
    name: str
    facts: tuple[ProposedFact, ...]
    constants: tuple[ProposedConstant, ...] = ()
    values: tuple[ProposedValue, ...] = ()
    criteria: tuple[ProposedCriterion, ...]
    eligible_when: str | None
    refer_when: tuple[ProposedCriterion, ...] = ()
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class Draft:
    """A policy that loads and whose quotes are real. Whether it means what the text means is for a person to say."""

    policy: Policy
    cautions: tuple[str, ...]

    def to_yaml(self) -> str:
        header = ["A model drafted this. Check each criterion against its source before you use it.", *self.cautions]
        comments = "".join(f"# {printable(excerpt(line, 1_000))}\n" for line in header)
        content = self.policy.model_dump(mode="json", exclude_defaults=True)
        return comments + yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=120)


def check_proposal(proposal: Proposal, text: str) -> Draft:
    """The proposal as a draft, or an InputError that the drafter can act on."""
    for section in ("facts", "criteria"):
        if not getattr(proposal, section):
            raise InputError(f"draft: {section}: there are none")

    def sourced(part: ProposedCriterion | ProposedValue, place: str) -> object:
        return part.model_dump(exclude={"name"}) | {"source": _quoted(text, part.source, f"{place}.source")}

    content = {
        "name": proposal.name,
        "facts": _by_name("facts", proposal.facts, _fact),
        "constants": _by_name("constants", proposal.constants, _constant),
        "values": _by_name("values", proposal.values, sourced),
        "criteria": _by_name("criteria", proposal.criteria, sourced),
        "eligible_when": proposal.eligible_when,
        "refer_when": _by_name("refer_when", proposal.refer_when, sourced),
    }
    policy = parse(Policy, content, "draft")
    left_out = [f"Not encoded: {_quoted(text, sentence, 'left_out')}" for sentence in proposal.left_out]
    return Draft(policy, (*left_out, *_cautions(policy, text)))


def _by_name(section: str, parts: Sequence[Any], content: Callable[[Any, str], object]) -> dict[str, object]:
    for name, times in Counter(part.name for part in parts).items():
        if times > 1:
            raise InputError(f"draft: {section}: {times} are named {excerpt(name)!r}")
    return {part.name: content(part, f"{section}.{excerpt(part.name)}") for part in parts}


def _fact(fact: ProposedPart, place: str) -> object:
    parts = fact.of if isinstance(fact, ProposedFact) else ()
    return fact.model_dump(exclude={"name"}) | {"of": _by_name(f"{place}.of", parts, _fact)}


def _constant(constant: ProposedConstant, place: str) -> object:
    try:
        return json.loads(constant.value, parse_float=str)
    except (ValueError, RecursionError):
        raise InputError(f'draft: {place}: is not JSON, such as 0.35 or {{"1": 14580, "2": 19720}}') from None


def _quoted(text: str, sentence: str, place: str) -> str:
    if span := find_words(text, sentence):
        return " ".join(text[slice(*span)].split())
    raise InputError(f"draft: {place}: this sentence is not in the text; copy it exactly")


def _cautions(policy: Policy, text: str) -> Iterator[str]:
    """Signs of a slip that can also be right, as when "one year" becomes 12 months."""
    for _, place, message in problems_in(policy, date.today()):
        yield f"Check {place[-1]}: {message}."
    written = [(name, each.when, each.source) for name, each in (*policy.criteria.items(), *policy.refer_when.items())]
    written += [(name, each.formula, each.source) for name, each in policy.values.items()]
    for name, expression, source in written:
        if unstated := _unstated(expression, source or ""):
            yield f"Check {name}: its source does not have the figure {unstated}."
    for name, constant in policy.constants.items():
        if unstated := _unstated(re.sub(r"\d{4}-\d\d-\d\d", "", json.dumps(constant)), text):
            yield f"Check {name}: the text does not have the figure {unstated}."


def _unstated(expression: str, source: str) -> str:
    stated = set(map(Decimal, _NUMBER.findall(source.replace(",", ""))))
    return ", ".join(dict.fromkeys(each for each in _NUMBER.findall(expression) if Decimal(each) not in stated))
