"""Methods against axioms: a counterexample for each, or the number of cases tried."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from matplotlib.colors import ListedColormap

from experiments.config import require
from experiments.methods import Options, resolve
from experiments.output import panels, save, show
from jaxrank.analysis.axioms import AXIOMS, Verdict, check_axioms


@dataclass(frozen=True)
class Config:
    """The search's settings are those of ``check_axioms``.

    Attributes:
        sizes: the numbers of items. An axiom that survives one size is tried at the next.
    """

    methods: tuple[str, ...]
    options: Options = field(default_factory=dict)
    axioms: tuple[str, ...] = tuple(AXIOMS)
    sizes: tuple[int, ...] = (4,)
    samples: int = 2048
    descents: int = 64
    steps: int = 30
    seed: int = 0

    def __post_init__(self) -> None:
        require(all([self.methods, self.axioms, self.sizes]), "List methods, axioms and sizes.")


def run(config: Config, output: Path) -> None:
    search = {key: getattr(config, key) for key in ("samples", "descents", "steps", "seed")}
    found: dict[tuple[str, str], Verdict] = {}
    for name, method in resolve(config.methods, config.options).items():
        print(f"Checking {name}", flush=True)
        tried, standing = dict.fromkeys(config.axioms, 0), config.axioms
        for n in config.sizes:
            for axiom, new in check_axioms(
                method, standing, n_items=n, listed=True, **search
            ).items():
                tried[axiom] += new.tried
                found[name, axiom] = Verdict(axiom, tried[axiom], new.counterexample)
            standing = [axiom for axiom in standing if not found[name, axiom].counterexample]

    table = pd.DataFrame([_row(name, verdict) for (name, _), verdict in found.items()])
    save(table, output / "axioms.csv")
    broken = {key: verdict for key, verdict in found.items() if verdict.counterexample}
    listing = [f"[{number}] {key[0]}, {broken[key]}\n\n" for number, key in enumerate(broken, 1)]
    (output / "counterexamples.txt").write_text("".join(listing), encoding="utf-8")

    cells = {key: verdict.summary for key, verdict in found.items()}
    cells |= {key: f"broken [{number}]" for number, key in enumerate(broken, 1)}
    wide = pd.Series(cells).unstack(sort=False)
    show("Methods against axioms; [n] is a counterexample in counterexamples.txt", wide)
    _draw(wide, output / "axioms.png")


def _row(method: str, verdict: Verdict) -> dict[str, object]:
    example = verdict.counterexample
    return {
        "method": method,
        "axiom": verdict.axiom,
        "verdict": verdict.summary,
        "tried": verdict.tried,
        "found_by": example and example.found_by,
        "counterexample": example and " ".join(str(example).split()),
    }


def _draw(wide: pd.DataFrame, path: Path) -> None:
    rows, columns = wide.shape
    size = 2.5 + 1.1 * columns, 1.6 + 0.42 * rows
    with panels(path, "Which method breaks which axiom", (1, 1), size) as axes:
        ax, broken = axes[0, 0], wide.map(lambda cell: cell.startswith("broken"))
        colours = ListedColormap(["#e3edf7", "#f2b48c"])
        ax.pcolormesh(broken, cmap=colours, vmin=0, vmax=1, edgecolors="white")
        for i, row in enumerate(wide.to_numpy()):
            for j, cell in enumerate(row):
                text = cell.replace(" in ", "\nin ")
                ax.text(j + 0.5, i + 0.5, text, ha="center", va="center", fontsize=8)
        ax.set_xticks([j + 0.5 for j in range(columns)], wide.columns, rotation=20, ha="right")
        ax.set_yticks([i + 0.5 for i in range(rows)], wide.index)
        ax.invert_yaxis()
