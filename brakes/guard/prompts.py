"""An upper bound on a prompt's tokens that needs no tokenizer."""

from bisect import bisect_left
from collections import defaultdict, deque

# What a chat template may add of its own, such as a default system prompt.
TEMPLATE_TOKENS = 32
# Text that is cut in the middle of a token may split differently on each side of the cut.
SEAM_TOKENS = 8
# Comparing two prompts takes time, so it is skipped where it cannot save more than this.
WORTHWHILE_TOKENS = 16


class Prompts:
    """A token is at least a byte. What a prompt shares with an earlier one costs no more than all of that one did."""

    def __init__(self) -> None:
        self._reported: defaultdict[str, deque[tuple[bytes, int, int, int]]] = defaultdict(lambda: deque(maxlen=8))
        self._surplus: dict[str, int] = {}
        self._fewest: dict[str, int] = {}
        self._reasoned = 0

    def has_heard(self, model: str) -> bool:
        return model in self._fewest

    def bound(self, model: str, prompt: bytes, preamble: int, *, tight: bool) -> int:
        """`preamble` is what the template may add for this kind of request. A `tight` bound takes longer to find."""
        reasoned = self._recalled(prompt)
        bound = len(prompt) + TEMPLATE_TOKENS + preamble + reasoned
        if surplus := self._surplus.get(model):
            # A server that adds text of its own will do so again, and it may be nearly all of its smallest bill.
            bound += max(surplus, self._fewest[model])
        if not tight:
            return bound
        for earlier, tokens, preamble_before, reasoned_before in reversed(tuple(self._reported[model])):
            if earlier == prompt:
                return tokens
            known = tokens + SEAM_TOKENS + max(preamble - preamble_before, 0) + max(reasoned - reasoned_before, 0)
            if known + max(len(prompt) - len(earlier), 0) + WORTHWHILE_TOKENS < bound:
                bound = min(bound, known + len(prompt) - _shared(earlier, prompt))
        return bound

    def learn(self, model: str, prompt: bytes, preamble: int, tokens: int, reasoning: int = 0) -> None:
        self._reported[model].append((prompt, tokens, preamble, self._reasoned))
        self._fewest[model] = min(self._fewest.get(model, tokens), tokens)
        if (surplus := tokens - len(prompt) - TEMPLATE_TOKENS - self._recalled(prompt)) > 0:
            self._surplus[model] = max(self._surplus.get(model, 0), surplus)
        self._reasoned += reasoning

    def _recalled(self, prompt: bytes) -> int:
        """A prompt can name earlier reasoning by its id, and is then billed for all of it."""
        return self._reasoned if self._reasoned and b'"type":"reasoning"' in prompt else 0


def _shared(first: bytes, second: bytes) -> int:
    """The length of the common start plus that of the common end."""
    view, most = memoryview(first), min(len(first), len(second))
    start = bisect_left(range(1, most + 1), True, key=lambda size: not second.startswith(view[:size]))
    return start + bisect_left(range(1, most - start + 1), True, key=lambda size: not second.endswith(view[-size:]))
