"""Kernel PCA, with the interface of scikit-learn's."""

from collections.abc import Mapping
from numbers import Real
from typing import ClassVar, Self

import numpy as np

from eckart import _settings
from eckart._data import Array, Data, Rows
from eckart._native import Content
from eckart._settings import Options, RandomState
from eckart._sklearn import NotFittedError
from eckart._transformer import Fact, Transformer

_KERNELS = {name: name for name in ("linear", "poly", "rbf", "sigmoid", "cosine")} | {"polynomial": "poly"}
_SOLVERS = dict.fromkeys(("auto", "dense", "arpack", "randomized"), "")


class KernelPCA(Transformer):
    """Principal components in the feature space of a kernel, with the interface of scikit-learn's.

    The model holds the rows of the fit, or the landmarks, unless the kernel is "linear" or "cosine".

    Parameters
    ----------
    n_components
        How many components to keep. None keeps all, or ten for a file.
    kernel
        "linear", "poly", "rbf", "sigmoid" or "cosine".
    gamma, degree, coef0
        The kernel's parameters. None for gamma is 1 over the number of columns, and degree is a whole number.
    fit_inverse_transform, alpha
        Whether to learn `inverse_transform` by kernel ridge regression, and its penalty. NumPy does that, on
        n × n matrices that `memory` does not limit, and `save` does not keep it.
    eigen_solver, kernel_params, max_iter, iterated_power, remove_zero_eig, copy_X, n_jobs
        Accepted and ignored. Every fit meets `tol`, and keeps only components with a positive eigenvalue.
    scale
        Whether to standardize each column first.
    landmarks
        If not None, approximate the kernel matrix from so many random rows. `error_estimates_` is then measured.
    tol, random_state, threads, memory
        As for `PCA`.
    options
        Any other field of the Go library's kpca.Options, in snake case, such as {"log1p": True}.
    """

    eigenvalues_ = Fact[Array]("values")
    gamma_ = Fact[float]("gamma")

    _op = "kpca"
    _least_rows = 2
    _parameters: ClassVar[Mapping[str, str]] = {"k": "n_components", "seed": "random_state"} | {
        name: name for name in ("kernel", "gamma", "degree", "coef0", "scale", "landmarks", "tol")
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernel: str = "linear",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1,
        kernel_params: Mapping[str, object] | None = None,
        alpha: float = 1.0,
        fit_inverse_transform: bool = False,
        eigen_solver: str = "auto",
        tol: float = 0,
        max_iter: int | None = None,
        iterated_power: int | str = "auto",
        remove_zero_eig: bool = False,
        random_state: RandomState = None,
        copy_X: bool = True,
        n_jobs: int | None = None,
        scale: bool = False,
        landmarks: int | None = None,
        threads: int | None = None,
        memory: float | None = None,
        options: Options = None,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.alpha = alpha
        self.fit_inverse_transform = fit_inverse_transform
        self.eigen_solver = eigen_solver
        self.tol = tol
        self.max_iter = max_iter
        self.iterated_power = iterated_power
        self.remove_zero_eig = remove_zero_eig
        self.random_state = random_state
        self.copy_X = copy_X
        self.n_jobs = n_jobs
        self.scale = scale
        self.landmarks = landmarks
        self.threads = threads
        self.memory = memory
        self.options = options

    def _options(self, rows: int | None, cols: int | None) -> dict[str, object]:
        kernel = _settings.solver("kernel", self.kernel, _KERNELS)
        _settings.solver("eigen_solver", self.eigen_solver, _SOLVERS)
        landmarks = None if self.landmarks is None else _settings.count("landmarks", self.landmarks, 2)
        if self.n_components is not None:
            k = _settings.count("n_components", self.n_components)
        else:
            k = landmarks - 1 if landmarks else rows or 0
        own: dict[str, object] = {"k": min(k, rows or k), "kernel": kernel, "scale": self.scale, "tol": self.tol}
        own |= {"landmarks": landmarks, "seed": _settings.seed(self.random_state)}
        if kernel in ("rbf", "poly", "sigmoid"):
            if self.gamma is not None and not (isinstance(self.gamma, Real) and self.gamma > 0):
                raise ValueError(f"gamma must be a positive number or None; got {self.gamma!r}")
            own["gamma"] = self.gamma
        if kernel in ("poly", "sigmoid"):
            own["coef0"] = self.coef0
        if kernel == "poly":
            whole = isinstance(self.degree, float) and self.degree.is_integer()
            own["degree"] = _settings.count("degree", int(self.degree) if whole else self.degree)
        if self.fit_inverse_transform and rows is None:
            raise ValueError("fit_inverse_transform needs the rows in memory, and not in a file")
        options = _settings.merge(own, self.options, self._parameters)
        if self.fit_inverse_transform and options.get("missing") not in (None, "error"):
            raise ValueError("fit_inverse_transform needs complete rows; fill the gaps, and leave out 'missing'")
        return options

    def _after_fit(self, rows: Rows, options: Mapping[str, object]) -> None:
        facts = self._fitted().facts
        scores = facts.pop("fit_scores")
        self.eigenvectors_ = (scores / np.sqrt(facts["values"])).astype(self.eigenvalues_.dtype)
        vars(self).pop("dual_coef_", None)
        if self.fit_inverse_transform:
            self.X_transformed_fit_ = scores

    def _learn_inverse(self, X: Data) -> None:
        """Regresses the rows on their scores (Bakir, Weston and Schölkopf, "Learning to find pre-images", 2003)."""
        if self.fit_inverse_transform:
            scores, x = self.X_transformed_fit_, X.toarray() if hasattr(X, "toarray") else X
            gram = self._with_fit(scores)
            gram[np.diag_indices_from(gram)] += self.alpha
            self.dual_coef_ = np.linalg.solve(gram, np.asarray(x, np.float64))

    def _with_fit(self, scores: Array) -> Array:
        """Returns the kernel of some scores with those of the fit."""
        facts, fit = self._fitted().facts, self.X_transformed_fit_
        kernel, products = facts["options"]["kernel"], scores @ fit.T
        own, theirs = (scores * scores).sum(axis=1)[:, None], (fit * fit).sum(axis=1)
        if kernel == "rbf":
            products = np.exp(self.gamma_ * (2 * products - own - theirs))
        elif kernel == "cosine":
            products /= np.maximum(np.sqrt(own * theirs), np.finfo(float).tiny)
        elif kernel != "linear":
            products = self.gamma_ * products + facts["coef0"]
            products = products ** facts["options"]["degree"] if kernel == "poly" else np.tanh(products)
        return np.asarray(products)

    def fit(self, X: Data, y: object = None) -> Self:
        """Fits the rows of an array, a sparse matrix, a frame or a file. X is never changed, and y is ignored."""
        super().fit(X)._learn_inverse(X)
        return self

    def fit_transform(self, X: Data, y: object = None) -> Array:
        """Fits the rows of X and returns their scores."""
        scores = super().fit_transform(X)
        self._learn_inverse(X)
        return scores

    def inverse_transform(self, X: Data) -> Array:
        """Returns approximate rows for some scores, after a fit with `fit_inverse_transform`."""
        if not hasattr(self, "dual_coef_"):
            raise NotFittedError("The inverse transform was not learnt; fit with fit_inverse_transform=True.")
        scores = np.asarray(X, np.float64)
        if scores.ndim != 2 or scores.shape[1] != self.n_components_:
            raise ValueError(f"X must have {self.n_components_} columns; its shape is {scores.shape}")
        return np.asarray(self._with_fit(scores) @ self.dual_coef_, self.eigenvalues_.dtype)

    @classmethod
    def _loaded(cls, model: Content) -> Self:
        return super()._loaded(model).set_params(coef0=model.facts.get("coef0", 1))
