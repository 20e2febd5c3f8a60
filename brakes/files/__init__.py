"""Read cases from the files that people have, and write decisions to the files that they want."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
