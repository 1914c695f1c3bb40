"""How the tongue, jaw and lips move, from a recording of speech. See docs/api.md."""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so a command pays only for what it runs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
