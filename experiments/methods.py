"""The methods that a config names, and how far two of their rankings differ."""

import functools
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

import jaxrank
from jaxrank.errors import InputError, suggestion

Options = Mapping[str, Mapping[str, Any]]


def resolve(
    names: Iterable[str], options: Options, inputs: int = 1
) -> dict[str, Callable[..., Any]]:
    """Give each method with its options bound, so that it needs only its first ``inputs``."""
    methods = {}
    for name in names:
        function, keywords = find(name, options)
        try:
            inspect.signature(function).bind(*range(inputs), **keywords)
        except TypeError as error:
            raise InputError(f'The options of "{name}" do not fit it: {error}.') from None
        methods[name] = functools.partial(function, **keywords)
    return methods


def find(name: str, options: Options) -> tuple[Callable[..., Any], dict[str, Any]]:
    """Find one of jaxrank's methods by its hyphenated name, or any as ``module:function``.

    Also give its keywords, ``options[name]``. A ``method`` among them makes ``name`` an alias.
    """
    keywords = dict(options.get(name, {}))
    return _function(keywords.pop("method", name)), keywords


def scores_of(result: Any) -> Any:
    return result.scores if isinstance(result, jaxrank.Solution) else result


def order(scores: np.ndarray) -> np.ndarray:
    """Give 1, 0 or -1 for each pair. Scores within a solver's accuracy are level."""
    first, second = np.triu_indices(scores.shape[-1], 1)
    gaps = scores[..., first] - scores[..., second]
    return np.sign(gaps) * (abs(gaps) > 1e-9 * abs(scores).max(-1, keepdims=True))


def disorder(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Give the percentage of pairs that two rankings order differently; a tie in one is half."""
    return 50 * abs(order(scores) - order(others)).mean(-1)


def _function(name: str) -> Callable[..., Any]:
    if ":" in name:
        try:
            return pkgutil.resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f'The method "{name}" cannot be imported: {error}.') from None
    known = [each.replace("_", "-") for each in dir(jaxrank) if each[0].islower()]
    function = getattr(jaxrank, name.replace("-", "_"), None)
    if not callable(function):
        hint = suggestion(name, known)
        raise InputError(f'"{name}" is not a method. {hint} Name your own as "module:function".')
    return function
