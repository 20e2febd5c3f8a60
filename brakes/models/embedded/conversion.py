"""Turn Flan-T5's published weights into CTranslate2's 8-bit format. Its own converter needs PyTorch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from numpy.typing import NDArray
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

Weights = Callable[[str], NDArray[np.float32]]


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    shards = sorted(source.glob("*.safetensors"))
    opened: dict[Path, Any] = {shard: safe_open(shard, framework="numpy") for shard in shards}
    shard_of = {key: shard for shard in shards for key in opened[shard].keys()}  # noqa: SIM118 (not a dict)

    def weights(name: str) -> NDArray[np.float32]:
        # Opened for each tensor, since a file that stays mapped counts as memory.
        with safe_open(shard_of[f"{name}.weight"], framework="numpy") as shard:
            return np.asarray(shard.get_tensor(f"{name}.weight"), dtype=np.float32)

    spec = TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    _fill(spec.encoder.embeddings[0], weights("shared"))
    _fill(spec.decoder.embeddings, weights("shared"))
    _fill(spec.decoder.projection, weights("lm_head"))
    for side in ("encoder", "decoder"):
        _fill_stack(getattr(spec, side), side, weights, config.get("relative_attention_max_distance", 128))

    pieces = SentencePieceProcessor(model_file=str(source / "spiece.model"))
    vocabulary = [pieces.id_to_piece(at) if at < len(pieces) else f"<unused{at}>" for at in range(config["vocab_size"])]
    spec.register_source_vocabulary(vocabulary)
    spec.register_target_vocabulary(vocabulary)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.register_file(str(source / "spiece.model"))
    spec.validate()
    spec.optimize()
    target.mkdir()
    spec.save(str(target))


def _fill_stack(stack: Any, side: str, weights: Weights, max_distance: int) -> None:
    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights(f"{side}.final_layer_norm")
    position_bias = weights(f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias")
    for number, layer in enumerate(stack.layer):
        block = f"{side}.block.{number}.layer"
        _fill_attention(layer.self_attention, f"{block}.0", "SelfAttention", ("qkv", "o"), weights)
        layer.self_attention.relative_attention_bias = position_bias
        layer.self_attention.relative_attention_max_distance = np.int32(max_distance)
        if side == "decoder":
            _fill_attention(layer.attention, f"{block}.1", "EncDecAttention", ("q", "kv", "o"), weights)
        dense = f"{block}.{2 if side == 'decoder' else 1}"
        layer.ffn.layer_norm.gamma = weights(f"{dense}.layer_norm")
        _fill(layer.ffn.linear_0, weights(f"{dense}.DenseReluDense.wi_0"))
        _fill(layer.ffn.linear_0_noact, weights(f"{dense}.DenseReluDense.wi_1"))
        _fill(layer.ffn.linear_1, weights(f"{dense}.DenseReluDense.wo"))


def _fill_attention(attention: Any, layer: str, kind: str, groups: tuple[str, ...], weights: Weights) -> None:
    """Each group names the projections that CTranslate2 keeps in one matrix."""
    attention.queries_scale = 1.0
    attention.layer_norm.gamma = weights(f"{layer}.layer_norm")
    for linear, group in zip(attention.linear, groups, strict=True):
        _fill(linear, np.concatenate([weights(f"{layer}.{kind}.{part}") for part in group]))


def _fill(layer: Any, matrix: NDArray[np.float32]) -> None:
    """Quantize as CTranslate2 does, but a matrix at a time, so that the 32-bit model is never in memory whole."""
    largest = np.abs(matrix).max(axis=1)
    layer.weight_scale = scale = np.float32(127) / np.where(largest > 0, largest, np.float32(127))
    layer.weight = np.rint(matrix * scale[:, None]).astype(np.int8)
