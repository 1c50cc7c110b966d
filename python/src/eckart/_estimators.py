"""PCA and TruncatedSVD."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import ClassVar, Literal, cast

import numpy as np
from numpy.typing import NDArray

from eckart import _settings
from eckart._data import Array, Data, PathName
from eckart._fitted import apply
from eckart._linear import Linear
from eckart._native import call, resources
from eckart._settings import Options, RandomState
from eckart._transformer import Fact, Transformer

# Every engine meets the tolerance, so a name that scikit-learn has for a faster one leaves the choice open.
_SOLVERS = {
    **dict.fromkeys(("auto", "covariance_eigh", "arpack", "randomized"), ""),
    "full": "dense",
    **{name: name for name in ("covariance", "qr", "krylov", "dense", "power")},
}


def _fixed(n_components: object, cols: int | None) -> int:
    k = _settings.count("n_components", n_components)
    if cols is not None and k > cols:
        raise ValueError(f"n_components={k} must be between 1 and n_features={cols}")
    return k


class PCA(Linear):
    """Principal component analysis, with the parameters, attributes and signs of scikit-learn's.

    Parameters
    ----------
    n_components
        How many components to keep; a share of the variance between 0 and 1; or a rule: "mle", "parallel",
        "gavish-donoho", "kaiser" or "cv". None keeps min(n_samples, n_features), or for a file what the command would.
    whiten
        Give every score a variance of 1.
    svd_solver
        "full" is the dense engine, and scikit-learn's other names take the fastest engine that meets `tol`.
        "covariance", "qr", "krylov", "dense" and "power" name an engine.
    tol
        The relative error allowed in each singular value. 0 means 1e-6, or 1e-4 for float32 data.
    random_state
        Seeds the start of an iteration. None is a fixed seed.
    copy, iterated_power, n_oversamples, power_iteration_normalizer
        Accepted and ignored. The data is never changed, and `tol` decides the work.
    scale
        Divide each column by its standard deviation. None leaves that to a recipe, and otherwise means False.
    recipe
        "cells" takes the standard steps for single-cell counts. `scale` and `options` override their parts of it.
    missing
        What a NaN does: it is an "error", its row is left out ("drop"), or it is filled in ("mean" or "fit").
        None is "error", but "mean" for a file of genotypes.
    align
        An older PCA, or the path of its file. The scores are rotated and shifted onto its own, and `drift_` says how
        far they still are. The fit takes that model's number of components and its options.
    quantize
        Make each score an "int8", or a "bit" (0 or 1, as uint8).
    threads
        None means OMP_NUM_THREADS if that is set, and otherwise every processor. Results do not depend on it.
    memory
        The bytes that a call may take beside the data. None means three quarters of the machine's, with the data.
    options
        Any other field of the Go library's pca.Options, in snake case, such as {"normalize": "total", "log1p": True}.
    """

    mean_ = Fact[Array]("mean")
    scale_ = Fact[Array]("scale")
    """What each column is divided by: ones, unless `scale` is set."""
    kept_features_ = Fact[NDArray[np.intp]]("kept")
    """The columns that `components_`, `mean_` and `inverse_transform` have: all, unless a step leaves some out."""
    noise_variance_ = Fact[float]("noise_variance")
    cross_validation_ = Fact[Array]("cross_validation")
    """With n_components="cv", the error of 0, 1, 2, ... components in predicting held-out cells, from 1 for none."""
    drift_ = Fact[float]("drift")
    """With `align`, how far the scores are from the old ones, as a share of their spread."""

    _op = "pca"
    _least_rows = 2
    _parameters: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("k", "variance", "choose"), "n_components"),
        **{name: name for name in ("whiten", "tol", "scale", "recipe", "missing", "align", "quantize")},
        "solver": "svd_solver",
        "seed": "random_state",
    }

    def __init__(
        self,
        n_components: int | float | str | None = None,
        *,
        copy: bool = True,
        whiten: bool = False,
        svd_solver: str = "auto",
        tol: float = 0.0,
        iterated_power: int | Literal["auto"] = "auto",
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: RandomState = None,
        scale: bool | None = None,
        recipe: Literal["cells"] | None = None,
        missing: Literal["error", "drop", "mean", "fit"] | None = None,
        align: "PCA | PathName | None" = None,
        quantize: Literal["int8", "bit"] | None = None,
        threads: int | None = None,
        memory: float | None = None,
        options: Options = None,
    ) -> None:
        self.n_components = n_components
        self.copy = copy
        self.whiten = whiten
        self.svd_solver = svd_solver
        self.tol = tol
        self.iterated_power = iterated_power
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.scale = scale
        self.recipe = recipe
        self.missing = missing
        self.align = align
        self.quantize = quantize
        self.threads = threads
        self.memory = memory
        self.options = options

    def _options(self, rows: int | None, cols: int | None) -> dict[str, object]:
        if isinstance(self.align, Transformer) and not self.align.__sklearn_is_fitted__():
            raise ValueError("align must be fitted, and sklearn.clone resets it; give the path of a saved model")
        own: dict[str, object] = {
            "whiten": self.whiten,
            "solver": _settings.solver("svd_solver", self.svd_solver, _SOLVERS),
            "tol": self.tol,
            "seed": _settings.seed(self.random_state),
            "scale": self.scale,
            "recipe": self.recipe,
            "missing": self.missing,
            "align": self.align,
            "quantize": self.quantize,
            "no_held_out": True,  # only `eckart outliers` needs them, and they take ten more fits of small data
        }
        wanted = cast(object, self.n_components)
        if isinstance(wanted, str) and wanted:
            own["choose"] = wanted
        elif isinstance(wanted, Real) and not isinstance(wanted, Integral):
            if not 0 < float(wanted) < 1:
                raise ValueError(f"n_components must be a whole number, or a share between 0 and 1; got {wanted!r}")
            own["variance"] = wanted
        elif wanted is not None:
            own["k"] = _fixed(wanted, cols)
        elif rows and cols and self.missing != "drop" and not (self.options or self.recipe or self.align):
            own["k"] = min(rows, cols)  # but the library decides if rows or columns may go
        return _settings.merge(own, self.options, self._parameters)

    def score_samples(self, X: Data) -> Array:
        """Returns each row's log-likelihood under probabilistic PCA."""
        model = self._fitted()
        facts = apply(model, "log_density", self._matched(X, model), self._applying(), self._parameters)
        return cast(Array, facts["result"][:, 0])

    def score(self, X: Data, y: object = None) -> float:
        """Returns the mean log-likelihood of the rows."""
        return float(np.mean(self.score_samples(X), dtype=np.float64))

    def _square(self, op: str) -> Array:
        request = {"op": op, "model": self._fitted(), **resources(self.threads, self.memory)}
        result: Array = call(request, (), self._parameters).facts["result"]
        return result.astype(np.float32) if self._single else result

    def get_covariance(self) -> Array:
        """Returns the covariance matrix of probabilistic PCA."""
        return self._square("covariance")

    def get_precision(self) -> Array:
        """Returns the inverse of `get_covariance`."""
        return self._square("precision")


class TruncatedSVD(Linear):
    """The leading singular vectors of data that is not centred, with the interface of scikit-learn's.

    Parameters
    ----------
    n_components
        How many components to keep.
    algorithm
        "randomized" and "arpack" take the fastest engine that meets `tol`; see `PCA` for the engines' names.
    n_iter, n_oversamples, power_iteration_normalizer
        Accepted and ignored.
    tol, random_state, threads, memory
        As for `PCA`.
    options
        Any other field of the Go library's svd.Options, in snake case, such as {"tfidf": True}.
    """

    _op = "truncated"
    _least_rows = 1
    _parameters: ClassVar[Mapping[str, str]] = {
        "k": "n_components",
        "energy": "n_components",
        "solver": "algorithm",
        "tol": "tol",
        "seed": "random_state",
    }

    def __init__(
        self,
        n_components: int = 2,
        *,
        algorithm: str = "randomized",
        n_iter: int = 5,
        n_oversamples: int = 10,
        power_iteration_normalizer: str = "auto",
        random_state: RandomState = None,
        tol: float = 0.0,
        threads: int | None = None,
        memory: float | None = None,
        options: Options = None,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.n_iter = n_iter
        self.n_oversamples = n_oversamples
        self.power_iteration_normalizer = power_iteration_normalizer
        self.random_state = random_state
        self.tol = tol
        self.threads = threads
        self.memory = memory
        self.options = options

    def _options(self, rows: int | None, cols: int | None) -> dict[str, object]:
        own = {
            "k": _fixed(self.n_components, cols),
            "solver": _settings.solver("algorithm", self.algorithm, _SOLVERS),
            "tol": self.tol,
            "seed": _settings.seed(self.random_state),
        }
        return _settings.merge(own, self.options, self._parameters)
