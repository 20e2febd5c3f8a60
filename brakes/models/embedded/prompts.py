"""The short questions that are put to Flan-T5, in the wordings that it was trained on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from brakes.models.embedded.grammar import person_in
from brakes.schemas.handoffs import Question

T = TypeVar("T", covariant=True)

_CANNOT_TELL = "it is not possible to tell"


class Prompt(NamedTuple):
    text: str
    length: int = 1  # the most tokens that the answer may have; one is enough to weigh yes against no


class Answer(NamedTuple):
    text: str = ""
    probability: float = 0  # of the whole text
    yes: float = 0
    no: float = 0
    length: int = 1


Answers = Mapping[Prompt, Answer]


@dataclass(frozen=True)
class Plan(Generic[T]):
    """Prompts, and what to make of their answers. Knowing them all beforehand lets a call reserve its exact cost."""

    prompts: Sequence[Prompt]
    finish: Callable[[Answers], T]


def entails(premise: str, hypothesis: str) -> Prompt:
    return Prompt(
        f"Premise: {premise}\nHypothesis: {hypothesis}\nDoes the premise entail the hypothesis?\n"
        f"OPTIONS:\n- yes\n- {_CANNOT_TELL}\n- no"
    )


def yes_or_no(question: Question, text: str) -> Prompt:
    return Prompt(f"{_said(question, text)}\n\nQuestion: {question.question}\nYes, no, or {_CANNOT_TELL}?")


def extract(question: Question, text: str) -> Prompt:
    hint = '(If the question is unanswerable, say "unanswerable")'
    return Prompt(f"{_said(question, text)}\n{question.question} {hint}", 24)


def choose(question: Question, text: str) -> Prompt:
    options = "".join(f"\n- {choice.replace('_', ' ')}" for choice in (*question.choices, _CANNOT_TELL))
    return Prompt(f"{_said(question, text)}\n{question.question}\nOPTIONS:{options}", 24)


def is_answered(question: Question, text: str) -> Prompt:
    return Prompt(
        f"Does the sentence answer the question?\nQuestion: {question.question}\nSentence: {text}\n"
        "OPTIONS:\n- yes\n- no"
    )


def is_correct(question: Question, text: str, answer: str) -> Prompt:
    return Prompt(f"{_said(question, text)}\nQuestion: {question.question}\nAnswer: {answer}\nIs this answer correct?")


def _said(question: Question, text: str) -> str:
    """Tells the model that the "I" of a letter is the person whom the question is about."""
    person = person_in(question.question)
    return f'The {person} says: "{text}"' if person else text


def follows(premise: str, hypothesis: str) -> Prompt:
    return Prompt(f'{premise}\nBased on that, can we conclude that "{hypothesis}"?\nYes, no, or {_CANNOT_TELL}?')
