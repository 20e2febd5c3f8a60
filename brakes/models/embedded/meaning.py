"""How near two texts are in meaning, by a small sentence encoder. It tells the reader where to look."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from brakes.inference import onnx_session

REMEMBERED = 20_000  # texts, since each fact of a case looks at the same ones


class Meaning:
    def __init__(self, folder: Path) -> None:
        self._session = onnx_session(folder / "onnx" / "model_quantized.onnx")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self.vector = lru_cache(maxsize=REMEMBERED)(self._vector)

    def _vector(self, text: str) -> NDArray[np.float32]:
        """Of length 1, so that the product of two is their nearness. One text a run, as a batch changes the result."""
        ids = np.array([self._tokenizer.encode(text, padding=None).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
