"""Find out which people your detector misses, and whether to trust that finding."""

import lazy_loader

__version__ = "0.1.0"

# The names are in __init__.pyi. Each is imported on first use: loading torch, or FiftyOne's database, takes seconds.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
