"""Each penalty by name against its D written out in NumPy."""

import numpy as np
import pytest
from scipy import sparse
from solving import alternate, assert_near, exact_lasso, refusal, solve, sparse_problem


def noise(*shape):
    return np.random.default_rng(0).standard_normal(shape)


def differences(shape, order):
    d = np.prod(shape)
    basis = np.eye(d).reshape(*shape, d)
    return np.vstack([np.diff(basis, order, axis).reshape(-1, d) for axis in range(len(shape))])


def haar(d, levels):
    low, bands = np.eye(d), []
    for level in range(levels):
        shifted = np.roll(low, -(2**level), axis=0)
        bands.append((shifted - low) / 2)
        low = (shifted + low) / 2
    return np.vstack([*bands, low])


@pytest.mark.parametrize("shape", [(24,), (4, 6), (2, 1, 3, 4)])
@pytest.mark.parametrize(("penalty", "order"), [("tv", 1), ("second-differences", 2)])
def test_differences_in_any_dimension(tmp_path, shape, penalty, order):
    A, y = noise(40, 24), 3 * noise(40)
    fit = solve(tmp_path, y, matrix=A, penalty=penalty, shape=",".join(map(str, shape)), lam=0.05)
    assert_near(fit.u, exact_lasso(A, y, differences(shape, order), 0.05))


def test_a_table_is_a_grid(tmp_path):
    y = noise(5, 7)
    expected = exact_lasso(np.eye(35), y.ravel(), differences(y.shape, 1), 0.01)
    assert_near(solve(tmp_path, y, penalty="tv", lam=0.01).u, expected.reshape(y.shape))


def test_isotropic_total_variation(tmp_path):
    y, sites = noise(4, 5), np.arange(20).reshape(4, 5)
    groups = np.r_[sites[:-1].ravel(), sites[:, :-1].ravel()]
    u, theta = alternate(np.eye(20), y.ravel(), differences(y.shape, 1), 0.02, 0.05, groups)
    fit = solve(tmp_path, y, penalty="isotropic-tv", lam=0.02, eta=0.05)
    assert_near(fit.u.ravel(), u)
    assert_near(fit.theta, theta)


def test_fused(tmp_path):
    y, D = noise(30), np.vstack([0.3 * np.eye(30), differences((30,), 1)])
    fit = solve(tmp_path, y, penalty="fused", sparsity=0.3, lam=0.01)
    assert_near(fit.u, exact_lasso(np.eye(30), y, D, 0.01))


@pytest.mark.parametrize("first", [0, 1])
def test_weighted_graph_with_a_loop_and_a_repeat(tmp_path, first):
    ends = np.array([[0, 1], [1, 2], [2, 0], [2, 2], [4, 5], [5, 4], [3, 1]])
    weights, y = np.arange(1, 8) / 4, noise(6)
    D = weights[:, None] * (np.eye(6)[ends[:, 0]] - np.eye(6)[ends[:, 1]])
    np.savetxt(tmp_path / "edges.csv", np.c_[ends + first, weights], "%g", ",", header="from,to,w")
    fit = solve(tmp_path, y, penalty="edge", edges="edges.csv", lam=0.02)
    assert_near(fit.u, exact_lasso(np.eye(6), y, D, 0.02))
    assert fit.report["first-node"] == first


def test_lasso_is_scaled_by_the_columns(tmp_path):
    A, y = noise(40, 10) * np.geomspace(0.1, 10, 10), 3 * noise(40)
    scales = np.diag(np.linalg.norm(A, axis=0) / np.sqrt(40))
    fit = solve(tmp_path, y, matrix=A, penalty="lasso", lam=0.2)
    assert_near(fit.u, exact_lasso(A, y, scales, 0.2))
    assert 0 < np.count_nonzero(fit.u) < 10


@pytest.mark.parametrize("solver", ["auto", "ias", "newton"])
def test_groups_with_a_covariance(tmp_path, solver):
    A, y, _ = sparse_problem(n=20, d=12)
    groups, C = np.arange(12) // 3, np.kron(np.eye(4), np.eye(3) + 0.5)
    u, theta = alternate(A, y, np.linalg.inv(np.linalg.cholesky(C)), 0.5, 0.1, groups)
    options = {"groups": 10 * groups - 7, "covariance": C, "scale": "none", "solver": solver}
    fit = solve(tmp_path, y, matrix=A, lam=0.5, eta=0.1, **options)
    assert_near(fit.u, u)
    assert_near(fit.theta, theta)


def test_haar_frame(tmp_path):
    A, y, D = noise(12, 16), 3 * noise(12), haar(16, 2)
    scaled = np.linalg.norm(A @ D.T, axis=0)[:, None] / np.sqrt(12) * D
    fit = solve(tmp_path, y, matrix=A, penalty="haar", levels=2, lam=0.3, eta=0.05)
    assert_near(fit.u, alternate(A, y, scaled, 0.3, 0.05)[0])


def test_the_framelet_is_tight(tmp_path):
    """Far below eta the penalty is |W'u|^2 / (2 sqrt 2 eta), which shrinks y by one factor."""
    y = noise(11, 14)
    fit = solve(
        tmp_path, y, penalty="framelet", levels=2, scale="none", lam=1e4 * 2**0.5 / 154, eta=1e4
    )
    assert_near(fit.u, y / 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"penalty": "tv", "analysis": np.eye(6)}, "makes its own D"),
        ({"penalty": "tv", "shape": "2,4"}, "8 points, but there are 6"),
        ({"penalty": "tv", "shape": "1.5,4"}, "whole lengths"),
        ({"penalty": "tv", "shape": "2x3"}, "commas between"),
        ({"penalty": "haar", "shape": "1,1,2,3"}, "at most 3 axes"),
        ({"penalty": "second-differences", "matrix": np.ones((6, 2))}, "no differences"),
        ({"penalty": "haar", "levels": 6, "matrix": sparse.eye(6, 10**6)}, "fewer levels"),
        ({"penalty": "graph"}, "needs edges"),
        ({"penalty": "group"}, "needs groups"),
        ({"penalty": "lasso", "groups": np.arange(6)}, "takes no groups"),
        ({"penalty": "lasso", "edges": np.array([[0, 1]])}, "takes no edges"),
        ({"edges": np.array([[1, 2], [2, 3]])}, "set first-node"),
        ({"edges": np.array([[0, 1], [2, 6]])}, "edge 2 has node 6"),
        ({"edges": np.array([[0, 1, -1]])}, "weight -1"),
        ({"edges": np.ones((4, 4))}, "4 columns"),
    ],
)
def test_refusals(tmp_path, options, cause):
    assert cause in refusal(tmp_path, noise(6), lam=0.1, **options)
