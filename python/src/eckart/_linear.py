"""What PCA and TruncatedSVD share: components, and summaries of rows."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Self, cast

from eckart._data import Array, Data, PathName, Rows, describe
from eckart._errors import warn
from eckart._fitted import save
from eckart._native import Content
from eckart._transformer import Fact, Transformer

_FREE_SUMMARY = 1e7
"""The operations within which a fit also summarizes its rows, so that partial_fit can follow it."""


class Linear(Transformer):
    """A linear model, which can also be fitted a few rows at a time."""

    components_ = Fact[Array]("components")
    singular_values_ = Fact[Array]("values")
    explained_variance_ = Fact[Array]("explained_variance")
    explained_variance_ratio_ = Fact[Array]("explained_variance_ratio")

    _summary: Content | None = None
    _whiten = False
    """What `whiten` was at the fit."""

    def _cure(self) -> str:
        return "give partial_fit more rows" if self._summary else super()._cure()

    def _keep(self, model: Content | None) -> None:
        self._model, self._whiten = model, bool(getattr(self, "whiten", False))

    def _scoring(self) -> Content:
        """Returns the model to encode or decode with. Scikit-learn's would follow a change of `whiten`."""
        model = self._fitted()
        if bool(getattr(self, "whiten", False)) != self._whiten:
            raise ValueError("whiten was changed after the fit, and the model does not follow; fit again")
        return model

    def _summarize(self, options: Mapping[str, object], rows: Rows, before: Content | None) -> Content:
        # The others say how to fit, and not how to summarize.
        ignored = {"k", "energy", "variance", "choose", "solver"}
        return self._call("summarize", {k: v for k, v in options.items() if k not in ignored}, rows, before)

    def _after_fit(self, rows: Rows, options: Mapping[str, object]) -> None:
        self._summary = None
        if rows.shape and max(rows.shape) * rows.shape[1] ** 2 <= _FREE_SUMMARY:
            with suppress(ValueError, MemoryError):  # not every option goes with summaries
                self._summary = self._summarize(options, rows, None)

    def partial_fit(self, X: Data, y: object = None) -> Self:
        """Adds rows, or a saved summary. The model is then the one that `fit` gives for all the rows so far."""
        if self._model and not self._summary:
            raise ValueError(
                "partial_fit cannot go on from this model, which keeps no summary of its rows; "
                "give the first rows to partial_fit too"
            )
        before = self._summary
        rows = self._matched(X, before) if before else describe(X)
        summary = self._summarize(self._options(None, None), rows, before)
        count, cols = summary.facts["rows"], summary.facts["columns"]
        options, model = self._options(count, cols), None
        k = cast(int, options.get("k", 0))
        if count >= max(2, k) or k > cols:
            model = self._call(self._op, options, None, summary)
        warn(list(dict.fromkeys(summary.remarks + (model.remarks if model else []))))
        self._single = rows.single and (self._single or not before)
        self._by_name = self._by_name if before else rows.shape is None
        self._summary = summary
        self._keep(model)
        return self

    def save_summary(self, path: PathName) -> None:
        """Writes the summary of the rows that partial_fit has had, as `eckart summarize` does."""
        if self._summary is None:
            raise ValueError("there is no summary; give the rows to partial_fit")
        save(self._summary, path)
