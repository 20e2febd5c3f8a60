"""The validator: each claim is read again from its own lines, and put to the model in another wording."""

from collections.abc import Mapping, Sequence
from typing import Any

from brakes.models.embedded import prompts
from brakes.models.embedded.figures import figure_candidates
from brakes.models.embedded.prompts import Answer, Prompt
from brakes.models.embedded.seeker import Candidate, Seeker
from brakes.models.embedded.statements import Statement, without_unticked
from brakes.rules.evidence import json_value
from brakes.schemas.handoffs import Claim

UNLIKELY = 0.05  # research's confidence already holds the model's first reading, so only a firm no counts here
_LONGEST = 400  # characters


class Judging:
    def __init__(self, claim: Claim, seeker: Seeker, statements: Sequence[Statement]) -> None:
        self.claim, self._verdict = claim, ("approved", "")
        self.first: list[Prompt] = []
        self.further: list[Prompt] = []
        cited = [each for each in statements if each.line.number in claim.lines]
        readings = _readings(claim, seeker, cited)
        sound = next((each for each in readings if not each.objection), None)
        if sound is None:
            self._verdict = ("V2", f"{readings[0].objection}") if readings else ("V1", "the line does not state this")
        elif not sound.signals.get("named"):
            self.first = [_second_reading(seeker, sound)]

    def review(self, answers: Mapping[Prompt, Answer]) -> dict[str, Any]:
        verdict, reason = self._verdict
        if any(answers[prompt].chance("yes") < UNLIKELY for prompt in self.first):
            verdict, reason = "unsure", "on a second reading, the line may not give this value"
        return {"reason": reason, "verdict": verdict, "against": []}


def _second_reading(seeker: Seeker, reading: Candidate) -> Prompt:
    """In a wording that research did not use for this kind of fact."""
    text, wording = reading.text[:_LONGEST], seeker.wording
    if seeker.asked.fact.type in ("boolean", "choice", "text") or "table" in reading.signals:
        return prompts.is_correct(wording, text, reading.answer)
    return prompts.entails(wording.voiced(text), wording.answered(reading.answer))


def _readings(claim: Claim, seeker: Seeker, cited: Sequence[Statement]) -> list[Candidate]:
    """The ways in which the claim's lines could give its value."""
    if seeker.asked.fact.type not in ("boolean", "choice", "text"):
        return [each for each in figure_candidates(seeker, cited) if claim.value in _values(each)]
    answer = {True: "yes", False: "no"}[claim.value] if isinstance(claim.value, bool) else str(claim.value)
    readings = []
    for statement in sorted(cited, key=lambda each: -seeker.nearness(each.plain)):
        reading = Candidate(
            statement, (), claim.value, without_unticked(statement.line.shown), answer.replace("_", " ")
        )
        reading.signals["named"] = float(bool(statement.field and seeker.is_named_by(statement.field[0])))
        place = seeker.key_place(statement)
        seeker.judge(reading, place, place)
        readings.append(reading)
    return readings


def _values(candidate: Candidate) -> list[object]:
    ends: Any = candidate.value if isinstance(candidate.value, tuple) else (candidate.value,)
    return [json_value(each) for each in ends if each is not None]
