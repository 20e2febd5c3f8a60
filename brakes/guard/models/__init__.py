"""Meter model calls: over HTTP, through other LangChain models, and in this process."""
