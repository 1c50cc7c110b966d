"""Opens saved models."""

from typing import cast

from eckart._data import Array, Data, PathName, describe
from eckart._errors import Remark
from eckart._estimators import PCA, TruncatedSVD
from eckart._fitted import Saveable, apply
from eckart._kernel_pca import KernelPCA
from eckart._native import Content, call, encode_path, resources
from eckart._nmf import NMF


class Model(Saveable):
    """A saved model of a kind that has no estimator, such as an autoencoder. `load` makes one.

    The columns of a frame or a file are matched by name, and those of an array by position.
    """

    def __init__(self, model: Content) -> None:
        self._model = model
        self.kind: str = model.facts["kind"]
        self.remarks_: list[Remark] = model.remarks

    def __repr__(self) -> str:
        return f"<eckart.Model of kind {self.kind!r}>"

    def _fitted(self) -> Content:
        return self._model

    def _apply(self, op: str, data: Data, limits: dict[str, int]) -> Array:
        rows = describe(data, skip_text=True, known=self._model.facts.get("names") if op == "transform" else None)
        return cast(Array, apply(self._model, op, rows, limits, {})["result"])

    def transform(self, X: Data, *, threads: int | None = None, memory: float | None = None) -> Array:
        """Returns the scores of the rows of X."""
        return self._apply("transform", X, resources(threads, memory))

    def inverse_transform(self, X: Data, *, threads: int | None = None, memory: float | None = None) -> Array:
        """Returns the rows that some scores stand for."""
        return self._apply("inverse", X, resources(threads, memory))


def load(path: PathName) -> PCA | TruncatedSVD | KernelPCA | NMF | Model:
    """Opens a model file of any kind, which the command or `save` wrote. It runs no code from the file."""
    estimators: dict[str, type[PCA | TruncatedSVD | KernelPCA | NMF]] = {
        "pca": PCA,
        "svd": TruncatedSVD,
        "kpca": KernelPCA,
        "nmf": NMF,
    }
    model = Content(call({"op": "load", "path": encode_path(path)}, (), PCA._parameters))
    estimator = estimators.get(model.facts["kind"])
    return estimator._loaded(model) if estimator else Model(model)
