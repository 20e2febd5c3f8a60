"""Seeded, made-up loan applications, each with its true facts and the passages that could be mistaken for them."""

import random
from dataclasses import dataclass
from typing import Any, NamedTuple

POLICY = {
    "name": "personal-loan",
    "facts": {
        "age": {"type": "integer", "question": "How old is the applicant?"},
        "annual_income": {"type": "money", "question": "What is the applicant's current annual income?"},
        "missed_payment": {"type": "boolean", "question": "Has the applicant missed a payment?"},
    },
    "criteria": {"adult": "age >= 21", "earns_enough": "annual_income >= 40000", "good_standing": "not missed_payment"},
}
SIZES = {"a note": 500, "a page": 3_000, "a file": 10_000}  # characters

# The last wording of each fact shares no word with its question, so a search by words will miss it.
TRUE = {
    "age": ("I am {} years old.", "My age is {}.", "Age of applicant: {}.", "I turned {} in March."),
    "annual_income": (
        "My annual income is ${:,}.",
        "I earn ${:,} a year before tax.",
        "My salary is now ${:,} a year.",
        "My contract brings in {:,} dollars a year.",
    ),
    "missed_payment": (
        "I have never missed a payment.",
        "None of my payments has ever been late.",
        "I have no arrears and have never had any.",
        "Every bill of mine was settled on time.",
    ),
}
MISLEADING = {
    "age": ("My sister is {} years old.", "Our guarantor, Mr Hale, is aged {}."),
    "annual_income": ("My brother earns ${:,} a year.", "I hope to earn ${:,} a year once I qualify."),
    "missed_payment": ("My former flatmate missed a payment twice.", "My uncle is in arrears on his van."),
}
_SUBJECTS = ("The contractor", "Our neighbour", "The branch", "The surveyor", "The council", "My insurer", "The agent")
_DEEDS = (
    "has sent an estimate for the roof",
    "asked for a copy of the floor plan",
    "will inspect the kitchen wiring",
    "wants the old boiler taken away",
    "confirmed that the work needs no permit",
    "is to be paid when the windows are fitted",
    "has a record of the current address",
    "suggested 3 coats of sealant",
)
_ENDINGS = ("before the winter", "as we discussed", "in the enclosed letter", "later this month", "without delay")


class Statement(NamedTuple):
    value: int | bool
    quote: str


@dataclass(frozen=True)
class Application:
    """Every applicant is eligible, so all three facts are needed."""

    id: str
    text: str
    true: dict[str, Statement]
    misleading: dict[str, list[Statement]]

    @property
    def case(self) -> dict[str, Any]:
        return {"id": self.id, "documents": [{"name": "letter", "text": self.text}]}


def filler(chance: random.Random) -> str:
    """A sentence that answers no question, though it may share a word with one."""
    return " ".join(map(chance.choice, (_SUBJECTS, _DEEDS, _ENDINGS))) + "."


def application(chance: random.Random, characters: int) -> Application:
    values = {
        "age": chance.sample(range(22, 70), 3),
        "annual_income": chance.sample(range(41_000, 99_000, 500), 3),
        "missed_payment": [False, True, True],
    }
    true, misleading, sentences = {}, {}, []
    for fact in TRUE:
        wordings = (chance.choice(TRUE[fact]), *MISLEADING[fact])
        said = [Statement(value, wording.format(value)) for value, wording in zip(values[fact], wordings, strict=True)]
        true[fact], *misleading[fact] = said
        sentences += [each.quote for each in said]
    while sum(map(len, sentences)) + len(sentences) < characters:
        sentences.append(filler(chance))
    chance.shuffle(sentences)
    paragraphs = (" ".join(sentences[start : start + 5]) for start in range(0, len(sentences), 5))
    return Application(f"{chance.getrandbits(32):08x}", "\n\n".join(paragraphs), true, misleading)
