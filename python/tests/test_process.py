"""Threads, signals, forks and faults. Most of these need an interpreter of their own."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

from eckart import PCA

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def test_threads_share_a_model(x):
    pca = PCA(3).fit(x)
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(lambda i: (PCA(3, threads=i % 3 + 1).fit(x) if i % 2 else pca).transform(x), range(40)):
            assert_array_equal(scores, pca.transform(x))


@posix
def test_ctrl_c_stops_a_fit_that_has_released_the_gil(script):
    """The fit would take days, and only a thread that has the GIL can send the signal."""
    code = """
        import os, signal, threading, time
        import numpy as np
        from eckart import PCA, _native

        def press_once_the_rows_are_lent():
            while not any(buffers for _, buffers, _ in list(_native._lent.values())):
                time.sleep(0.001)
            time.sleep(0.1)  # for the fit to get going; any later moment must do as well
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        small = np.random.default_rng(0).normal(size=(50, 8))
        pca = PCA(2).fit(small)
        before = pca.transform(small)
        threading.Thread(target=press_once_the_rows_are_lent, daemon=True).start()
        try:
            pca.fit(np.broadcast_to(small[0], (10**13, 8)))
        except KeyboardInterrupt:
            print((pca.transform(small) == before).all(), PCA(3).fit(small).n_components_)
    """
    assert script(code) == "True 3"


@posix
def test_fork(script):
    code = """
        import multiprocessing, os
        import eckart

        def fit(_):
            return eckart.PCA(1).fit([[1, 2], [2, 1], [3, 4], [4, 3]])

        def attempt(method):
            with multiprocessing.get_context(method).Pool(1) as pool:
                try:
                    return pool.map(fit, [0])[0].n_samples_
                except eckart.ForkError as error:
                    return "spawn" in str(error)

        if __name__ == "__main__":
            print(attempt("fork"), attempt("fork"))  # neither the import nor a pickle starts Go
            model = fit(0)
            print(attempt("fork"), attempt("spawn"))
            if (child := os.fork()) == 0:
                del model
                sys.exit()
            print(os.waitpid(child, 0)[1])
    """
    assert script(code, PYTHONUNBUFFERED="1").split() == ["4", "4", "True", "4", "0"]


@posix
@pytest.mark.parametrize("order", "CF")
def test_a_mapped_file_that_is_cut_short(script, order):
    code = f"""
        import os
        import numpy as np
        from eckart import PCA

        np.random.default_rng(0).normal(size=(50_000, 20)).tofile("a")
        a = np.memmap("a", float, "r", shape=(50_000, 20), order="{order}")
        os.truncate("a", 4_000_000)
        for solver in ("covariance", "qr", "krylov", "dense"):
            try:
                PCA(2, svd_solver=solver).fit(a)
            except OSError as error:
                print("cut short" in str(error))
    """
    assert script(code).split() == ["True"] * 4


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_limit_on_the_address_space(script):
    code = """
        import resource
        import numpy as np
        import eckart

        eckart.svd([[1.0]])
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 10**9, resource.RLIM_INFINITY))
        try:
            eckart.eigh(np.broadcast_to(1.0, (13_000, 13_000)))
        except MemoryError:
            print(eckart.svd([[2.0]]).S[0])
    """
    assert script(code) == "2.0"


def test_without_scikit_learn(script):
    code = """
        import pickle
        import eckart

        pca = eckart.PCA().set_params(n_components=1)
        try:
            pca.transform([[1, 2]])
        except eckart.NotFittedError:
            pca = pickle.loads(pickle.dumps(pca.fit([[1, 2], [2, 1], [3, 4], [4, 3]])))
        print(pca, pca.explained_variance_ratio_.round(9), {"scipy", "pandas"} & set(sys.modules))
    """
    assert script(code) == "PCA(n_components=1) [0.8] set()"
