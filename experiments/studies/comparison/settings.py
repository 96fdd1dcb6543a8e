"""The settings of the comparison."""

from dataclasses import dataclass, field

from experiments.config import require, require_known
from experiments.methods import Options
from experiments.studies.comparison.worlds import LINKS, SCHEDULES


@dataclass(frozen=True)
class Config:
    """The first of ``games``, ``spreads`` and ``links`` is the base. One varies at a time.

    Attributes:
        methods: functions of ``Comparisons``. Each is compared with the first, season by season.
        seasons: how many are simulated for each schedule and setting.
        rounds: the length of a Swiss event.
        games: the games in a season.
        spreads: the standard deviation of the true ratings, in log odds. Lower is noisier.
        files: real results, of which ``rank`` holds out a share for each of ``predictors``.
        predictor_options: each predictor's keywords for ``rank``.
        splits: how many times the held-out games are drawn.
    """

    methods: tuple[str, ...]
    options: Options = field(default_factory=dict)
    schedules: tuple[str, ...] = tuple(SCHEDULES)
    seasons: int = 200
    items: int = 32
    rounds: int = 6
    games: tuple[int, ...] = (496,)
    spreads: tuple[float, ...] = (1.0,)
    links: tuple[str, ...] = ("logistic",)
    files: tuple[str, ...] = ()
    predictors: tuple[str, ...] = ("bradley-terry",)
    predictor_options: Options = field(default_factory=dict)
    holdout: float = 0.2
    splits: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        for key in ("methods", "schedules", "games", "spreads", "links", "predictors"):
            require(bool(getattr(self, key)), f"{key} is empty. List at least one.")
        require_known(self.schedules, SCHEDULES, "schedule")
        require_known(self.links, LINKS, "link")
        require(min(self.seasons, self.items, self.splits) > 1, "Give 2 seasons, items and splits.")
        require(min(self.rounds, *self.games, *self.spreads) > 0, "Sizes must be above 0.")
