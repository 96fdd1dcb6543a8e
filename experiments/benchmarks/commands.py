"""Whole runs of the command line. The first fills a fresh compilation cache."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from experiments.benchmarks.inputs import votes
from experiments.benchmarks.worker import Job

EXAMPLES = Path(__file__).parents[2] / "jaxrank/examples"


def python(*arguments: object) -> Job:
    environment = os.environ | {"XDG_CACHE_HOME": tempfile.mkdtemp(), "JAX_ENABLE_X64": "0"}
    command = [sys.executable, *map(str, arguments)]
    return lambda: subprocess.check_call(command, env=environment, stdout=subprocess.DEVNULL)


def _votes_file(rows: int) -> Path:
    from pyarrow import concat_tables, csv, table

    # Repeating a block keeps this process small, since a child's peak starts from its parent's.
    path, block = Path(tempfile.mkdtemp(), "votes.csv"), table(votes(min(rows, 100_000)))
    whole = concat_tables([block] * (rows // len(block)))
    csv.write_csv(whole, path, csv.WriteOptions(quoting_style="none"))
    return path


def imports(scale: float) -> Job:
    return python("-c", "import jax, pandas")


def rank(scale: float) -> Job:
    return python("-m", "jaxrank", "rank", _votes_file(10_000))


def decide(scale: float) -> Job:
    criteria = EXAMPLES / "laptops.criteria.csv"
    return python("-m", "jaxrank", "decide", EXAMPLES / "laptops.csv", "--criteria", criteria)


def weigh(scale: float) -> Job:
    return python("-m", "jaxrank", "weigh", EXAMPLES / "survey.csv", "--method", "bwm")


def rank_large_file(scale: float) -> Job:
    return python("-m", "jaxrank", "rank", _votes_file(int(scale * 10_000_000)))


def read_large_file(scale: float) -> Job:
    """Run on a small file, which is the start-up, and then read the large one."""
    start_up, path = rank(scale), _votes_file(int(scale * 10_000_000))

    def job() -> int:
        from pyarrow import csv

        csv.read_csv(path)
        return start_up()

    return job
