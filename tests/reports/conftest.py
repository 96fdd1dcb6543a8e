from functools import partial

import numpy as np
import pandas as pd
import pytest

from jaxrank.reports import plots
from jaxrank.reports.document import Document


@pytest.fixture(scope="session")
def awkward():
    """Labels that some medium would take for markup."""
    return ["=1+1", "<b>x</b>", "[red]", "$a$", r"$\frac$", "_a & {{ b }}"]


@pytest.fixture(scope="session")
def document(awkward):
    scores = np.array([10.5, 9.25, 0.0, -2.0, -11.0, np.nan])
    table = pd.DataFrame(
        {
            "item": awkward,
            "rank": np.arange(1, 7),
            "score": scores,
            "provisional": [False, True, False, False, False, False],
            "shares": [[0.5, 0.5]] * 5 + [None],
        }
    )
    return Document(
        title="method: <i>votes</i>.csv",
        answer="=1+1 leads <b>x</b>.",
        table=table,
        sections={"Parameters: a/b": pd.DataFrame({"=name": ["@home"], "estimate": [0.25]})},
        notes=("[red] is provisional.", "</script><script>document.title = 1</script>"),
        plots={"leaderboard": partial(plots.leaderboard, awkward, scores)},
        recipe={"Command": "jaxrank rank '<i>votes</i>.csv'"},
    )
