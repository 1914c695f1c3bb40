"""The clip that comes with the package."""

from pathlib import Path


def sample_clip() -> Path:
    """A few seconds of synthetic English speech. Its TextGrid lies beside it.

    >>> sample_clip().name
    'sample.flac'
    """
    return Path(__file__).parent / "data" / "sample.flac"
