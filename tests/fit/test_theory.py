"""--theory against the papers' formulas."""

import numpy as np
import pytest
from solving import solve, sparse_problem


@pytest.mark.parametrize("eta", [0.4, 1e-3])
def test_the_constants_enclose_the_penalty(tmp_path, eta):
    A, y, _ = sparse_problem()
    fit = solve(tmp_path, y, matrix=A, lam=0.3, eta=eta, scale="none", theory=True)
    c, norm = fit.report["decomposability"], np.abs(fit.u).sum()
    penalty = np.sum(fit.u**2 / (2 * fit.theta) + fit.theta - eta * np.log(fit.theta)) / 2**0.5
    assert (1 - c["c1-lower"]) * norm - c["c2-lower"] <= penalty
    assert penalty <= (1 + c["c1-upper"]) * norm + c["c2-upper"]
    assert c["c2-lower"] + c["c2-upper"] == pytest.approx(100 * eta * (2 - np.log(eta)) / 2**0.5)
    assert "no guarantee" in fit.stderr


def test_the_terms_of_the_bound(tmp_path):
    A, y, _ = sparse_problem()
    truth, lam, eta, kappa, tau2 = 5 / np.arange(1, 101) ** 2, 0.1, 0.01, 0.5, 0.02
    options = {"curvature": kappa, "rsc_tolerance": tau2, "groups": np.arange(100) // 2}
    options |= {"covariance": 4 * np.eye(100), "scale": "none"}
    bound = solve(tmp_path, y, matrix=A, lam=lam, eta=eta, truth=truth, **options).report["bound"]
    sizes = np.linalg.norm(truth.reshape(50, 2), axis=1) / 2
    large = sizes > lam / kappa
    inside, outside = eta / 2 * sizes[large].sum(), sizes[~large].sum()
    c2 = 50 * eta * (2 - np.log(eta)) / 2**0.5
    assert bound == {
        "at": "truth",
        "support": large.sum(),
        "estimation": pytest.approx(large.sum() * (lam / kappa) ** 2),
        "approximation": pytest.approx((tau2 * outside**2 + lam * outside) / kappa),
        "eta": pytest.approx((tau2 * (inside**2 + c2**2) + lam * (inside + c2)) / kappa),
        "eta-is-small": True,
        "tolerance-is-small": False,
    }


WIDE = np.random.default_rng(0).standard_normal((7, 20))
LAPLACIAN = 4 * np.sin(np.pi * np.arange(20) / 40) ** 2


@pytest.mark.parametrize(
    ("options", "rank", "condition"),
    [
        ({"penalty": "lasso"}, 20, 1),
        ({"penalty": "haar"}, 20, 1),
        ({"penalty": "tv"}, 19, np.sqrt(LAPLACIAN[-1] / LAPLACIAN[1])),
        ({"penalty": "fused"}, 20, np.sqrt(1 + LAPLACIAN[-1])),
        ({"analysis": np.vstack([WIDE, WIDE])}, 7, np.linalg.cond(WIDE)),
    ],
)
def test_the_condition_number(tmp_path, options, rank, condition):
    found = solve(tmp_path, np.arange(20), lam=0.1, theory=True, **options).report["conditioning"]
    assert (found["rank"], found["condition"]) == (rank, pytest.approx(condition))


def test_a_large_matrix_loses_only_its_condition_number(tmp_path):
    fit = solve(tmp_path, np.arange(5000) // 1000, penalty="tv", lam=1e-3, theory=True)
    assert "bound" in fit.report
    assert "condition number is computed for" in fit.stderr
