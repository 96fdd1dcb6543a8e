"""Each method through arrays, a data frame and the command line."""

import functools
import tempfile
from pathlib import Path
from typing import Any

from experiments.benchmarks import commands
from experiments.benchmarks.cases import KINDS, VERBS
from experiments.benchmarks.worker import Job

ASPIRATION = 2000.0  # above every cell


def arrays(method: str, size: str, shape: str) -> Job:
    import jax

    import jaxrank

    case = KINDS[VERBS[method]].make(size, shape)
    function = getattr(jaxrank, method.replace("-", "_"))
    if VERBS[method] == "rank":
        return lambda: function(jaxrank.Comparisons(*case)).scores
    if method == "drape":
        return lambda: jaxrank.pwr(jaxrank.tournament_table(*case)).scores
    if method == "bwm":
        each = jax.jit(jax.vmap(function))
        return lambda: each(*case).weights
    if method == "bayesian-bwm":
        return lambda: function(jax.random.key(0), *case).mean
    return lambda: function(*case, *[ASPIRATION] * (method == "topsis-al")).scores


def frame(method: str, size: str, shape: str) -> Job:
    import jaxrank

    verb, options = VERBS[method], _options(method)
    options |= {"minimize": []} if verb == "decide" else {}
    call = functools.partial(getattr(jaxrank, verb), KINDS[verb].make(size, shape).frame())
    if verb == "weigh":
        return lambda: call(**options).table["weight"]
    return lambda: call(**options).table.sort_values("item")["score"]


def command(method: str, size: str, shape: str) -> Job:
    verb, path = VERBS[method], Path(tempfile.mkdtemp(), "input.csv")
    KINDS[verb].make(size, shape).frame().to_csv(path, index=False)
    flags = [f"--{name}={value}" for name, value in _options(method).items()]
    return commands.python(
        "-m", "jaxrank", verb, path, *flags, *["--maximize-all"] * (verb == "decide")
    )


def _options(method: str) -> dict[str, Any]:
    return {"method": method} | ({"aspiration": ASPIRATION} if method == "topsis-al" else {})
