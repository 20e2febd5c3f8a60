"""A scripted model and a faulty billing server, for testing that a graph stops and what it costs."""

import lazy_loader

# Names load on first use, so the server does not cost an import of LangChain.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
