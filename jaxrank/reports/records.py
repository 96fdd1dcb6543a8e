"""A table as the rows of a JSON object."""

from typing import Any

import numpy as np
import pandas as pd


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """List the rows as dictionaries of plain values, with None for all that JSON cannot hold."""
    missing = table.isna() | table.isin([np.inf, -np.inf])
    columns = [
        np.where(missing[name], np.array(None), table[name].to_numpy(object)).tolist()
        for name in table
    ]
    return [dict(zip(table.columns, row, strict=True)) for row in zip(*columns, strict=True)]
