"""The further columns that options ask for."""

from dataclasses import replace

import numpy as np

from jaxrank.errors import InputError, listing
from jaxrank.readers import Dialect, Source, read
from jaxrank.tables.leaderboards.games import Games
from jaxrank.tables.wording import counted

_HALF_LIVES = 20  # past which a game weighs under a millionth


def at_home(games: Games) -> np.ndarray:
    """Mark with 1 the entries in which first had the advantage: all but those on neutral ground."""
    return games.column(
        lambda sheet: (
            ~sheet.flags("neutral") if sheet.find("neutral") else np.ones(len(sheet), bool)
        ).astype(np.int8)
    )


def aged(games: Games, half_life: float, column: str | None) -> tuple[Games, np.ndarray]:
    """Give each entry's decay since the latest, and the games less those too old to matter."""
    if not (column := column or games.find("date", "timestamp", "tstamp", "time")):
        raise InputError(f"{games.name}: --half-life needs dates.\nName their column with --date.")
    dates = games.column(lambda sheet: sheet.dates(column))
    latest = dates[games.weights > 0].max(initial=dates.min())
    age = ((latest - dates) / np.timedelta64(1, "D") / half_life).clip(0)
    if (old := (age > _HALF_LIVES) & (games.weights > 0)).any():
        amount = counted(games.weights[old].sum(), "game")
        notes = (*games.notes, f"Left out {amount} more than {_HALF_LIVES} half-lives old.")
        games = replace(games, weight=np.where(old, 0, games.weights), notes=notes)
    return games, 0.5**age


def sizes(source: Source, dialect: Dialect, labels: list[str]) -> np.ndarray:
    """Read a table of labels and sizes, and give the size of each item."""
    sheet = read(source, replace(dialect, sheet=None))
    if len(sheet.columns) != 2:
        raise sheet.error("--size needs two columns.\nGive each item's label, then its size.")
    names, values = sheet.text(sheet.columns[0]), sheet.numbers(sheet.columns[1])
    size: dict[str, float] = {}
    for row, (name, value) in enumerate(zip(names, values, strict=True)):
        if name in size or value <= 0:
            raise sheet.error("each item needs one size, above 0.", row=row)
        size[name] = value
    if missing := [label for label in labels if label not in size]:
        raise sheet.error(f"there is no size for {listing(missing)}.\nAdd a row for each.")
    return np.array([size[label] for label in labels])
