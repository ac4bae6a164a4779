"""hbip.solve, on every kind of matrix."""

import subprocess

import hbip
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import io, sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

RANDOM = np.random.default_rng(0)
A = RANDOM.normal(size=(30, 12)).round(2)
Y = A[:, :3].sum(1) + 0.1 * RANDOM.normal(size=30)
LASSO = {"lam": 0.1, "eta": 0, "scale": "none"}


def with_repeats(matrix):
    half = sparse.csc_array(matrix / 2)
    return sparse.csc_array((half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr))


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        np.asfortranarray,
        np.ndarray.tolist,
        sparse.csr_array,
        sparse.coo_matrix,
        with_repeats,
        aslinearoperator,
    ],
)
def test_the_lasso_is_optimal_for_each_form(form):
    u = hbip.solve(form(A), Y, **LASSO)
    correlation = A.T @ (Y - A @ u) / len(Y)
    active = abs(u) > 1e-6
    assert active[:3].all()
    assert_allclose(correlation[active], 0.1 * np.sign(u[active]), atol=1e-6)
    assert abs(correlation).max() < 0.1 + 1e-6


def test_the_command_line_gives_the_same(tmp_path):
    io.mmwrite(tmp_path / "A.mtx", A)
    io.mmwrite(tmp_path / "y.mtx", Y[:, None])
    subprocess.run(["hbip-solve", "--matrix", "A.mtx", "y.mtx", "u.mtx"], cwd=tmp_path, check=True)
    assert_array_equal(hbip.solve(np.asfortranarray(A), Y), io.mmread(tmp_path / "u.mtx")[:, 0])


def test_three_ways_to_state_total_variation():
    expected = hbip.solve(A, Y, penalty="tv", **LASSO)
    chain = np.c_[0:11, 1:12]
    assert_allclose(hbip.solve(A, Y, analysis=np.diff(np.eye(12), axis=0), **LASSO), expected, 1e-5)
    assert_allclose(hbip.solve(A, Y, edges=chain, **LASSO), expected, 1e-5)


def test_groups_shrink_together():
    y = np.array([3, 4, 0.1, 0.1])
    u = hbip.solve(None, y, groups=[5, 5, 9, 9], lam=1 / 4, eta=0, scale="none")
    assert_allclose(u, [2.4, 3.2, 0, 0], atol=1e-6)


@pytest.mark.parametrize("shape", [(5, 6), (2, 3, 5)])
def test_a_grid_keeps_its_shape(shape):
    u = hbip.solve(None, Y.reshape(shape), penalty="tv", **LASSO)
    flat = hbip.solve(None, Y, shape=shape, penalty="tv", **LASSO)
    assert_array_equal(u, flat.reshape(shape))


def test_flags_paths_and_the_report():
    result = hbip.solve(A, -Y, lam=[1, 0.1], nonneg=True, path=True, full_output=True)
    assert result.array.min() >= 0
    assert result.outputs["path"].shape == (2, 12)
    assert_array_equal(result.outputs["path"][-1], result.array)
    assert result.outputs["theta"].shape == (12,)
    assert result.report["op"] == "solve"


@pytest.mark.parametrize("good_calls", [0, 5, 40])
def test_an_operators_exception_comes_back_as_itself(good_calls):
    failure, calls = LookupError("no such view"), []

    def multiply(vector):
        calls.append(1)
        if len(calls) > good_calls:
            raise failure
        return A @ vector

    operator = LinearOperator(A.shape, multiply, lambda vector: A.T @ vector, dtype=float)
    with pytest.raises(LookupError) as caught:
        hbip.solve(operator, Y)
    assert caught.value is failure
    assert len(calls) == good_calls + 1


@pytest.mark.parametrize(
    ("matrix", "keywords", "exception", "message"),
    [
        (A[1:], {}, ValueError, "29"),
        (A[0], {}, ValueError, "two axes"),
        (A * 1j, {}, TypeError, "real numbers"),
        (aslinearoperator(A * 1j), {}, TypeError, "real numbers"),
        (A, {"groups": np.arange(12) / 2}, ValueError, "whole numbers"),
        (A, {"groups": [1, 2]}, ValueError, "12"),
    ],
)
def test_refusals_name_their_cause(matrix, keywords, exception, message):
    with pytest.raises(exception, match=message):
        hbip.solve(matrix, Y, **keywords)
