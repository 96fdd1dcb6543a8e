"""How well each method recovers the true order, as the data, the noise and the link vary."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
import pandas as pd

import jaxrank
from experiments.methods import disorder, resolve, scores_of
from experiments.output import curves, estimate, grid, panels, save, show
from experiments.studies.comparison.settings import Config
from experiments.studies.comparison.worlds import LINKS, seasons


class Setting(NamedTuple):
    games: int
    spread: float
    link: str


def run(config: Config, output: Path) -> None:
    methods = resolve(config.methods, config.options)
    base = Setting(config.games[0], config.spreads[0], config.links[0])
    rows = []
    for schedule in config.schedules:
        print(f"Simulating {schedule}", flush=True)
        for setting, truth, data in _simulated(config, schedule, base):
            errors = {
                name: _errors(jaxrank.sweep(lambda one, f=method: scores_of(f(one)), data), truth)
                for name, method in methods.items()
            }
            rows += [{"schedule": schedule, **setting._asdict(), **row} for row in _summary(errors)]
    table = pd.DataFrame(rows)
    save(table, output / "recovery.csv")

    at_base, where = _varying(table, base), f"{base.games} games, spread {base.spread}, {base.link}"
    show(f"% of pairs in the wrong order: {where}", grid(at_base, "method", "schedule", "wrong", 2))
    show(f"The same, less {config.methods[0]}", grid(at_base, "method", "schedule", "excess", 2))
    _draw(table, base, "wrong", "% of pairs in the wrong order", output / "recovery.png")
    _draw(
        table, base, "excess", f"% of pairs wrong, less {config.methods[0]}", output / "excess.png"
    )


def _simulated(
    config: Config, schedule: str, base: Setting
) -> Iterator[tuple[Setting, np.ndarray, jaxrank.Comparisons]]:
    """Give each setting's true ratings and games, all in one shape so that methods compile once."""
    truth = np.random.default_rng(config.seed).normal(size=(config.seasons, config.items))
    keys, most = jax.random.split(jax.random.key(config.seed), config.seasons), max(config.games)
    settings = [base._replace(games=games) for games in config.games]
    settings += [base._replace(spread=spread) for spread in config.spreads[1:]]
    settings += [base._replace(link=link) for link in config.links[1:]]
    for setting in settings:
        chances = LINKS[setting.link](setting.spread * (truth[:, :, None] - truth[:, None, :]))
        data = seasons(keys, chances, schedule=schedule, games=most, rounds=config.rounds)
        played = np.tile(np.arange(most) < setting.games, (config.seasons, 1)).astype(float)
        yield setting, truth, dataclasses.replace(data, weight=played)


def _errors(scores: jax.Array, truth: np.ndarray) -> np.ndarray:
    """Give each season's percentage of pairs in the wrong order, or NaN if the method failed."""
    return np.where(np.isfinite(scores).all(1), disorder(np.asarray(scores), truth), np.nan)


def _summary(errors: dict[str, np.ndarray]) -> Iterator[dict[str, object]]:
    # Judging a method only where it answered would excuse it the hardest seasons.
    common = np.isfinite(list(errors.values())).all(0)
    first = next(iter(errors.values()))[common]
    for name, wrong in errors.items():
        yield {
            "method": name,
            **estimate("wrong", wrong[common]),
            **estimate("excess", wrong[common] - first),
            "seasons": int(common.sum()),
            "failed": int(np.isnan(wrong).sum()),
        }


def _varying(table: pd.DataFrame, base: Setting, factor: str = "") -> pd.DataFrame:
    """Keep the rows that are at the base in all but one factor."""
    held = [key for key in base._fields if key != factor]
    return table.loc[(table[held] == [getattr(base, key) for key in held]).all(axis=1)]


def _draw(table: pd.DataFrame, base: Setting, name: str, title: str, path: Path) -> None:
    names = table["schedule"].unique()
    shape, size = (3, len(names)), (3 + 2.8 * len(names), 9)
    with panels(path, f"{title}, with two standard errors", shape, size) as axes:
        for row, factor in zip(axes, base._fields, strict=True):
            rows = _varying(table, base, factor)
            rows = rows.sort_values(factor, kind="stable").astype({factor: str})
            for ax, schedule in zip(row, names, strict=True):
                curves(ax, rows.loc[rows["schedule"] == schedule], factor, name, "method")
                ax.set(title=schedule if factor == "games" else None, xlabel=factor)
            row[0].set_ylabel("% of pairs")
