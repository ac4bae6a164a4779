"""The files that hbip-solve reads and writes, and its command line."""

import numpy as np
import pytest
from scipy import io, sparse
from solving import assert_near, exact_lasso, hbip_solve, refusal, solve, sparse_problem

PLAIN = {"lam": 0.05, "eta": 0, "scale": "none"}
ARRAY = "%%MatrixMarket matrix array real general\n"
COORDINATES = "%%MatrixMarket matrix coordinate real general\n"
SQUARE = np.random.default_rng(1).standard_normal((6, 6))
Y = np.arange(1.0, 7.0)


def check(folder, name, A):
    assert_near(solve(folder, Y, matrix=name, **PLAIN).u, exact_lasso(A, Y, np.eye(6), 0.05))


@pytest.mark.parametrize("store", [np.asarray, sparse.coo_array])
@pytest.mark.parametrize(
    ("A", "symmetry"),
    [
        (SQUARE, "general"),
        (SQUARE + SQUARE.T, "symmetric"),
        (SQUARE - SQUARE.T, "skew-symmetric"),
        ((SQUARE * 5).astype(int), "general"),
    ],
)
def test_matrix_market_as_scipy_writes_it(tmp_path, store, A, symmetry):
    io.mmwrite(tmp_path / "A.mtx", store(A), symmetry=symmetry, comment="two\nlines")
    check(tmp_path, "A.mtx", A)


def test_pattern(tmp_path):
    A = np.tri(6)
    io.mmwrite(tmp_path / "A.mtx", sparse.coo_array(A), field="pattern")
    check(tmp_path, "A.mtx", A)


def test_coordinates_in_any_order_add_up_under_any_name(tmp_path):
    lines = [f" {i + 1}\t{j + 1} {SQUARE[i, j] / 2}\n" for i, j in np.ndindex(6, 6)] * 2
    np.random.default_rng(2).shuffle(lines)
    text = COORDINATES.upper() + "\n6 6 72\n" + "".join(lines) + "\n"
    (tmp_path / "A.dat").write_text(text, encoding="utf-8-sig", newline="\r\n")
    check(tmp_path, "A.dat", SQUARE)


@pytest.mark.parametrize(
    "form",
    [
        lambda text: text,
        lambda text: text.replace(",", " "),
        lambda text: "\ufeffDesign\r\na,b,c,d,e,f\r\n" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
    ],
)
def test_tables(tmp_path, form):
    np.savetxt(tmp_path / "A.csv", SQUARE, delimiter=",")
    (tmp_path / "A.csv").write_bytes(form((tmp_path / "A.csv").read_text()).encode())
    check(tmp_path, "A.csv", SQUARE)


@pytest.mark.parametrize(("name", "delimiter"), [("u.csv", ","), ("u.TSV", "\t"), ("u.txt", " ")])
def test_the_extension_picks_the_format_and_a_pipe_is_read(tmp_path, name, delimiter):
    expected = solve(tmp_path, SQUARE, penalty="tv", lam=0.01).u
    piped = (tmp_path / "y.mtx").read_text()
    hbip_solve(tmp_path, "--penalty=tv", "--lambda=0.01", "/dev/stdin", name, input=piped)
    np.testing.assert_array_equal(np.loadtxt(tmp_path / name, delimiter=delimiter), expected)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("A.mtx", ARRAY + "2 1\n1\nnan\n", 'A.mtx, line 4: "nan" is NaN'),
        ("A.mtx", ARRAY + "2 1\n1\n1e999\n", "infinite"),
        ("A.mtx", ARRAY + "2 1\n1\n1,5\n", "decimal mark"),
        ("A.mtx", ARRAY + "2 2\n1 2\n3 4\n", "not one number"),
        ("A.mtx", ARRAY + "2 2\n1\n2\n3\n", "cut short"),
        ("A.mtx", ARRAY + "2 1\n1\n2\n3\n", "after the last entry"),
        ("A.mtx", ARRAY + "1000000 1000000\n1\n", "limits"),
        ("A.mtx", COORDINATES + "2 3000000000 1\n1 1 1\n", "limits"),
        ("A.mtx", COORDINATES + "2 2 1999999999\n1 1 1\n", "cut short"),
        ("A.mtx", COORDINATES + "2 2 1\n0 1 1\n", "count from 1"),
        ("A.mtx", COORDINATES.replace("real", "complex") + "2 2 1\n1 1 1 0\n", "complex"),
        (
            "A.mtx",
            COORDINATES.replace("general", "symmetric") + "2 2 2\n1 2 1\n2 1 1\n",
            "triangle",
        ),
        ("A.mtx", ARRAY.replace("general", "symmetric") + "2 3\n", "not square"),
        ("A.mtx", "2 2 1\n1 1 1\n", "does not start with %%MatrixMarket"),
        ("A.csv", "1,2\n3,nan\n", "A.csv, line 2"),
        ("A.csv", "NA,2\n3,4\n5,6\n", "missing value"),
        ("A.csv", "3\n#N/A\n5\n", "missing value"),
        ("A.csv", 'a\n3\n""\n5\n', "missing value"),
        ("A.csv", "0,1,2,3\n5,6,7,8\n", "pandas"),
        ("A.csv", "", "no numbers"),
    ],
)
def test_bad_files_name_their_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    assert cause in refusal(tmp_path, np.ones(2), matrix=name, **PLAIN)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"matrix": np.ones((5, 3))}, ["5", "6"]),
        ({"analysis": np.ones((2, 4))}, ["4", "6"]),
        ({"groups": np.arange(4)}, ["4", "6"]),
        ({"groups": Y / 4}, ["label 1 is 0.25"]),
        ({"groups": SQUARE}, ["one column"]),
        ({"truth": np.ones(4)}, ["4", "6"]),
        ({"covariance": -np.eye(6)}, ["positive definite"]),
        ({"matrix": "absent.mtx"}, ["cannot read absent.mtx"]),
    ],
)
def test_inputs_that_do_not_fit(tmp_path, options, words):
    message = refusal(tmp_path, Y, **options, **PLAIN)
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("text", "doubtful"),
    [("y\nabout 3\n1\n2\n", True), ("1\n\n2\n", True), ("\ny\n# note\n1\n2\n\n", False)],
)
def test_a_row_that_may_be_data_is_not_left_out_silently(tmp_path, text, doubtful):
    (tmp_path / "y.csv").write_text(text)
    assert ("y.csv: line 2 was left out" in solve(tmp_path, "y.csv", **PLAIN).stderr) == doubtful


def test_decimal_commas_do_not_pass_for_a_grid(tmp_path):
    (tmp_path / "y.csv").write_text("1,5\n2,25\n3,5\n")
    assert "decimal marks" in refusal(tmp_path, "y.csv", **PLAIN)
    assert solve(tmp_path, "y.csv", shape="3,2", **PLAIN).u.shape == (3, 2)


@pytest.mark.parametrize(
    "words",
    [
        "y.txt y.txt",
        "y.txt A.txt",
        "--theta A.txt y.txt u.txt",
        "--path u.txt y.txt u.txt",
        "--report y.txt y.txt u.txt",
    ],
)
def test_no_file_is_overwritten(tmp_path, words):
    np.savetxt(tmp_path / "A.txt", SQUARE)
    np.savetxt(tmp_path / "y.txt", Y)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    done = hbip_solve(tmp_path, "--matrix", "A.txt", *words.split())
    assert (done.returncode, "would overwrite" in done.stderr) == (1, True)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_help_and_mistakes(tmp_path):
    text = hbip_solve(tmp_path, "--help").stdout
    assert all(option in text for option in ("--matrix FILE", "--nonneg  ", "--penalty NAME"))
    done = hbip_solve(tmp_path, "--lamda", "1", "y.mtx", "u.mtx")
    assert (done.returncode, 'did you mean "lambda"' in done.stderr) == (2, True)


def test_report(tmp_path):
    A, y, _ = sparse_problem()
    fit = solve(tmp_path, y, matrix=A, nonneg=True, **PLAIN)
    report, (only,) = fit.report, fit.report["solves"]
    objective = np.mean((y - A @ fit.u) ** 2) / 2 + 0.05 * fit.u.sum()
    assert (report["lambda"], report["eta"], report["nonneg"]) == (0.05, 0, True)
    assert report["objective"] == pytest.approx(objective)
    assert report["gap"] < 1e-9 * objective
    assert report["iterations"] == only["iterations"] > 0
    assert report["seconds"] >= only["seconds"] > 0
    assert fit.u.min() >= 0


def test_an_unfinished_solve_says_so(tmp_path):
    A, y, _ = sparse_problem()
    fit = solve(tmp_path, y, matrix=A, lam=0.1, eta=1e-3, solver="ias", iterations=2)
    assert fit.report["solves"][0]["stop"] == "iteration limit"
    assert "has not converged" in fit.stderr


def test_the_threads_do_not_change_the_result(tmp_path, monkeypatch):
    A, y, _ = sparse_problem(n=200, d=400)

    def on(threads):
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", str(threads))
        return solve(tmp_path, y, matrix=A, lam=0.2, eta=0.01, threads=threads).u

    np.testing.assert_array_equal(on(1), on(2))
