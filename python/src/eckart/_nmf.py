"""NMF."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from eckart import _settings
from eckart._data import Array, Rows
from eckart._settings import Options, RandomState
from eckart._transformer import Fact, Transformer

_LOSSES: dict[object, str] = {"frobenius": "frobenius", 2: "frobenius", "kullback-leibler": "kl", "kl": "kl", 1: "kl"}


class NMF(Transformer):
    """Non-negative matrix factorization, with the interface of scikit-learn's.

    Each row of `components_` has length 1, or under the Kullback-Leibler loss a sum of 1, and they are in the order
    of `shares_`. So the scores have another scale and order than scikit-learn's, though their product is comparable.

    Parameters
    ----------
    n_components
        How many parts to find. "auto" and None mean min(n_samples, n_features); a file needs a number.
    beta_loss
        "frobenius" (2) or "kullback-leibler" (1).
    tol
        The `residual_` at which the fit stops. 0 means 1e-4, or 1e-3 for the Kullback-Leibler loss.
    max_iter
        The most iterations. If they do not reach `tol`, there is a warning and `converged_` is False.
        With None, a fit that has not reached `tol` after 10,000 raises an error.
    init, solver, random_state, shuffle, verbose, l1_ratio
        Accepted and ignored, but that init="custom" is refused. The start always comes from the SVD.
    alpha_W, alpha_H
        There is no penalty, so any value but the default is refused.
    threads, memory
        As for `PCA`.
    options
        Any other field of the Go library's nmf.Options, in snake case, such as {"tfidf": True}.
    """

    components_ = Fact[Array]("components")
    shares_ = Fact[Array]("shares")
    """How much of the squared norm each part accounts for, or under the Kullback-Leibler loss of the sum."""
    reconstruction_err_ = Fact[float]("reconstruction_error")
    """The Frobenius error or, as in scikit-learn, the root of twice the Kullback-Leibler divergence."""
    frobenius_error_ = Fact[float]("frobenius_error")
    best_frobenius_error_ = Fact[float]("best_frobenius_error")
    """The error of the truncated SVD, which no matrix of this rank can beat."""
    n_iter_ = Fact[int]("iterations")
    residual_ = Fact[float]("residual")
    """How far the fit is from a stationary point, relative to its error."""
    converged_ = Fact[bool]("converged")

    _op = "nmf"
    _least_rows = 1
    _positive_only = True
    _parameters: ClassVar[Mapping[str, str]] = {
        "k": "n_components",
        "loss": "beta_loss",
        "tol": "tol",
        "iterations": "max_iter",
    }

    def __init__(
        self,
        n_components: int | Literal["auto"] | None = "auto",
        *,
        init: str | None = None,
        solver: str = "cd",
        beta_loss: str | float = "frobenius",
        tol: float = 0.0,
        max_iter: int | None = None,
        random_state: RandomState = None,
        alpha_W: float = 0.0,
        alpha_H: float | Literal["same"] = "same",
        l1_ratio: float = 0.0,
        verbose: int = 0,
        shuffle: bool = False,
        threads: int | None = None,
        memory: float | None = None,
        options: Options = None,
    ) -> None:
        self.n_components = n_components
        self.init = init
        self.solver = solver
        self.beta_loss = beta_loss
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
        self.alpha_W = alpha_W
        self.alpha_H = alpha_H
        self.l1_ratio = l1_ratio
        self.verbose = verbose
        self.shuffle = shuffle
        self.threads = threads
        self.memory = memory
        self.options = options

    def _options(self, rows: int | None, cols: int | None) -> dict[str, object]:
        if self.alpha_W != 0 or self.alpha_H not in (0, "same"):
            raise ValueError("this NMF has no penalty, so alpha_W and alpha_H must be 0")
        if self.init == "custom":
            raise ValueError('init cannot be "custom"; the start always comes from the SVD')
        if self.beta_loss not in _LOSSES:
            raise ValueError(f'beta_loss must be "frobenius" or "kullback-leibler"; got {self.beta_loss!r}')
        if self.n_components in ("auto", None):
            k = min(rows, cols) if rows and cols else 0
        else:
            k = _settings.count("n_components", self.n_components)
        if rows and cols and k > min(rows, cols):
            raise ValueError(f"n_components={k} must be at most n_samples={rows} and n_features={cols}")
        iterations = 0 if self.max_iter is None else _settings.count("max_iter", self.max_iter)
        own = {"k": k, "loss": _LOSSES[self.beta_loss], "tol": self.tol, "iterations": iterations}
        return _settings.merge(own, self.options, self._parameters)

    def _fit(self, rows: Rows) -> None:
        try:
            super()._fit(rows)
        except ValueError as error:
            if "is negative, and parts" not in str(error):
                raise
            # Programs look for scikit-learn's words.
            raise ValueError(f"Negative values in data passed to NMF: {error}") from None
