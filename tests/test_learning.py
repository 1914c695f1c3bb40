"""Regressors, splits and the scorer against outside answers."""

import numpy as np
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from tonguetrace.learning import regressors
from tonguetrace.learning.method import Method
from tonguetrace.learning.phone_classes import fricative_places, manners
from tonguetrace.learning.regression import Rows, completed, fit_use
from tonguetrace.learning.scores import Comparison, Scores
from tonguetrace.learning.splits import fold_masks

GROUPS = np.arange(1500) // 100


@pytest.mark.parametrize("seed", range(3))
def test_linear_pls_and_scores_agree_with_other_libraries(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(5, [1, 2, 3, 4, 5], (1500, 5))
    y = x @ rng.normal(size=(5, 2)) + rng.normal(7, 4, (1500, 2))
    estimate = regressors.fit_regression("linear", x, y, GROUPS)(x)
    np.testing.assert_allclose(estimate, LinearRegression().fit(x, y).predict(x), atol=1e-6)
    xc, yc = x - x.mean(axis=0), y - y.mean(axis=0)
    theirs = PLSRegression(2, scale=False, tol=1e-14).fit(x, y).coef_.T
    np.testing.assert_allclose(regressors._pls_solutions(xc.T @ xc, xc.T @ yc)[1], theirs, atol=1e-5)
    r, rmse, r2 = np.array(
        [(s.r, s.rmse, s.r2) for s in Scores([Comparison("", estimate, y)]).by_channel()]
    ).T
    np.testing.assert_allclose(
        [r, r2], [stats.pearsonr(estimate, y).statistic, r2_score(y, estimate, multioutput="raw_values")]
    )
    np.testing.assert_allclose(rmse, np.sqrt(((estimate - y) ** 2).mean(axis=0)))


@pytest.mark.parametrize(
    ("name", "finds"),
    [("linear", False), ("pls", False), ("mlp", True), ("svr", True), ("rvm", True), ("deep", True)],
)
def test_only_the_non_linear_methods_find_a_square(name, finds):
    x = np.random.default_rng(0).uniform(-2, 2, (2000, 2)) + 10
    y = (x[:, :1] - 10) ** 2
    mapping = regressors.fit_regression(name, x[:1500], y[:1500], GROUPS)
    assert r2_score(y[1500:], mapping(x[1500:])) == pytest.approx(float(finds), abs=0.1)


def test_late_fusion_weighs_by_r_squared():
    rng = np.random.default_rng(0)
    target = rng.normal(size=(30000, 1))
    rows = Rows(
        target + rng.normal(size=target.shape),
        target + 2 * rng.normal(size=target.shape),
        target,
        target[:, 0],
        np.arange(30000) // 999,
    )
    regression = fit_use(rows, Method("linear", fusion="late"), "both")
    assert regression.late_fusion.sound_weight == pytest.approx(0.5 / (0.5 + 0.2), abs=0.02)
    assert regression(np.array([[1.0, 0.0]]), 1) == pytest.approx(0.5 * 0.5 / 0.7, abs=0.02)


def test_a_group_is_never_split_and_each_is_held_out_once():
    groups = np.random.default_rng(0).choice(list("abcdefg"), 50)
    masks = fold_masks(groups, 3)
    assert (np.sum(masks, axis=0) == 1).all() and not any(
        set(groups[mask]) & set(groups[~mask]) for mask in masks
    )


def test_speakers_count_alike_and_each_takes_mean_can_be_removed():
    rng = np.random.default_rng(0)
    long, short = rng.normal(size=(900, 1)), rng.normal(size=(30, 1))
    takes = [Comparison("A", long + 7, long), Comparison("A", long - 7, long), Comparison("B", -short, short)]
    assert Scores(takes).mean().rmse == pytest.approx((7 + 2 * np.sqrt(np.mean(short**2))) / 2)
    assert Scores(takes, remove_means=True).mean().r == pytest.approx((1 - 1) / 2)


def test_the_interval_holds_the_true_error_nineteen_times_in_twenty():
    """Each take has its own offset, of SD 1, so frames say less than their number suggests."""
    rng, hits = np.random.default_rng(0), 0
    for _ in range(100):
        measured = rng.normal(size=(60, 20, 1))
        score = Scores(Comparison("A", take + rng.normal(), take) for take in measured).mean()
        hits += score.rmse_low < 1 < score.rmse_high
    assert 88 <= hits <= 99


def test_what_is_not_defined_is_none_and_spoils_no_mean():
    moving = np.arange(10.0)
    measured = np.column_stack([moving, np.full(10, 30.1), moving])
    scores = Scores([Comparison("A", np.column_stack([moving, moving, np.nan * moving]), measured)])
    follows, dead, unestimated = scores.by_channel()
    assert scores.mean().r == follows.r == pytest.approx(1) and follows.r_low is None
    assert dead.r is None and unestimated.rmse is None


def test_unseen_points_of_a_contour_are_filled_from_its_shapes():
    rng = np.random.default_rng(0)
    whole = rng.normal(size=(400, 3)) @ rng.normal(size=(3, 30)) + 50
    seen = np.where(rng.random(whole.shape) < 0.15, np.nan, whole)
    seen[0, 5:] = np.nan
    filled = completed(seen)
    assert np.sqrt(np.mean((filled - whole)[1:] ** 2)) < 0.1 and np.isnan(filled[0, 5:]).all()


def test_any_language_s_sounds_have_a_manner_and_a_place():
    phones = np.array(["õ", "q", "t͡ɕ", "x", "ɲ", "r", "h", "", "?"], dtype=object)
    assert " ".join(manners(phones)) == "vowel stop fricative fricative nasal approximant approximant  "
    assert [place for place in fricative_places(phones) if place] == ["alveolopalatal", "velar"]
