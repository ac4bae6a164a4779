import hbip
import numpy as np

random = np.random.default_rng(0)
A = random.normal(size=(60, 200))
y = A[:, [3, 77]] @ [2.0, -1.0] + 0.05 * random.normal(size=60)

u = hbip.solve(A, y, penalty="lasso")  # Cross-validation chooses lam.
assert list(np.flatnonzero(abs(u) > 0.5)) == [3, 77]
