"""Differentiable ranking in JAX.

Names load on first use, so that the functions of arrays never wait for pandas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from jaxrank.errors import InputError

if TYPE_CHECKING:
    from jaxrank.arrays import *
    from jaxrank.tables.decisions.verb import decide
    from jaxrank.tables.grids import run_sweep
    from jaxrank.tables.leaderboards.verb import rank
    from jaxrank.tables.surveys.verb import weigh

_TABLES = {
    "decide": "decisions.verb",
    "rank": "leaderboards.verb",
    "run_sweep": "grids",
    "weigh": "surveys.verb",
}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return [*import_module("jaxrank.arrays").__all__, *_TABLES, "InputError"]
    if name in _TABLES:
        return getattr(import_module(f"jaxrank.tables.{_TABLES[name]}"), name)
    if not name.startswith("_") and name in import_module("jaxrank.arrays").__all__:
        return getattr(import_module("jaxrank.arrays"), name)
    raise AttributeError(f"module 'jaxrank' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__getattr__("__all__"))
