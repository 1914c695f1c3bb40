"""The one exception that users meet, and the one place where notices go."""

import importlib
import logging
from types import ModuleType

# For what a user should know although the work went on. Without a handler it prints one line.
notices = logging.getLogger("tonguetrace")


class TonguetraceError(Exception):
    """Input that cannot be used. The message is one line that names the file and the cause."""


def require(module: str, extra: str) -> ModuleType:
    """Import a package that comes with an extra, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise TonguetraceError(
            f'this needs {error.name}: in tonguetrace\'s folder, run pip install ".[{extra}]"'
        ) from error
