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
    metadata = {"Date": None} if kind == "svg" else None
    buffer = io.BytesIO()
    with offscreen(), settings, warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph ")  # Matplotlib warns of each missing character
        plot().figure.figure.savefig(buffer, format=kind, dpi=160, metadata=metadata)
    others = [each.message for each in caught if not str(each.message).startswith("Glyph ")]
    if kind == "png" and len(others) < len(caught):  # the viewer of an SVG brings its own fonts
        others.append("No font has every character of the labels. Save as .svg or .html instead.")
    for message in others:
        warnings.warn(message, stacklevel=2)
    return buffer.getvalue()
