"""Decide cases against a policy with a LangGraph application that always stops."""

import lazy_loader

# Names load on first use, so the command line starts without importing LangGraph.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
