"""How well each method foretells real games that it was not fitted to."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import jaxrank
from experiments.config import find_data
from experiments.methods import find
from experiments.output import dots, estimate, grid, panels, save, show
from experiments.studies.comparison.settings import Config

Predictors = Mapping[str, tuple[Callable[..., Any], dict[str, Any]]]


def run(config: Config, output: Path) -> None:
    predictors = {name: find(name, config.predictor_options) for name in config.predictors}
    paths = filter(None, map(find_data, config.files))
    table = pd.DataFrame([row for path in paths for row in _scored(path, predictors, config)])
    if table.empty:
        return
    save(table, output / "prediction.csv")
    excess = f"Held-out log loss, less {config.predictors[0]}'s"
    show("Held-out log loss", grid(table, "method", "file", "log_loss", 4))
    show(excess, grid(table, "method", "file", "excess", 4))

    files, title = table.groupby("file", sort=False), f"{excess}, with two standard errors"
    size = 3 + 3.5 * len(files), 1.5 + 0.3 * len(predictors)
    with panels(output / "prediction.png", title, (1, len(files)), size, sharey=True) as axes:
        for ax, (name, rows) in zip(axes.flat, files, strict=True):
            dots(ax, rows, "method", "excess")
            ax.set(title=name, xlabel="nats per game")


def _scored(path: Path, predictors: Predictors, config: Config) -> Iterator[dict[str, object]]:
    """Score every method on the same random splits. The errors are those of splitting alone."""
    print(f"Predicting {path.name}", flush=True)
    seeds, first = config.seed + np.arange(config.splits), None
    for name, (method, options) in predictors.items():
        options = {"method": method, "intervals": "none", "holdout": config.holdout, **options}
        try:
            boards = [jaxrank.rank(path, seed=seed, **options) for seed in seeds.tolist()]
        except jaxrank.InputError as refusal:
            if first is None:
                raise
            print(f"Skipping {name}. {refusal}")  # as Elo must, where games come as counts
            continue
        losses = np.array([board.held_out_log_loss for board in boards])
        first = losses if first is None else first
        estimates = estimate("log_loss", losses) | estimate("excess", losses - first)
        yield {"file": path.stem, "method": name, **estimates}
