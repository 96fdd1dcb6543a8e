"""Pictures as PNG or SVG."""

import io
import warnings

from jaxrank.reports.document import Plot
from jaxrank.reports.plots.canvas import offscreen


def image(plot: Plot, kind: str) -> bytes:
    """Draw a plot as ``"png"`` or ``"svg"``, with no window and no figure left open."""
    import matplotlib

    # An SVG keeps its labels as text, and is the same on every run.
    settings = matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "jaxrank"})
    buffer = io.BytesIO()
    with offscreen(), settings, warnings.catch_warnings():
        if kind == "svg":  # its viewer brings the fonts
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = plot().figure.figure
        metadata = {"Date": None} if kind == "svg" else None
        figure.savefig(buffer, format=kind, dpi=160, metadata=metadata)
    return buffer.getvalue()
