"""Print, as JSON, the largest singular values of each finite, real matrix under a folder."""

import json
import sys
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from sklearn.datasets import load_svmlight_file

K = 12


def top_values(a: scipy.sparse.csr_array) -> list[float]:
    """Use LAPACK where it is quick, and otherwise ARPACK at full precision."""
    if min(a.shape) <= 600:
        values = np.linalg.svd(a.toarray(), compute_uv=False)
    else:
        # Spare values give the copies of a repeated one the time to appear.
        start = np.random.default_rng(0).standard_normal(min(a.shape))
        values = scipy.sparse.linalg.svds(a, 4 * K, v0=start, return_singular_vectors=False)
    return sorted(map(float, values), reverse=True)[:K]


def main(folder: Path) -> None:
    matrices = {path: scipy.io.mmread(path) for path in folder.glob("*/*.mtx*")}
    matrices |= {path: scipy.sparse.load_npz(path) for path in folder.glob("npz/*.npz")}
    heart = folder / "libsvm" / "heart_scale"
    matrices[heart] = load_svmlight_file(str(heart))[0]
    answers = {
        str(path.relative_to(folder)): top_values(scipy.sparse.csr_array(a, dtype=float))
        for path, a in matrices.items()
        if not np.iscomplexobj(a) and np.isfinite(a.sum())
    }
    lines = (f"{json.dumps(name)}: {answers[name]}" for name in sorted(answers))
    print("{\n" + ",\n".join(lines) + "\n}")


main(Path(sys.argv[1]))
