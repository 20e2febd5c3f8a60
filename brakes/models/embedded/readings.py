"""What one statement may say about one fact, and the prompts that settle it."""

from collections.abc import Callable
from dataclasses import dataclass

from brakes.models.embedded.prompts import Answer, Answers, Prompt
from brakes.models.embedded.statements import Statement
from brakes.schemas.handoffs import JsonValue

Result = tuple[JsonValue, float]  # a value, and the confidence in it

FROM_FORM = 0.99  # the confidence in a value that stands under the fact's own name


@dataclass(frozen=True)
class Reading:
    """The researcher puts `prompt` to the model and the validator `check`. A form's line may need neither."""

    statement: Statement
    objection: str | None  # why it is about another person or time
    value: JsonValue | None = None  # where code knows which value is in question
    prompt: Prompt | None = None
    interpret: Callable[[Answer], Result | None] | None = None
    check: Prompt | None = None
    confirms: Callable[[Answer, JsonValue], bool] | None = None
    tied: bool = True  # if not, it is no evidence, though it can still contradict what is

    def result(self, answers: Answers) -> Result | None:
        if self.prompt and self.interpret:
            found = self.interpret(answers[self.prompt])
            return found if found is None or self.value is None else (self.value, found[1])
        return None if self.value is None else (self.value, FROM_FORM)

    def supports(self, value: JsonValue, answers: Answers) -> bool:
        if self.value is not None and self.value != value:
            return False
        return not (self.check and self.confirms) or self.confirms(answers[self.check], value)


def confidence(probability: float, threshold: float) -> float:
    """Puts prompts of different kinds on one scale, where the least that is reported is 0.75."""
    return round(0.75 + 0.23 * (probability - threshold) / (1 - threshold), 2)
