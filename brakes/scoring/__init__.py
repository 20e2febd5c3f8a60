"""Measure a model's decisions against labelled cases."""
