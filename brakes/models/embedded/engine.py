"""Run prompts on CTranslate2."""

import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from ctranslate2 import Translator
from sentencepiece import SentencePieceProcessor

from brakes.models.embedded.prompts import Answer, Prompt

WINDOW = 512


class Engine:
    def __init__(self, folder: Path) -> None:
        self._translator = Translator(str(folder))
        self._pieces = SentencePieceProcessor(model_file=str(folder / "spiece.model"))
        self._yes, self._no = (self._pieces.piece_to_id([f"▁{word}", f"▁{word.title()}"]) for word in ("yes", "no"))

    def encode(self, text: str) -> list[str]:
        return [*self._pieces.encode(text, out_type=str)[-WINDOW + 1 :], "</s>"]

    def run(self, prompts: Mapping[Prompt, list[str]]) -> dict[Prompt, Answer]:
        return {prompt: self._answer(prompt, tokens) for prompt, tokens in prompts.items()}

    def _answer(self, prompt: Prompt, tokens: list[str]) -> Answer:
        [result] = self._translator.translate_batch(
            [tokens],
            beam_size=1,
            min_decoding_length=0,
            max_decoding_length=prompt.length,
            length_penalty=0,
            return_scores=True,
            return_logits_vocab=prompt.length == 1,
        )
        [written] = result.hypotheses
        if prompt.length > 1:
            return Answer(self._pieces.decode(written), math.exp(result.scores[0]), length=len(written))
        logits = np.array(result.logits[0][0])
        odds = np.exp(logits - logits.max())
        return Answer(yes=float(odds[self._yes].sum() / odds.sum()), no=float(odds[self._no].sum() / odds.sum()))
