"""The base of an estimator: scikit-learn's if that is installed, and otherwise the little that is needed of it."""

import inspect
import sys
from typing import TYPE_CHECKING, Any, Self


class Parameters:
    """An object whose parameters are the arguments of its constructor."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Returns the parameters."""
        return {name: getattr(self, name) for name in sorted(inspect.signature(type(self)).parameters)}

    def set_params(self, **params: object) -> Self:
        """Changes some parameters, for the next fit."""
        if unknown := params.keys() - self.get_params().keys():
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        parameters = inspect.signature(type(self)).parameters
        changed = (f"{k}={v!r}" for k, v in self.get_params().items() if repr(v) != repr(parameters[k].default))
        return f"{type(self).__name__}({', '.join(changed)})"


class NotFittedError(ValueError, AttributeError):
    """The estimator has not been fitted."""


class Base(Parameters):
    """A transformer."""


if not TYPE_CHECKING:
    try:
        from sklearn.base import BaseEstimator, TransformerMixin
        from sklearn.exceptions import NotFittedError  # noqa: F401, F811
    except ImportError:
        pass
    else:

        class Base(TransformerMixin, BaseEstimator):  # noqa: F811
            """A transformer that wraps its own output, and that takes sparse data."""

            def __init_subclass__(cls, **kwargs: object) -> None:
                super().__init_subclass__(**{"auto_wrap_output_keys": None, **kwargs})

            def __sklearn_tags__(self) -> object:
                tags = super().__sklearn_tags__()
                tags.input_tags.sparse = True
                tags.input_tags.positive_only = getattr(self, "_positive_only", False)
                tags.input_tags.allow_nan = getattr(self, "missing", None) not in (None, "error")
                tags.transformer_tags.preserves_dtype = (
                    [] if getattr(self, "quantize", None) else ["float64", "float32"]
                )
                return tags


def configured_output() -> str:
    """Returns the container that sklearn.set_config asks of every transformer."""
    sklearn = sys.modules.get("sklearn")
    return str(sklearn.get_config().get("transform_output", "default")) if sklearn else "default"
