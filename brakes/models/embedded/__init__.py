"""Flan-T5 in this process, as researcher and validator."""

from brakes.models.embedded.model import EmbeddedModel

__all__ = ["EmbeddedModel"]
