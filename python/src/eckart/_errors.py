"""Exceptions and warnings, and the library's messages in Python's terms."""

import re
import shlex
import sys
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any, NamedTuple

import numpy as np


class AmbiguityError(ValueError):
    """The data can be read in several ways, which give different answers. The message names the options for each."""


class AccuracyError(np.linalg.LinAlgError):
    """No solver reached the tolerance."""


class ModelError(ValueError):
    """A model file is damaged, of another kind, or from a newer release."""


class ForkError(RuntimeError):
    """The process was forked from one that had already used Eckart."""


class EckartWarning(UserWarning):
    """A result may not be what was meant, or something was decided that changed it."""

    code = ""
    """The remark's stable code, with which the message also ends."""


class Remark(NamedTuple):
    """Something to know about a result. Its level is "note", "decision" or "warning"."""

    code: str
    level: str
    text: str


_WORDS = (
    "yes|no|all|rows|mean|fit|drop|last|sum|qr|dense|krylov|power|covariance|correlation|parallel|magnitude|poly|"
    "cells|total|logged|(?<=Values )counts|csv|mtx|f32|libsvm0|images|text|typed"
)
"""The words after an option's name that are its value, and not the rest of the sentence."""
_OPTION = re.compile(
    r'"(?:[^"\\]|\\.)*"|(?<![\w/.-])Options\.([A-Z]\w*)(?![./]?\w)'
    rf"(?: (?:(-?\d+(?:\.\d+|(?:\.\d+)?e[-+]\d+))|(-?\d+|{_WORDS}))(?![\w-]))?"
)
"""A quotation, or an option's name with any fraction or other value that follows it."""
_EXCEPTIONS: dict[str, type[Exception]] = {
    "accuracy": AccuracyError,
    "ambiguity": AmbiguityError,
    "cancelled": RuntimeError,
    "internal": RuntimeError,
    "memory": MemoryError,
    "model": ModelError,
    "system": OSError,
}


def _literal(text: str) -> str:
    return text if re.fullmatch(r"-?(0|[1-9]\d*)", text) else repr(text)


@dataclass(frozen=True)
class Wording:
    """Puts what the caller would type in the place of each Options.Name of a message."""

    parameters: Mapping[str, str]
    """The parameters that stand for options. Any other option goes in `options`, or is for reading."""
    reading: Collection[str]

    def option(self, field: str, value: str | None = None) -> str:
        """Names an option, with a value if one is given in Python's syntax."""
        name = re.sub(r"(?<=[^A-Z])(?=[A-Z])", "_", field).lower()
        if name in self.parameters or name in ("threads", "memory"):
            return self.parameters.get(name, name) + (f"={value}" if value else "")
        if name in self.reading:
            return f"File({name}={value or '...'})"
        return f"options={{{name!r}: {value or '...'}}}"

    def text(self, message: str) -> str:
        """Translates a message, except for what it quotes."""
        return _OPTION.sub(lambda m: self.option(m[1], m[2] or m[3] and _literal(m[3])) if m[1] else m[0], message)

    def cure(self, use: str) -> str:
        """Translates the options of a reading, whose values are quoted as for a shell."""
        try:
            words = shlex.split(use)
        except ValueError:
            words = []
        given: dict[str, list[str]] = {}
        values = None
        for word in words:
            if word.startswith("Options."):
                values = given.setdefault(word.removeprefix("Options."), [])
            elif values is None:
                return self.text(use)
            else:
                values.append(_literal(word))
        shown = [self.option(f, f"[{', '.join(v)}]" if len(v) > 1 else v[0] if v else "True") for f, v in given.items()]
        return " and ".join(shown).replace(") and File(", ", ") or self.text(use)

    def exception(self, failure: Mapping[str, Any]) -> Exception:
        """Returns the exception for an error of the library."""
        kind, text = failure["kind"], failure["text"]
        if readings := failure.get("readings"):
            saw = text.partition(f"; if {readings[0]['if']}, use ")[0]
            text = self.text(saw) + "".join(f"; if {r['if']}, use {self.cure(r['use'])}" for r in readings)
        else:
            text = re.sub(r"^row \d+(, column [^:]+)?(?=: the )", r"\g<0> (counting from 1)", self.text(text))
        if kind == "missing":
            text += " (NaN); fill it in or remove the row" + (", or set missing" * ("missing" in self.parameters))
        if kind == "memory":
            text += "; raise memory to that if the machine has it"
        if errno := failure.get("errno"):
            return OSError(errno, text)
        return _EXCEPTIONS.get(kind, ValueError)(text)


def warn(remarks: Sequence[Remark]) -> None:
    """Warns of all but the notes, at the first line outside this package."""
    frame: FrameType | None = sys._getframe()
    depth = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, depth = frame.f_back, depth + 1
    for remark in remarks:
        if remark.level != "note":
            warning = EckartWarning(f"{remark.text} [{remark.code}]")
            warning.code = remark.code
            warnings.warn(warning, stacklevel=depth)
