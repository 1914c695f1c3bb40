"""Finding users' files."""

import os
from pathlib import Path


def visible_files(folder: Path) -> list[Path]:
    """In all subfolders, but nothing hidden, such as the `._` twins that macOS leaves."""
    found = []
    for root, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(root, name) for name in names if not name.startswith(".")]
    return sorted(found)
