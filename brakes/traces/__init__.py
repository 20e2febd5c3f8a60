"""The flight recorder: what each run did, kept so that it can be read and replayed offline."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
