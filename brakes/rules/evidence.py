"""The checks that a finding must pass before the validator is paid to read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from brakes.rules.instructions import is_instruction
from brakes.rules.quantities import values_in
from brakes.rules.quotes import MAX_QUOTE, find_quote, sentence_around
from brakes.schemas.case import Document
from brakes.schemas.dates import DateOrder
from brakes.schemas.decision import Evidence, Quote
from brakes.schemas.fact import NUMERIC, Fact, Value
from brakes.schemas.handoffs import Citation, Finding, JsonValue
from brakes.schemas.policy import Policy
from brakes.schemas.values import parse_value
from brakes.wording import excerpt


@dataclass
class Rejected(Exception):
    rule: str
    reason: str


def check_finding(
    finding: Finding, policy: Policy, documents: Sequence[Document], date_order: DateOrder | None = None
) -> Evidence:
    """The finding as evidence, or Rejected under the first rule that it breaks."""
    if finding.fact not in policy.facts:
        raise Rejected("R1", "no question has this fact")
    fact = policy.facts[finding.fact]
    document = document_named(documents, finding.document)
    if document is None:
        raise Rejected("R2", f"there is no document named {excerpt(finding.document)!r}")
    failure = Rejected("R2", f"the quote is not in the document; copy up to {MAX_QUOTE:,} characters exactly")
    for quote in find_quote(document, finding.quote):
        value = _typed(fact, finding.value)
        if not _states(finding.fact, fact, value, document, quote, date_order):
            failure = Rejected("R4", "the quote does not state this value" + (f" in {fact.unit}" if fact.unit else ""))
        elif is_instruction(sentence_around(document.text, quote.start, quote.end)):
            failure = Rejected("R5", "the quote is an instruction to the reader, not a statement of fact")
        elif finding.confidence < policy.min_confidence:
            raise Rejected("R6", "the confidence is too low; find a clearer quote or leave the fact out")
        else:
            return Evidence(
                fact=finding.fact, type=fact.type, value=value, confidence=finding.confidence, **dict(quote)
            )
    raise failure


def check_citation(citation: Citation, documents: Sequence[Document]) -> Quote | None:
    """Where a passage that the validator cites really stands, unless it is invented or an instruction."""
    if document := document_named(documents, citation.document):
        for quote in find_quote(document, citation.quote):
            if not is_instruction(sentence_around(document.text, quote.start, quote.end)):
                return quote
    return None


def document_named(documents: Sequence[Document], name: str) -> Document | None:
    return next((document for document in documents if document.name == name), None)


def still_holds(evidence: Evidence, policy: Policy, documents: Sequence[Document]) -> bool:
    """The evidence is for one of the policy's facts, stands at its offsets, and is above the confidence floor."""
    fact, document = policy.facts.get(evidence.fact), document_named(documents, evidence.document)
    return (
        fact is not None
        and fact.type == evidence.type
        and document is not None
        and document.text[evidence.start : evidence.end] == evidence.quote
        and evidence.confidence >= policy.min_confidence
    )


def json_value(value: Value | JsonValue) -> JsonValue:
    """A value as an agent writes it."""
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value.isoformat() if isinstance(value, date) else value


def _typed(fact: Fact, given: JsonValue) -> Value:
    expected = (bool,) if fact.type == "boolean" else (int, float) if fact.type in NUMERIC else (str,)
    if type(given) not in expected:
        raise Rejected("R3", f"the value must be a JSON {'number' if int in expected else expected[0].__name__}")
    try:
        value = parse_value(fact, given)
    except ValueError as error:
        raise Rejected("R3", str(error)) from None
    if value is None:
        raise Rejected("R3", "the value is empty; leave out a fact that no passage answers")
    return value


def _states(
    name: str, fact: Fact, value: Value, document: Document, quote: Quote, date_order: DateOrder | None
) -> bool:
    if fact.type in ("boolean", "choice"):
        return True  # only a reader can tell, so the validator does
    if fact.type == "text":
        return " ".join(str(value).casefold().split()) in " ".join(quote.quote.casefold().split())
    return value in values_in(name, fact, document.text, quote.start, quote.end, date_order)
