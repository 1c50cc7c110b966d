"""What the estimators share: scikit-learn's protocol, over a model of the library."""

import importlib
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar, Generic, Literal, Self, TypeVar, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eckart import _settings
from eckart._data import Array, Data, Rows, as_file, describe
from eckart._errors import Remark, warn
from eckart._fitted import Saveable, apply
from eckart._native import Content, call, resources
from eckart._sklearn import Base, NotFittedError, configured_output

T = TypeVar("T")


class Fact(Generic[T]):
    """An attribute of the fitted model. It cannot be changed, because the model in the library would not follow."""

    def __init__(self, key: str) -> None:
        self.key = key

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, estimator: None, owner: type) -> Self: ...
    @overload
    def __get__(self, estimator: "Transformer", owner: type) -> T: ...
    def __get__(self, estimator: "Transformer | None", owner: type) -> T | Self:
        if estimator is None:
            return self
        value = estimator._fitted().facts.get(self.key)
        if value is None:
            raise AttributeError(f"this {owner.__name__} has no {self.name}")
        if isinstance(value, list):
            value = np.array(value, object)
        elif isinstance(value, np.ndarray):
            value = value.astype(np.float32) if estimator._single and value.dtype.kind == "f" else value.view()
            value.flags.writeable = False
        return cast(T, value)

    def __set__(self, estimator: "Transformer", value: object) -> None:
        raise AttributeError(f"{self.name} cannot be changed, since transform would not follow")


class Transformer(Saveable, Base):
    """A model with scikit-learn's methods."""

    error_estimates_ = Fact[Array]("error_estimates")
    """A realistic absolute error for each singular value or eigenvalue."""
    n_components_ = Fact[int]("scores")
    n_samples_ = Fact[int]("rows")
    n_features_in_ = Fact[int]("columns")
    feature_names_in_ = Fact[NDArray[np.object_]]("names")
    solver_ = Fact[str]("solver")
    """The engine that gave the result."""

    n_components: int | float | str | None
    threads: int | None
    memory: float | None
    options: _settings.Options

    _op: ClassVar[str]
    _least_rows: ClassVar[int]

    _model: Content | None = None
    _single = False
    _by_name = False
    """Whether a frame's columns are matched by name, as for a model from a file."""

    def _options(self, rows: int | None, cols: int | None) -> dict[str, object]:
        """Returns the options of a fit to so many rows and columns, which are None for files."""
        raise NotImplementedError

    def _applying(self) -> dict[str, object]:
        """Returns the rest of a request that applies the model."""
        options = {"missing": getattr(self, "missing", None)}
        for name, value in ("values", "counts"), ("missing", "drop"):  # which the model does not remember
            if (self.options or {}).get(name) == value:
                options[name] = value
        return {**resources(self.threads, self.memory), "options": options}

    def _fitted(self) -> Content:
        if self._model is None:
            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet; {self._cure()}.")
        return self._model

    def _cure(self) -> str:
        return "call fit first"

    def _keep(self, model: Content | None) -> None:
        self._model = model

    def _scoring(self) -> Content:
        """Returns the model to encode or decode with."""
        return self._fitted()

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    @property
    def remarks_(self) -> list[Remark]:
        """All that the fit had to say. The decisions and warnings among it were also raised as warnings."""
        return list(self._fitted().remarks)

    def _call(self, op: str, options: Mapping[str, object], rows: Rows | None, summary: Content | None) -> Content:
        request = {"op": op, "options": options, "model": summary, "data": rows and rows.request()}
        limits = resources(self.threads, self.memory)
        content = Content(call({**request, **limits}, rows.buffers if rows else (), self._parameters))
        asked = {  # what only reports that the parameters were followed is no warning
            "k-above-rank": self.n_components is None,
            "fewer-axes": self.n_components is None,
            "quantizer-inherited": options.get("quantize"),
            "top-variable": True,
        }
        content.remarks = [r._replace(level="note") if asked.get(r.code) else r for r in content.remarks]
        return content

    def _fit(self, rows: Rows) -> None:
        count, cols = rows.shape or (None, None)
        if count is not None and count < self._least_rows:
            raise ValueError(f"{type(self).__name__} needs at least {self._least_rows} rows; got n_samples={count}")
        options = self._options(count, cols)
        model = self._call(self._op, options, rows, None)
        warn(model.remarks)
        self._keep(model)
        self._single, self._by_name = rows.single, rows.shape is None
        self._after_fit(rows, options)

    def _after_fit(self, rows: Rows, options: Mapping[str, object]) -> None:
        """Keeps what the estimator needs beside the model."""

    def fit(self, X: Data, y: object = None) -> Self:
        """Fits the rows of an array, a sparse matrix, a frame or a file. X is never changed, and y is ignored."""
        self._fit(describe(X))
        return self

    def _matched(self, X: Data, model: Content) -> Rows:
        """Describes new rows, and holds them to the columns of the fit."""
        names, cols = model.facts["names"], model.facts["columns"]
        rows = describe(X, skip_text=self._by_name and names is not None, known=names if self._by_name else None)
        if names and rows.names:
            if rows.names != names and not self._by_name:
                raise ValueError(_mismatch(names, rows.names))
        elif rows.shape and rows.shape[1] != cols:
            name = type(self).__name__
            raise ValueError(f"X has {rows.shape[1]} features, but {name} is expecting {cols} features as input.")
        return rows

    def _transform(self, rows: Rows) -> Array:
        container = getattr(self, "_sklearn_output_config", {}).get("transform") or configured_output()
        if container not in ("default", "pandas", "polars"):
            raise ValueError(f"output config must be in ['default', 'pandas', 'polars'], got {container}")
        request = {**self._applying(), "labels": container == "pandas"}
        facts = apply(self._scoring(), "transform", rows, request, self._parameters)
        if container == "default":
            return cast(Array, facts["result"])
        module, names = importlib.import_module(container), self.get_feature_names_out()
        if container == "polars":
            return cast(Array, module.DataFrame(facts["result"], schema=names.tolist(), orient="row"))
        index = module.Index(_labels(facts), name=facts["label_name"] or None) if "labels" in facts else rows.index
        return cast(Array, module.DataFrame(facts["result"], index=index, columns=names, copy=False))

    def transform(self, X: Data) -> Array:
        """Returns the scores of the rows of X, in the container that `set_output` chose."""
        return self._transform(self._matched(X, self._fitted()))

    def fit_transform(self, X: Data, y: object = None) -> Array:
        """Fits the rows of X and returns their scores."""
        for path in file.paths if (file := as_file(X)) else ():
            if path == "-" or os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
                raise ValueError(f"fit_transform reads its data twice, and {path} comes only once; save it as a file")
        rows = describe(X)
        self._fit(rows)
        return self._transform(rows)

    def inverse_transform(self, X: Data) -> Array:
        """Returns the rows that some scores stand for, in the original units."""
        model, rows = self._scoring(), describe(X, skip_text=self._by_name)
        if rows.names == self.get_feature_names_out().tolist():
            rows.names = None
        request = resources(self.threads, self.memory)
        return cast(Array, apply(model, "inverse", rows, request, {})["result"])

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Returns the names of the scores, such as pca0 and pca1."""
        facts = self._fitted().facts
        if input_features is not None:
            given = np.asarray(input_features, object).tolist()
            if facts["names"] and given != facts["names"]:
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(given) != facts["columns"]:
                raise ValueError(f"input_features should have length equal to number of features ({facts['columns']})")
        return np.array([f"{type(self).__name__.lower()}{i}" for i in range(facts["scores"])], object)

    def set_output(self, *, transform: Literal["default", "pandas", "polars"] | None = None) -> Self:
        """Chooses what `transform` and `fit_transform` return."""
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # which sklearn.clone copies
        return self

    @classmethod
    def _loaded(cls, model: Content) -> Self:
        """Returns the estimator of a saved model, with the parameters that would fit it again."""
        options: dict[str, Any] = dict(model.facts["options"])
        options.pop("tol", None)
        own = {cls._parameters[name]: options.pop(name) for name in list(options) if name in cls._parameters}
        estimator = cls().set_params(**own, options=options or None)
        estimator._by_name = True
        estimator._keep(model)
        return estimator


def _labels(facts: Mapping[str, Any]) -> object:
    """Returns a file's row names, as integers if it has them so."""
    if "int" in facts["label_type"]:
        with suppress(ValueError, OverflowError):  # at a null, or a later label that is text
            numbers = np.array(facts["labels"]).astype(facts["label_type"])
            if numbers.astype(str).tolist() == facts["labels"]:
                return numbers
    return facts["labels"]


def _mismatch(fitted: list[str], given: list[str]) -> str:
    """Words a difference in the columns as scikit-learn does, for programs that look for its message."""
    message = "The feature names should match those that were passed during fit.\n"
    if set(fitted) == set(given):
        return message + "Feature names must be in the same order as they were in fit.\n"
    for title, names in (
        ("unseen at fit time", set(given) - set(fitted)),
        ("seen at fit time, yet now missing", set(fitted) - set(given)),
    ):
        if names:
            shown = sorted(names)[:5] + ["..."] * (len(names) > 5)
            message += f"Feature names {title}:\n" + "".join(f"- {name}\n" for name in shown)
    return message
