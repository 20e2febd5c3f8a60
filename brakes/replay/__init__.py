"""Runs a recorded review again, with no model call, lookup or webhook."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
