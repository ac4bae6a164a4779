"""The choice of lambda and eta, and paths over them."""

import numpy as np
import pytest
from scipy import sparse
from solving import alternate, assert_near, exact_lasso, refusal, solve, sparse_problem

A, Y, TRUTH = sparse_problem()
TALL, TALL_Y, _ = sparse_problem(n=30, d=12)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"rule": "paper"}, 4 * np.sqrt(np.log(100) / 60)),
        ({"noise": 0.5}, 0.75 * np.sqrt(np.log(100) / 60)),
        (
            {"rule": "paper", "groups": np.arange(100) % 21},
            4 * (np.sqrt(5 / 60) + np.sqrt(np.log(21) / 60)),
        ),
        (
            {"rule": "paper", "scale": "none"},
            4 * np.sqrt(np.log(100)) * np.linalg.norm(A, axis=0).max() / 60,
        ),
    ],
)
def test_rules(tmp_path, options, expected):
    assert solve(tmp_path, Y, matrix=A, **options).report["lambda"] == pytest.approx(expected)


def test_without_a_matrix_the_noise_is_estimated(tmp_path):
    truth = np.where(np.arange(2000) % 100 == 0, 5.0, 0.0)
    fit = solve(tmp_path, truth + np.random.default_rng(0).normal(0, 0.2, 2000), penalty="lasso")
    assert fit.report["noise"] == pytest.approx(0.2, rel=0.1)
    np.testing.assert_array_equal(np.abs(fit.u) > 1e-6, truth > 0)


def test_the_default_eta_costs_little(tmp_path):
    fit = solve(tmp_path, Y, matrix=A, noise=0.5, theory=True)
    assert 0 < fit.report["bound"]["eta"] < 0.02 * fit.report["lambda"] ** 2
    assert_near(fit.u, solve(tmp_path, Y, matrix=A, noise=0.5, eta=0).u, 1e-3)


@pytest.mark.parametrize("scale", ["sensitivity", "none"])
def test_defaults_follow_the_units(tmp_path, scale):
    expected = solve(tmp_path, Y, matrix=A, scale=scale).u
    assert_near(solve(tmp_path, 1e6 * Y, matrix=A / 1e3, scale=scale).u, 1e9 * expected)


def squared_errors(fit, truth):
    return np.sum((fit.path - truth[:, None]) ** 2, axis=0)


@pytest.mark.parametrize("store", [np.asarray, sparse.coo_array])
def test_cross_validation_is_near_the_best_lambda(tmp_path, store):
    fit = solve(tmp_path, Y, matrix=store(A))
    path = solve(tmp_path, Y, matrix=A, penalty="lasso", lam=0.01, steps=30)
    assert np.sum((fit.u - TRUTH) ** 2) < 2 * squared_errors(path, TRUTH).min()
    best = min(fit.report["cross-validation"], key=lambda point: point["mean-squared-error"])
    assert fit.report["lambda"] == best["lambda"]
    assert 0.5**2 / 2 < best["mean-squared-error"] < 3 * 0.5**2


@pytest.mark.parametrize(
    ("penalty", "truth"),
    [
        ("tv", 1000 + np.repeat([0.0, 2, -1, 1], 75)),
        ("second-differences", np.interp(range(300), [0, 100, 200, 299], [0, 5, -2, 1])),
    ],
)
def test_cross_validation_without_a_matrix(tmp_path, penalty, truth):
    y = truth + np.random.default_rng(0).normal(0, 0.5, 300)
    fit = solve(tmp_path, y, penalty=penalty)
    path = solve(tmp_path, y, penalty=penalty, lam=1e-3, steps=20)
    assert np.sum((fit.u - truth) ** 2) < 2 * squared_errors(path, truth).min()


@pytest.mark.parametrize("level", [0, 3])
def test_constant_data(tmp_path, level):
    np.testing.assert_allclose(
        solve(tmp_path, np.full(20, level), penalty="tv").u, level, atol=1e-7
    )


def test_steps_start_from_nothing(tmp_path):
    fit = solve(tmp_path, TALL_Y, matrix=TALL, penalty="lasso", scale="none", lam=0.05, steps=5)
    lambdas = [step["lambda"] for step in fit.report["solves"]]
    np.testing.assert_allclose(lambdas, np.geomspace(np.abs(TALL.T @ TALL_Y).max() / 30, 0.05, 5))
    for u, lam in zip(fit.path.T, lambdas, strict=True):
        np.testing.assert_allclose(u, exact_lasso(TALL, TALL_Y, np.eye(12), lam), atol=1e-6)
    np.testing.assert_array_equal(fit.u, fit.path[:, -1])


def test_a_path_over_both(tmp_path):
    fit = solve(tmp_path, TALL_Y, matrix=TALL, scale="none", lam="1,0.3", eta="0.5,0.05")
    pairs = [(1, 0.5), (0.3, 0.5), (1, 0.05), (0.3, 0.05)]
    assert [(step["lambda"], step["eta"]) for step in fit.report["solves"]] == pairs
    for u, (lam, eta) in zip(fit.path.T, pairs, strict=True):
        assert_near(u, alternate(TALL, TALL_Y, np.eye(12), lam, eta)[0])


def test_morozov_stops_at_the_noise(tmp_path):
    fit = solve(tmp_path, Y, matrix=A, lam=1e-3, eta=1e-3, noise=0.5, morozov=True)
    assert np.sqrt(np.mean((Y - A @ fit.u) ** 2)) == pytest.approx(0.5, rel=1e-9)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"lam": "1,5"}, "decimal mark"),
        ({"lam": 0}, "above 0"),
        ({"lam": 1, "rule": "cv"}, "not both"),
        ({"lam": "2,1", "steps": 3}, "not both"),
        ({"lam": "2:1:1000", "eta": "2:1:1000"}, "at most 10000 solves"),
        ({"rule": "cv"}, "no row predicts another"),
        ({"penalty": "tv", "folds": 100}, "too few"),
    ],
)
def test_refusals(tmp_path, options, cause):
    assert cause in refusal(tmp_path, Y, **options)
