"""Turns parameters into the library's options."""

from collections.abc import Mapping
from numbers import Integral
from typing import TypeAlias

import numpy as np

Options: TypeAlias = Mapping[str, object] | None
"""More of the Go library's options, by the names of their fields in snake case."""

RandomState: TypeAlias = "int | np.random.RandomState | np.random.Generator | None"


def count(name: str, value: object, least: int = 1) -> int:
    """Checks a whole number. The library would take 0 to mean its default."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}")
    return int(value)


def seed(random_state: RandomState) -> int:
    """Returns the seed of a random state. None is a fixed seed, so that results can be repeated."""
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(8))
    return 0 if random_state is None else count("random_state", random_state, 0)


def solver(name: str, value: object, known: Mapping[str, str]) -> str:
    """Returns the engine that a solver's name stands for."""
    if not isinstance(value, str) or value not in known:
        raise ValueError(f"{name} must be one of {', '.join(known)}; got {value!r}")
    return known[value]


def merge(own: Mapping[str, object], options: Options, parameters: Mapping[str, str]) -> dict[str, object]:
    """Adds the further options to those that parameters have set."""
    if options is not None and not isinstance(options, Mapping):
        raise ValueError(f"options must be a dict or None; got {options!r}")
    for name in options or ():
        if name in parameters or name in ("threads", "memory"):
            raise ValueError(f"options cannot hold {name!r}; use the parameter {parameters.get(name, name)}")
    merged = {**own, **(options or {})}
    for name, value in merged.items():
        if isinstance(value, float) and not np.isfinite(value):
            raise ValueError(f"{parameters.get(name, name)} must be finite; got {value!r}")
    return merged
