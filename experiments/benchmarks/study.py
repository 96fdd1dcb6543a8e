"""Time each workload beside its peers, or on a GPU beside the same machine's CPUs."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from experiments.benchmarks.processes import Timing, Unavailable, timed
from experiments.benchmarks.workloads import WORKLOADS, Peer, Workload
from experiments.config import require, require_known
from experiments.output import save, show
from jaxrank import InputError

_GPU_TARGET = 20


@dataclasses.dataclass(frozen=True)
class Config:
    """What to time.

    Attributes:
        scale: the work, as a multiple of the usual.
        gpu: whether to run on a GPU, with the CPUs as the peer.
        peer_python: the interpreter that has arena-rank and arenakit.
    """

    workloads: tuple[str, ...] = tuple(WORKLOADS)
    scale: float = 1.0
    gpu: bool = False
    peer_python: str = ""

    def __post_init__(self) -> None:
        require_known(self.workloads, WORKLOADS, "workload")
        require(self.scale >= 0.01, "scale must be at least 0.01.")


def run(config: Config, output: Path) -> None:
    rows = []
    for name in config.workloads:
        print(f"Timing {name}", flush=True)
        rows += [{"workload": name, **row} for row in _contest(WORKLOADS[name], config)]
        save(pd.DataFrame(rows), output / "timings.csv")
    table = pd.DataFrame(rows)
    show("Seconds, peak megabytes, and how many times faster jaxrank is", table)
    if "agrees" in table and table["agrees"].eq(False).any():
        raise SystemExit("Some answers differ from their peers'.")


def _contest(workload: Workload, config: Config) -> Iterator[dict[str, Any]]:
    def time(peer: Peer, platform: str = "cpu") -> Timing:
        python = str(Path(config.peer_python).absolute()) if peer.apart else ""
        options = {"scale": config.scale, "again": workload.again, **workload.arguments}
        return timed(peer.contender, python=python, platform=platform, **options)

    try:
        ours = time(Peer("jaxrank", workload.ours), "cuda" if config.gpu else "cpu")
    except Unavailable as error:
        advice = "\nCheck that jax.devices() lists a GPU." if config.gpu else ""
        raise InputError(f"jaxrank could not run: {error}{advice}") from None
    yield {"contender": "jaxrank", **ours.costs}

    for peer in [Peer("CPU", workload.ours, _GPU_TARGET)] if config.gpu else workload.peers:
        try:
            theirs = time(peer)
        except (Unavailable, OSError) as error:
            print(f"Skipping {peer.name}: {error}")
            continue
        difference = ours.differs_from(theirs)
        yield {
            "contender": peer.name,
            **theirs.costs,
            "speed-up": theirs.later / ours.later if workload.again else theirs.first / ours.first,
            "target": peer.target,
            "difference": difference,
            "agrees": difference <= workload.tolerance,
        }
