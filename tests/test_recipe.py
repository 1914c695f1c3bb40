"""The parts of the default model's recipe that have an answer of their own."""

import itertools
import sys

import numpy as np
import pytest
import torch

from tonguetrace import Tracks
from tonguetrace.tract.tongue import Tract
from training import targets
from training.closures import REST, closure_figures
from training.composition import Composer
from training.graphs import ReadOut
from training.inventory import INVENTORY
from training.stages import Stages
from training.viterbi import THIRDS, Graph, best_paths


@pytest.fixture(scope="module")
def composer():
    return Composer(targets.TargetTable.load())


def test_a_stage_is_redone_when_its_input_or_any_code_under_it_changes(tmp_path, monkeypatch):
    (package := tmp_path / "recipe").mkdir()
    (package / "__init__.py").touch()
    (package / "factor.py").write_text("FACTOR = 2")
    (package / "stage.py").write_text(
        "from recipe.factor import FACTOR\n"
        "def make(folder, source): (folder / 'out').write_text(source.read_text() * FACTOR)"
    )
    (source := tmp_path / "source").write_text("a")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("training.stages.PACKAGES", ["recipe"])

    def result():
        return Stages(tmp_path / "cache").run("stage", "recipe.stage:make", source) / "out"

    result().write_text("kept")
    (package / "factor.py").write_text("FACTOR = 2  # a comment changes nothing")
    assert result().read_text() == "kept"
    source.write_text("b")
    assert result().read_text() == "bb"
    (package / "factor.py").write_text("FACTOR = 3")
    assert result().read_text() == "bbb"


@pytest.mark.parametrize("seed", range(3))
def test_planted_phones_are_found_side_by_side(seed):
    rng, graphs, scores, truths = np.random.default_rng(seed), [], [], []
    for count in (1, 4, 2):
        graph = Graph.of([(("a",), ("b", "c"))] * count)
        # After the first pause, each word has these phones: a, b, c, and its pause.
        ways = [[1], [2, 3], [1, 4], [2, 3, 4]]
        said = [0, *itertools.chain(*(np.add(ways[rng.integers(4)], 4 * word) for word in range(count)))]
        states = (THIRDS * np.array(said)[:, None] + np.arange(THIRDS)).ravel()
        truths.append(states.repeat(rng.integers(1, 5, len(states))))
        graphs.append(graph)
        scores.append(20 * np.eye(THIRDS * len(graph.symbols), dtype=np.float32)[truths[-1]])
    assert [path.tolist() for path in best_paths(graphs, scores)] == [truth.tolist() for truth in truths]
    assert best_paths(graphs[1:2], [scores[1][:5]]) == [None]


def test_a_path_is_the_mean_of_its_targets_by_dominance():
    path = targets.coarticulated(np.array([0.0, 0, 8, 8]), np.array([1.0, 1, 3, 3]), np.array([1.0, 2, 1]))
    assert path == pytest.approx([0, 24 / 6, 72 / 10, 8])


@pytest.mark.parametrize(
    ("more", "less", "channel"),
    [
        ("y", "i", "upper_lip_x"),
        ("u", "ɯ", "lower_lip_x"),
        ("kʷ", "k", "upper_lip_x"),
        ("k", "q", "tongue_dorsum_x"),
        ("ɑ", "ħ", "tongue_dorsum_x"),
        ("t", "ʈ", "tongue_tip_x"),
        ("t̪", "t", "tongue_tip_x"),
        ("s", "sˤ", "tongue_body_x"),
        ("tʲ", "t", "tongue_body_z"),
        ("ɲ", "j", "tongue_body_z"),
        ("e", "ɛ", "tongue_body_z"),
        ("o", "ɔ", "tongue_dorsum_z"),
        ("k͡p", "p", "tongue_dorsum_z"),
        ("ã", "a", "velum"),
    ],
)
def test_composed_targets_differ_as_the_ipa_says(composer, more, less, channel):
    first, second = (composer.target(s).position[:, targets.CHANNELS.index(channel)] for s in (more, less))
    assert first.mean() > second.mean() + 0.5


def test_every_letter_of_the_ipa_has_a_target(composer):
    letters = "pbtdʈɖcɟkɡqɢʡʔmɱnɳɲŋɴʙrʀʜʢⱱɾɽɸβfvθðszʃʒʂʐɕʑçʝxɣχʁħʕhɦɬɮʋɹɻjɰlɭʎʟɺwɥʍʘǀǃǂǁɓɗʄɠʛ"
    for letter in letters + "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒ":
        assert np.abs(composer.target(letter).position).max() < 20, letter


@pytest.mark.parametrize(
    ("symbol", "gap"), [("p", "lip_aperture"), ("n", "tip"), ("k", "body"), ("q", "body")]
)
def test_the_read_out_closes_what_is_heard_as_closed(composer, symbol, gap):
    figures = closure_figures(composer) | {"mix": np.eye(12), "offset": np.zeros(12), "fairness": 1.0}
    phones, thirds = torch.eye(len(INVENTORY))[INVENTORY.index(symbol)], torch.eye(THIRDS)[1]
    heard = {"phones": phones.log().expand(1, 9, -1), "thirds": thirds.log().expand(1, 9, 2, -1)}
    short_of_it = torch.tensor(0.3 * composer.target(symbol).position[0, :12]).float().expand(1, 9, 12)
    closed = ReadOut(figures).mean(heard | {"basis": short_of_it})
    tracks = Tracks.from_array(
        np.arange(2.0), REST + np.r_[short_of_it[0, :1], closed[0, :1]], targets.SENSORS
    )
    tracks = Tract().describe(tracks.with_channels(Tract().lips(tracks)))
    before, after = tracks[gap if gap in tracks else f"{gap}_constriction_degree"]
    assert before > 2 and after < 0.5
