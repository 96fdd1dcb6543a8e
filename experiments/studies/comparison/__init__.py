"""Which method finds the true order in simulated games, and which predicts real ones."""

from pathlib import Path

from experiments.studies.comparison import prediction, recovery
from experiments.studies.comparison.settings import Config

__all__ = ["Config", "run"]


def run(config: Config, output: Path) -> None:
    recovery.run(config, output)
    prediction.run(config, output)
