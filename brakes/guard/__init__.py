"""Hard budgets, loop detection and checked hand-offs for any LangGraph graph."""

import lazy_loader

# Names load on first use, so Budget and Stop do not cost an import of LangGraph.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
