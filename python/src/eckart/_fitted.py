"""What can be done with a model of any kind."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from eckart._data import PathName, Rows
from eckart._errors import warn
from eckart._native import Content, call, encode_path, wording_for


def apply(
    model: Content, op: str, rows: Rows, request: Mapping[str, object], parameters: Mapping[str, str]
) -> dict[str, Any]:
    """Applies a model to rows. The "result" of rows in memory is written straight into its array."""
    request, facts = {**request, "op": op, "model": model, "data": rows.request()}, {}
    if rows.shape:
        width = {"transform": model.facts.get("scores", 0), "inverse": len(model.facts.get("kept", ()))}.get(op, 1)
        facts["result"] = np.empty((rows.shape[0], width), np.float32 if rows.single else np.float64)
        request["out"] = rows.lend(facts["result"])
    reply = call(request, rows.buffers, parameters)
    warn(reply.remarks)
    facts |= reply.facts
    if op == "transform" and (codes := model.facts["codes"]):
        if np.isnan(facts["result"]).any():
            raise ValueError("a row that is incomplete or filtered out has no codes; remove it, or fill its gaps")
        facts["result"] = facts["result"].astype(np.int8 if codes == "int8" else np.uint8)
    return facts


class Saveable:
    """The holder of a model."""

    _parameters: ClassVar[Mapping[str, str]] = {}
    """The parameter that stands for each option."""

    def _fitted(self) -> Content:
        raise NotImplementedError

    def save(self, path: PathName) -> None:
        """Writes the model to an .npz file, which `load` and the `eckart` command open."""
        save(self._fitted(), path)

    def info(self) -> dict[str, Any]:
        """Describes the model as `eckart info --json` does."""
        info, wording = dict(call({"op": "info", "model": self._fitted()}).facts["info"]), wording_for(self._parameters)
        info["remarks"] = [{**remark, "text": wording.text(remark["text"])} for remark in info["remarks"]]
        info["warnings"] = [wording.text(text) for text in info["warnings"]]
        return info


def save(model: Content, path: PathName) -> None:
    """Writes a file that appears whole or not at all."""
    if not (name := encode_path(path)):
        raise ValueError("the path is empty")
    call({"op": "save", "model": model, "path": name})
