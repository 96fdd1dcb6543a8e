"""What the PGN and TRF readers gather from a file."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from jaxrank.errors import InputError

WHITE_POINTS = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5}


class Game(NamedTuple):
    """A game that was played and finished, and the line that records it. Unknown text is empty."""

    line: int
    white: str
    black: str
    result: str
    round: str
    date: str
    event: str


@dataclass
class Scorebook:
    """The games in the order played, each player's rating if any, and what was not a game."""

    games: list[Game] = field(default_factory=list)
    players: dict[str, float | None] = field(default_factory=dict)
    unplayed: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def at_line(name: str, line: int, problem: str) -> InputError:
    """An error that says where."""
    return InputError(f"{name}, line {line}: {problem}")
