"""The drafter's hand-off, the checks on it, and the YAML that it becomes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import yaml

from brakes.errors import InputError
from brakes.guard.contracts import Contract, Strict
from brakes.rules.quotes import find_words
from brakes.schemas.base import parse
from brakes.schemas.fact import FactType
from brakes.schemas.language.trees import leaves
from brakes.schemas.policy import Policy
from brakes.wording import excerpt, printable

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")


class DraftTask(Contract):
    text: str
    problem: str | None = None


class ProposedFact(Strict):
    name: str
    type: FactType
    question: str
    unit: str | None
    choices: tuple[str, ...]


class ProposedCriterion(Strict):
    name: str
    when: str
    description: str
    source: str


class Proposal(Contract):
    escalate: str | None  # why the text is no policy
    name: str
    facts: tuple[ProposedFact, ...]
    criteria: tuple[ProposedCriterion, ...]
    eligible_when: str | None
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
    for section, parts in (("facts", proposal.facts), ("criteria", proposal.criteria)):
        if not parts:
            raise InputError(f"draft: {section}: there are none")
        [(name, times)] = Counter(part.name for part in parts).most_common(1)
        if times > 1:
            raise InputError(f"draft: {section}: {times} are named {excerpt(name)!r}")
    content = {
        "name": proposal.name,
        "facts": {fact.name: fact.model_dump(exclude={"name"}) for fact in proposal.facts},
        "criteria": {
            each.name: {
                "when": each.when,
                "description": each.description,
                "source": _quoted(text, each.source, f"criteria.{excerpt(each.name)}.source"),
            }
            for each in proposal.criteria
        },
        "eligible_when": proposal.eligible_when,
    }
    policy = parse(Policy, content, "draft")
    left_out = [f"Not encoded: {_quoted(text, sentence, 'left_out')}" for sentence in proposal.left_out]
    return Draft(policy, (*left_out, *_cautions(policy)))


def _quoted(text: str, sentence: str, place: str) -> str:
    if span := find_words(text, sentence):
        return " ".join(text[slice(*span)].split())
    raise InputError(f"draft: {place}: this sentence is not in the text; copy it exactly")


def _cautions(policy: Policy) -> Iterator[str]:
    """Signs of a slip that can also be right, as when "one year" becomes 12 months."""
    named = {name for tree in policy.logic.trees for name in leaves(tree, "criterion")}
    for name, criterion in policy.criteria.items():
        if name not in named:
            yield f"Check {name}: it has no effect on the outcome."
        stated = set(map(Decimal, _NUMBER.findall((criterion.source or "").replace(",", ""))))
        if unstated := [number for number in _NUMBER.findall(criterion.when) if Decimal(number) not in stated]:
            yield f"Check {name}: its source does not have the figure {', '.join(unstated)}."
