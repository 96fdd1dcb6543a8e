"""The exception that the table layer raises, and the wording its messages share."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot give a right answer. The message says where, what, and what to do."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short.

    Example:
        >>> listing("abcd", most=2)
        '"a", "b" and 2 more'
    """
    names = list(names)
    shown = ", ".join(f'"{name}"' for name in names[:most])
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def suggestion(name: str, known: Iterable[str]) -> str:
    """Offer the known name nearest to a mistyped one, or else list them."""
    known = list(known)
    by_lower_case = {other.casefold(): other for other in known}
    if close := difflib.get_close_matches(name.casefold(), by_lower_case, n=1):
        return f'Did you mean "{by_lower_case[close[0]]}"?'
    return f"Choose from {listing(known)}."
