"""Files and data frames, as people save them, read into one kind of table.

Nothing here knows about ranking. `read` finds the table, and a `Sheet` parses a column once the
caller says what it should hold.
"""

from jaxrank.readers.chess import Event, read_games
from jaxrank.readers.dialect import Dialect
from jaxrank.readers.labels import near_duplicates
from jaxrank.readers.sheet import Sheet
from jaxrank.readers.sources import Source, read

__all__ = ["Dialect", "Event", "Sheet", "Source", "near_duplicates", "read", "read_games"]
