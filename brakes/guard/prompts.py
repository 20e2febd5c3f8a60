"""An upper bound on a prompt's tokens that needs no tokenizer."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from dataclasses import dataclass

# What a chat template may add of its own, such as a default system prompt.
TEMPLATE_TOKENS = 32
# Text that is cut in the middle of a token may split differently on each side of the cut.
SEAM_TOKENS = 8
# Comparing two prompts takes time, so it is skipped where it cannot save more than this.
WORTHWHILE_TOKENS = 16
UNSEEN = (
    "the request has images, files, a stored conversation or hosted tools, whose tokens cannot be counted from here. "
    "Give the most that they add to one request: guard(..., hidden_tokens=N)"
)

# Families whose tokenizers join letters into longer pieces. Any other model has to show that its own does.
_SUBWORDS = re.compile(r"gpt|\bo\d|claude|gemini|gemma|llama|qwen|mi[sx]tral|deepseek|grok|nova|embed|kimi|glm", re.I)
# Letters that can be said aloud, as a key or a hash cannot.
_WORD = re.compile(r" ?(?<![A-Za-z0-9])(?![A-Za-z]*[b-df-hj-np-tv-xz]{5})[A-Za-z][a-z]{1,19}(?![A-Za-z0-9])")
# Accented Latin, Greek, Cyrillic, Hebrew and Arabic, then kana and Chinese: each takes a token fewer than its bytes.
_COMMON = re.compile("[\u00c0-\u00ff\u03b1-\u03c9\u0410-\u044f\u05d0-\u05ea\u0621-\u064a\u3040-\u30ff\u4e00-\u9fff]")


def count_tokens(prompt: bytes) -> int:
    """A generous count: a token for every two letters of a word, and for each byte of nearly all else."""
    text = prompt.decode(errors="replace")
    saved = sum(len(word) - (len(word.lstrip()) + 1) // 2 for word in _WORD.findall(text))
    return len(prompt) - saved - len(_COMMON.findall(text))


class Prompts:
    """A token is at least a byte. What a prompt shares with an earlier one costs no more than all of that one did."""

    def __init__(self) -> None:
        self._reported: defaultdict[str, deque[tuple[bytes, int, int, int]]] = defaultdict(lambda: deque(maxlen=8))
        self._surplus: dict[str, int] = {}
        self._fewest: dict[str, int] = {}
        self._reasoned = 0
        self.tiers: dict[str, str] = {}
        """The service tier that each model answers in when it is asked for none."""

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

    def saving(self, model: str, prompt: bytes) -> int:
        """How far a count of its tokens is below the prompt's bytes, if this model's bills bear such a count out."""
        bills = [
            (count_tokens(earlier) + preamble, tokens) for earlier, tokens, preamble, _ in tuple(self._reported[model])
        ]
        if _SUBWORDS.search(model):
            trusted = all(tokens <= count + TEMPLATE_TOKENS for count, tokens in bills)
        else:
            trusted = bool(bills) and all(2 * tokens <= count for count, tokens in bills)
        return len(prompt) - count_tokens(prompt) if trusted else 0

    def learn(self, model: str, prompt: bytes, preamble: int, tokens: int, reasoning: int = 0) -> None:
        self._reported[model].append((prompt, tokens, preamble, self._reasoned))
        self._fewest[model] = min(self._fewest.get(model, tokens), tokens)
        if (surplus := tokens - len(prompt) - TEMPLATE_TOKENS - self._recalled(prompt)) > 0:
            self._surplus[model] = max(self._surplus.get(model, 0), surplus)
        self._reasoned += reasoning

    def _recalled(self, prompt: bytes) -> int:
        """A prompt can name earlier reasoning by its id, and is then billed for all of it."""
        return self._reasoned if self._reasoned and b'"type":"reasoning"' in prompt else 0


@dataclass(slots=True)
class Prompt:
    """One request's input. It is `unseen` if the server adds to it, by at most `hidden` tokens where that is given."""

    earlier: Prompts
    model: str
    text: bytes
    preamble: int
    unseen: bool
    hidden: int | None

    @property
    def unbounded(self) -> str | None:
        return UNSEEN if self.unseen and self.hidden is None else None

    def bound(self, *, tight: bool, counted: bool) -> int:
        bound = self.earlier.bound(self.model, self.text, self.preamble, tight=tight)
        if counted:
            rough = self.earlier.bound(self.model, self.text, self.preamble, tight=False)
            bound = min(bound, rough - self.earlier.saving(self.model, self.text))
        return bound + ((self.hidden or 0) if self.unseen else 0)

    def learn(self, tokens: int, reasoning: int = 0) -> None:
        if not self.unseen:
            self.earlier.learn(self.model, self.text, self.preamble, tokens, reasoning)


def _shared(first: bytes, second: bytes) -> int:
    """The length of the common start plus that of the common end."""
    view, most = memoryview(first), min(len(first), len(second))
    start = bisect_left(range(1, most + 1), True, key=lambda size: not second.startswith(view[:size]))
    return start + bisect_left(range(1, most - start + 1), True, key=lambda size: not second.endswith(view[-size:]))
