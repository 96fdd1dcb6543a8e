"""FIDE's Tournament Report File (TRF16): a line of fixed columns for each player."""

import re
from collections import Counter
from typing import NamedTuple, TextIO

from jaxrank.errors import listing
from jaxrank.readers.cells import as_text, quoted
from jaxrank.readers.scorebook import WHITE_POINTS, Game, Scorebook, at_line

_SIGNATURE = re.compile(r"(?:^|\r)001 [ \d]{3}\d [^\r\n]{38} [ \d]{4} ", re.MULTILINE)
_PLAYER = re.compile(
    r"001 (?P<number> *\d+ *)(?<=^.{8}) .{5}(?P<name>.{33}) (?P<rating>[ \d]{4}) .{27}"
    r"(?P<points>.{4}) .{4}"
)
_ROUND = re.compile(r"  ( *\d* *)(?<=^.{6}) ([wb -]) ([-+=10wdlhfuz ])", re.ASCII)
_ROUNDS_START, _ROUND_WIDTH = 89, 10

# W, D and L are games that both players came to, but that are not rated.
_PLAYED = {"1": 1.0, "=": 0.5, "0": 0.0, "w": 1.0, "d": 0.5, "l": 0.0}
_POINTS = _PLAYED | {"+": 1.0, "-": 0.0, "f": 1.0, "u": 1.0, "h": 0.5, "z": 0.0, " ": 0.0}
_RESULTS = {points: result for result, points in WHITE_POINTS.items()}


class _Pairing(NamedTuple):
    """One player's account of one round. Opponent 0 is nobody."""

    opponent: int = 0
    colour: str = " "
    result: str = " "


class _Entrant(NamedTuple):
    line: int
    name: str
    rating: float | None
    points: float | None
    rounds: list[_Pairing]

    def pairing(self, index: int) -> _Pairing:
        return self.rounds[index] if index < len(self.rounds) else _Pairing()


def is_trf(start: str) -> bool:
    """Whether the text has a player's line."""
    return bool(_SIGNATURE.search(start))


def read_trf(name: str, text: TextIO) -> Scorebook:
    """Read the players' lines, and take each game from the two that record it."""
    entrants: dict[int, _Entrant] = {}
    event, dates = "", []
    for line, record in enumerate(map(str.rstrip, text), 1):
        if record.startswith("012"):
            event = as_text(record[4:])
        elif record.startswith("132"):
            dates = [_date(cell.strip()) for cell in _by_round(record)]
        elif record.lstrip().startswith("001"):
            number, entrant = _entrant(name, line, record)
            if number in entrants:
                problem = f"line {entrants[number].line} also has starting rank {number}."
                raise at_line(name, line, f"{problem}\nGive each player one line.")
            entrants[number] = entrant

    book = Scorebook()
    entrants = _told_apart(entrants, book)
    book.players = {entrant.name: entrant.rating for entrant in entrants.values()}
    turns = [(index, n) for n, entrant in entrants.items() for index in range(len(entrant.rounds))]
    for index, number in sorted(turns):
        entrant = entrants[number]
        opponent, colour, result = entrant.rounds[index]
        if not opponent:
            book.left_out.update(["bye"] if result not in " -" else [])
            continue
        other = _opponent(name, entrants, number, index)
        if result in _PLAYED and colour == "w":
            date = dates[index] if index < len(dates) else ""
            played = entrant.name, other.name, _RESULTS[_PLAYED[result]]
            book.games.append(Game(entrant.line, *played, str(index + 1), date, event))
        elif result not in _PLAYED and number < opponent:
            book.left_out["unfinished game" if result == " " else "forfeit"] += 1
    _add_unplayed(entrants, book)
    return book


def _entrant(name: str, line: int, record: str) -> tuple[int, _Entrant]:
    fields = _PLAYER.match(record.ljust(_ROUNDS_START))
    if not fields or not int(fields["number"]) or " " in fields["rating"].strip():
        raise at_line(
            name,
            line,
            "the player's fields are out of place.\nExpected the starting rank in columns 5 to 8, "
            "the name in 15 to 47, the rating in 49 to 52 and the points in 81 to 84.",
        )
    rounds = []
    for index, cell in enumerate(_by_round(record)):
        if not (parts := _ROUND.fullmatch(cell.lower().ljust(_ROUND_WIDTH))):
            start = _ROUNDS_START + _ROUND_WIDTH * index + 3
            raise at_line(
                name,
                line,
                f"round {index + 1} reads {quoted(cell.strip())}.\nExpected an opponent, a colour "
                f'and a result, such as "  12 w 1", in columns {start} to {start + 7}.',
            )
        rounds.append(_Pairing(int(parts[1].strip() or 0), parts[2], parts[3]))
    number, points = int(fields["number"]), re.fullmatch(r" *\d+(\.\d*)? *", fields["points"])
    player = as_text(fields["name"]) or f"#{number}"
    rating = float(fields["rating"].strip() or 0) or None
    return number, _Entrant(line, player, rating, float(points[0]) if points else None, rounds)


def _by_round(record: str) -> list[str]:
    starts = range(_ROUNDS_START, len(record), _ROUND_WIDTH)
    return [record[start : start + _ROUND_WIDTH] for start in starts]


def _date(text: str) -> str:
    """Spell out the year of YY/MM/DD, which would otherwise pass for a day."""
    if not re.fullmatch(r"\d\d/\d\d/\d\d", text):
        return text
    return ("20" if text < "69" else "19") + text.replace("/", "-")


def _told_apart(entrants: dict[int, _Entrant], book: Scorebook) -> dict[int, _Entrant]:
    counts = Counter(entrant.name for entrant in entrants.values())
    renamed = {
        number: entrant._replace(name=f"{entrant.name} (#{number})")
        for number, entrant in entrants.items()
        if counts[entrant.name] > 1
    }
    if renamed:
        names = listing(entrant.name for entrant in renamed.values())
        book.notes.append(f"Players who share a name are told apart by starting rank: {names}.")
    return entrants | renamed


def _opponent(name: str, entrants: dict[int, _Entrant], number: int, index: int) -> _Entrant:
    """Find a player's opponent in a round, and check that the two tell the same story."""
    entrant = entrants[number]
    mine = entrant.rounds[index]
    other = entrants.get(mine.opponent)
    if other is None or other is entrant:
        problem = f"in round {index + 1}, no other player has starting rank {mine.opponent}."
        raise at_line(name, entrant.line, f"{problem}\nCorrect it, or add that player's line.")
    theirs = other.pairing(index)
    if mine.result in _PLAYED and theirs.result in _PLAYED:
        points = _PLAYED[mine.result] + _PLAYED[theirs.result]
        agree = points == 1 and {mine.colour, theirs.colour} == {"w", "b"}
    else:
        agree = mine.result + theirs.result in ("+-", "-+", "--", "  ")
    if not agree or theirs.opponent != number:
        said = [quoted(" ".join(map(str, pairing)).strip()) for pairing in (mine, theirs)]
        raise at_line(
            name,
            entrant.line,
            f"round {index + 1} reads {said[0]} for {quoted(entrant.name)}, but {said[1]} for "
            f"{quoted(other.name)} on line {other.line}.\nCorrect one: they must name each other, "
            "with opposite colours and results.",
        )
    return other


def _add_unplayed(entrants: dict[int, _Entrant], book: Scorebook) -> None:
    """Add up the byes and forfeits, and check each total against the one that the file states."""
    misstated = []
    for entrant in entrants.values():
        total = sum(_POINTS[pairing.result] for pairing in entrant.rounds)
        played = sum(_PLAYED.get(each.result, 0) for each in entrant.rounds if each.opponent)
        excess = 0 if entrant.points is None else total - entrant.points
        # Each event sets the worth of a pairing-allocated bye, which only the total shows.
        if excess in (0.5, 1) and any(pairing.result == "u" for pairing in entrant.rounds):
            total -= excess
        elif excess:
            misstated.append(entrant.name)
        book.unplayed[entrant.name] = total - played
    if misstated:
        book.notes.append(
            f"The file's points for {listing(misstated, 5)} are not the sum of their results, "
            "at 1 for a win and ½ for a draw. The results are used."
        )
