"""Run prompts on Flan-T5, through CTranslate2."""

import atexit
import math
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import Translator
from sentencepiece import SentencePieceProcessor

from brakes.errors import SetupError
from brakes.models.embedded.prompts import Answer, Prompt

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WINDOW = 512
BATCH_TOKENS = 700  # larger batches were no faster
PADDING = 60  # tokens that may be wasted to share a batch, since each batch reads all of the weights
BEAMS = 4
FIRST_WORDS = 24
POLL = 0.002


class Engine:
    def __init__(self, folder: Path) -> None:
        try:
            self._translator = Translator(str(folder), inter_threads=CORES, intra_threads=1)
            self._pieces = SentencePieceProcessor(model_file=str(folder / "spiece.model"))
        except (RuntimeError, OSError) as error:
            raise SetupError(f"{folder}: the model is damaged; delete this folder, and it is set up again") from error
        self._running: set[Any] = set()
        self._process = os.getpid()
        atexit.register(self._finish)

    def size(self, prompt: Prompt) -> int:
        return len(self._tokens(prompt))

    def run(self, prompts: Sequence[Prompt], sleep: Callable[[float], None]) -> dict[Prompt, Answer]:
        """Each prompt's answer. It waits by `sleep`, which may raise to give up."""
        tokens = {prompt: self._tokens(prompt) for prompt in prompts}
        # Cut to fit, a prompt could lose its "not". An empty answer makes no finding and confirms none.
        answers = {prompt: Answer() for prompt in tokens if len(tokens[prompt]) > WINDOW}
        results: dict[Prompt, Any] = {}
        for batch in _batches({prompt: len(each) for prompt, each in tokens.items() if prompt not in answers}):
            length = batch[0].length
            beams = BEAMS if length > 1 else 1
            started = self._translator.translate_batch(
                [tokens[prompt] for prompt in batch],
                asynchronous=True,
                beam_size=beams,
                num_hypotheses=beams,
                min_decoding_length=0,
                max_decoding_length=length,
                length_penalty=0,
                return_scores=length > 1,
                return_logits_vocab=length == 1,
            )
            results.update(zip(batch, started, strict=True))
        self._running.update(results.values())
        for prompt, result in results.items():
            while not result.done():
                sleep(POLL)
            self._running.discard(result)
            answers[prompt] = self._written(result.result()) if prompt.length > 1 else self._weighed(result.result())
        return answers

    def _tokens(self, prompt: Prompt) -> list[str]:
        return [*self._pieces.encode(prompt.text, out_type=str), "</s>"]

    def _finish(self) -> None:
        """Let the running batches end, since one that is under way at exit crashes the process."""
        for result in list(self._running) if os.getpid() == self._process else ():
            result.result()

    def _weighed(self, result: Any) -> Answer:
        logits = np.array(result.logits[0][0])[: len(self._pieces)]
        odds = np.exp(logits - logits.max())
        likeliest = np.argpartition(-odds, min(FIRST_WORDS, len(odds) - 1))[:FIRST_WORDS]
        return Answer(tuple((self._pieces.decode([int(at)]), float(odds[at] / odds.sum())) for at in likeliest), 1)

    def _written(self, result: Any) -> Answer:
        texts = map(self._pieces.decode, result.hypotheses)
        return Answer(tuple(zip(texts, map(math.exp, result.scores), strict=True)), len(result.hypotheses[0]))


def _batches(sizes: dict[Prompt, int]) -> Iterator[list[Prompt]]:
    """Prompts of one kind and of like size."""
    batch: list[Prompt] = []
    for prompt in sorted(sizes, key=lambda each: (each.length, sizes[each])):
        size = sizes[prompt]
        if batch and (
            prompt.length != batch[0].length
            or size * (len(batch) + 1) > BATCH_TOKENS
            or (size - sizes[batch[-1]]) * len(batch) > PADDING * (1 if prompt.length == 1 else 3)
        ):
            yield batch
            batch = []
        batch.append(prompt)
    if batch:
        yield batch
