"""Time every method through each interface, at three sizes, on inputs of awkward shapes."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from experiments.benchmarks import interfaces, plain
from experiments.benchmarks.cases import KINDS, SIZES, VERBS
from experiments.benchmarks.processes import Unavailable, timed
from experiments.config import require_known
from experiments.output import save, show

_INTERFACES = ("arrays", "frame", "command")


@dataclasses.dataclass(frozen=True)
class Config:
    """The ordinary shape is timed at every size, and the others at the usual size."""

    methods: tuple[str, ...] = tuple(VERBS)
    interfaces: tuple[str, ...] = _INTERFACES
    sizes: tuple[str, ...] = SIZES

    def __post_init__(self) -> None:
        require_known(self.methods, VERBS, "method")
        require_known(self.interfaces, _INTERFACES, "way to call jaxrank")
        require_known(self.sizes, SIZES, "size")


def run(config: Config, output: Path) -> None:
    rows = []
    for method in config.methods:
        print(f"Timing {method}", flush=True)
        rows += [_row(method, *path) for path in _paths(method, config)]
        save(pd.DataFrame(rows), output / "paths.csv")
    show("The slowest later calls, in seconds", pd.DataFrame(rows).nlargest(10, "later"))


def _paths(method: str, config: Config) -> Iterator[tuple[str, str, str]]:
    ordinary, *awkward = KINDS[VERBS[method]].shapes
    for interface in config.interfaces:
        yield from ((interface, size, ordinary) for size in config.sizes)
        if interface != "command" and "usual" in config.sizes:
            yield from ((interface, "usual", shape) for shape in awkward)


def _row(method: str, interface: str, size: str, shape: str) -> dict[str, Any]:
    case = {"method": method, "size": size, "shape": shape}
    ours = timed(getattr(interfaces, interface), **case)
    row = case | {"interface": interface} | ours.costs
    rivalled = interface == "arrays" or (interface, VERBS[method]) == ("frame", "rank")
    if not rivalled or method not in plain.RIVALS:
        return row
    row["peer"] = plain.RIVALS[method][0]
    try:
        theirs = timed(getattr(plain, interface), **case)
    except Unavailable as error:
        return row | {"problem": str(error)}
    return row | {"speed-up": theirs.later / ours.later, "difference": ours.differs_from(theirs)}
