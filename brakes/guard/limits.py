"""Choose the output limit that a call is sent with."""

from dataclasses import dataclass

# The least that a call with no limit of its own waits for, and all it gets at first if its model's limit is unknown.
USUAL_OUTPUT = 4096
# A lost reply is charged its whole limit, so one call takes only a part of what is left. Many runs share a gate.
RUN_SHARES = 4
GATE_SHARES = 16
GROWTH = 4


@dataclass(slots=True)
class OutputLimit:
    asked: int | None
    """The caller's own limit, which is 0 for a model that writes nothing."""
    least: int = 1
    """Below this, the call is not worth sending."""
    most: int | None = None
    """The model's own limit, where it is known."""
    cut_at: int = 0
    """The limit that cut the last reply to this same request."""

    def is_useful(self, room: int) -> bool:
        return room >= max(self.cut_at and self.cut_at + 1, min(self.least, self.asked or self.least))

    def wanted(self, room: int, shares: int) -> int:
        """The limit to send, unless the room is smaller still."""
        usual = max(USUAL_OUTPUT, GROWTH * self.cut_at, self.least + USUAL_OUTPUT // 2)
        return min(self.most or usual, max(usual, room // shares)) if self.asked is None else self.asked

    def is_lowered(self, limit: int) -> bool:
        """Whether a reply could have been longer without the guard."""
        return limit != (self.asked or self.most)
