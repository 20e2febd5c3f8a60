"""An upper bound on a prompt's tokens that needs no tokenizer."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property

# What a chat template may add of its own, such as a default system prompt.
TEMPLATE_TOKENS = 32
# Text that is cut in the middle of a token may split differently on each side of the cut.
SEAM_TOKENS = 8
# Enough of an earlier prompt to find where it ends inside a later one.
ENDING_BYTES = 256
# How a bound is found: by the prompt's bytes, by comparing it with earlier prompts, or by counting its tokens too.
BYTES, COMPARED, COUNTED = range(3)
UNSEEN = (
    "the request has images, files, a stored conversation or hosted tools, whose tokens cannot be counted from here. "
    "Give the most that they add to one request: guard(..., hidden_tokens=N)"
)

# A byte-pair tokenizer never leaves two bytes side by side as two tokens if it has a token for the pair.
# So each such pair, with the byte after it, is at most two tokens.
_BYTE_PAIR_MODELS = re.compile(r"gpt|\bo\d|text-embedding|claude|gemini|llama|qwen|mi[sx]tral|deepseek", re.I)
_JOINED = re.compile(
    rb"(?: [A-Za-z]|[cst]h|[ns]t|n[dg]|ll|ss|(?!e[jo]|[ou]q|uw|q[eo]|vu|x[ou])(?:[aeiou][a-z]|[a-z][aeiou]))[\s\S]"
)


class Prompts:
    """What a run has learned from its bills."""

    def __init__(self) -> None:
        self.billed: defaultdict[str, deque[tuple[Prompt, int, int]]] = defaultdict(lambda: deque(maxlen=8))
        """For each model, its last prompts, their tokens, and the reasoning that had been billed by then."""
        self.surplus: dict[str, int] = {}
        """The most that each model's server has added to a prompt."""
        self.fewest: dict[str, int] = {}
        self.reasoned = 0
        self.tiers: dict[str, str] = {}
        """The service tier that each model answers in when it is asked for none."""

    def has_heard(self, model: str) -> bool:
        return model in self.fewest


@dataclass
class Prompt:
    """One request's input. It is `unseen` if the server adds to it, by at most `hidden` tokens where that is given."""

    earlier: Prompts
    model: str
    text: bytes
    preamble: int
    """What the template may add for this kind of request."""
    unseen: bool
    hidden: int | None
    effort: int = BYTES

    @property
    def unbounded(self) -> str | None:
        return UNSEEN if self.unseen and self.hidden is None else None

    def tighten(self, effort: int) -> bool:
        if harder := effort > self.effort:
            self.reset(effort)
        return harder

    def reset(self, effort: int = BYTES) -> None:
        self.effort = effort
        vars(self).pop("tokens", None)

    @cached_property
    def tokens(self) -> int:
        """A token is at least a byte. What a prompt shares with an earlier one costs no more than that one did."""
        text, recalled, bills = self.text, self._recalled(), tuple(self.earlier.billed[self.model])
        hidden = (self.hidden or 0) if self.unseen else 0
        counts = self.effort == COUNTED and self._is_countable()
        bound = (self._counted if counts else len(text)) + TEMPLATE_TOKENS + self.preamble + recalled
        if surplus := self.earlier.surplus.get(self.model):
            # A server that adds text of its own will do so again, and it may be nearly all of its smallest bill.
            bound += max(surplus, self.earlier.fewest[self.model])
        for before, tokens, reasoned in reversed(bills) if self.effort >= COMPARED else ():
            if before.text == text:
                return tokens + hidden
            known = tokens + SEAM_TOKENS + max(self.preamble - before.preamble, 0) + max(recalled - reasoned, 0)
            if known + max(len(text) - len(before.text), 0) < bound:
                bound = min(bound, known + len(text) - _shared(before.text, text))
        return bound + hidden

    def _is_countable(self) -> bool:
        bills = tuple(self.earlier.billed[self.model])
        borne_out = all(tokens <= each._counted + each.preamble + TEMPLATE_TOKENS for each, tokens, _ in bills)
        return borne_out and bool(_BYTE_PAIR_MODELS.search(self.model))

    @cached_property
    def _counted(self) -> int:
        return len(self.text) - len(_JOINED.findall(self.text))

    def learn(self, tokens: int, reasoning: int = 0) -> None:
        if self.unseen:
            return
        earlier, model = self.earlier, self.model
        earlier.billed[model].append((self, tokens, earlier.reasoned))
        earlier.fewest[model] = min(earlier.fewest.get(model, tokens), tokens)
        if (surplus := tokens - len(self.text) - TEMPLATE_TOKENS - self._recalled()) > 0:
            earlier.surplus[model] = max(earlier.surplus.get(model, 0), surplus)
        earlier.reasoned += reasoning

    def _recalled(self) -> int:
        """A prompt can name earlier reasoning by its id, and is then billed for all of it."""
        return self.earlier.reasoned if self.earlier.reasoned and b'"type":"reasoning"' in self.text else 0


def _shared(earlier: bytes, later: bytes) -> int:
    """How many bytes the later prompt takes over. A conversation may have grown, and have a new start too."""
    so_far = earlier.removesuffix(b"]")
    before, ending, _ = later.rpartition(so_far[-ENDING_BYTES:] or b"]")
    return max(_at_both_ends(earlier, later), _at_both_ends(so_far, before + ending) - SEAM_TOKENS)


def _at_both_ends(first: bytes, second: bytes) -> int:
    """The length of the common start plus that of the common end."""
    view, most = memoryview(first), min(len(first), len(second))
    start = bisect_left(range(1, most + 1), True, key=lambda size: not second.startswith(view[:size]))
    return start + bisect_left(range(1, most - start + 1), True, key=lambda size: not second.endswith(view[-size:]))
