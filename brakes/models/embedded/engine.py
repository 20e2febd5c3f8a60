"""Run prompts on CTranslate2: one worker for each core, in batches drawn from every case in flight."""

import atexit
import math
import os
import threading
from collections import OrderedDict
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ctranslate2 import Translator
from sentencepiece import SentencePieceProcessor

from brakes.errors import SetupError
from brakes.guard.deadline import within_deadline
from brakes.models.embedded.prompts import Answer, Prompt

WINDOW = 512
BATCH_TOKENS = 800  # larger batches were no faster
PADDING = 1.25  # how much longer or shorter than the first of a batch another prompt may be
REMEMBERED = 4096


class _Job(NamedTuple):
    prompt: Prompt
    tokens: list[str]
    answer: Future[Answer]


class Engine:
    def __init__(self, folder: Path) -> None:
        self._cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        try:
            self._translator = Translator(str(folder), inter_threads=self._cores, intra_threads=1)
            self._pieces = SentencePieceProcessor(model_file=str(folder / "spiece.model"))
        except (RuntimeError, OSError) as error:
            raise SetupError(f"{folder}: the model is damaged; delete this folder, and it is set up again") from error
        self._yes, self._no = (self._pieces.piece_to_id([f"▁{word}", f"▁{word.title()}"]) for word in ("yes", "no"))
        self._changed = threading.Condition()
        self._waiting: list[_Job] = []
        self._busy, self._closed = 0, False
        self._remembered: OrderedDict[Prompt, Answer] = OrderedDict()
        for _ in range(self._cores):
            threading.Thread(target=self._work, name="brakes-model", daemon=True).start()
        atexit.register(self._close)

    def encode(self, text: str) -> list[str]:
        return [*self._pieces.encode(text, out_type=str), "</s>"]

    def run(self, prompts: Mapping[Prompt, list[str]]) -> dict[Prompt, Answer]:
        """The answers. At the run's deadline it raises Stopped, and the prompts that still wait are dropped."""
        # Cut to fit, a prompt could lose its "not". An empty answer makes no finding and confirms none.
        answers = {prompt: Answer(length=0) for prompt, tokens in prompts.items() if len(tokens) > WINDOW}
        with self._changed:
            answers |= {prompt: self._remembered[prompt] for prompt in prompts if prompt in self._remembered}
            jobs = [_Job(prompt, tokens, Future()) for prompt, tokens in prompts.items() if prompt not in answers]
            self._waiting += jobs
            self._changed.notify_all()
        try:
            return answers | within_deadline(lambda: {job.prompt: job.answer.result() for job in jobs})
        finally:
            for job in jobs:
                job.answer.cancel()

    def _close(self) -> None:
        """Let the running batches end, since a thread that is inside CTranslate2 at exit crashes the process."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._busy)

    def _work(self) -> None:
        while True:
            with self._changed:
                batch = self._changed.wait_for(lambda: [] if self._closed else self._take_batch())
                self._busy += 1
            answers = {}
            try:
                answers = dict(zip((job.prompt for job in batch), self._translate(batch), strict=True))
                for job in batch:
                    job.answer.set_result(answers[job.prompt])
            except Exception as error:
                for job in batch:
                    job.answer.set_exception(error)
            with self._changed:
                self._remembered.update(answers)
                while len(self._remembered) > REMEMBERED:
                    self._remembered.popitem(last=False)
                self._busy -= 1
                self._changed.notify_all()

    def _take_batch(self) -> list[_Job]:
        """The job that has waited longest and those most like it, less a share for each idle core."""
        self._waiting = [job for job in self._waiting if not job.answer.cancelled()]
        if not self._waiting:
            return []
        first = self._waiting[0]
        size = len(first.tokens)
        alike = [
            job
            for job in self._waiting
            if job.prompt.length == first.prompt.length and size / PADDING <= len(job.tokens) <= size * PADDING
        ]
        share = math.ceil(len(self._waiting) / (self._cores - self._busy))
        taken = {job.answer for job in alike[: min(share, BATCH_TOKENS // size)]}
        self._waiting = [job for job in self._waiting if job.answer not in taken]
        return [job for job in alike if job.answer in taken and job.answer.set_running_or_notify_cancel()]

    def _translate(self, batch: list[_Job]) -> list[Answer]:
        length = batch[0].prompt.length
        results = self._translator.translate_batch(
            [job.tokens for job in batch],
            beam_size=1,
            min_decoding_length=0,
            max_decoding_length=length,
            length_penalty=0,
            return_scores=length > 1,
            return_logits_vocab=length == 1,
        )
        return [self._weighed(result) if length == 1 else self._written(result) for result in results]

    def _weighed(self, result: Any) -> Answer:
        logits = np.array(result.logits[0][0])
        odds = np.exp(logits - logits.max())
        return Answer(yes=float(odds[self._yes].sum() / odds.sum()), no=float(odds[self._no].sum() / odds.sum()))

    def _written(self, result: Any) -> Answer:
        [tokens] = result.hypotheses
        return Answer(self._pieces.decode(tokens), math.exp(result.scores[0]), length=len(tokens))
