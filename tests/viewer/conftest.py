import pytest

import tonguetrace
from tonguetrace import sample_clip


@pytest.fixture(scope="session")
def sample_page(tmp_path_factory):
    return tonguetrace.view(sample_clip(), tmp_path_factory.mktemp("page") / "sample.html")


@pytest.fixture(scope="session")
def sample_labels():
    return tonguetrace.read_labels(sample_clip().with_suffix(".TextGrid"))


@pytest.fixture(scope="session")
def cool(sample_labels):
    return next(word for word in sample_labels["words"] if word.label == "cool")


@pytest.fixture(scope="session")
def compressed_page(tmp_path_factory):
    """The sample clip, with its sound held as a long take's is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tonguetrace.pages.media._LONGEST_LOSSLESS", 0)
        return tonguetrace.view(sample_clip(), tmp_path_factory.mktemp("page") / "compressed.html")
