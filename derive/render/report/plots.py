"""Pictures of curves. LaTeX draws its own from the same points, with pgfplots."""

from __future__ import annotations

import io
import re

from derive.render.report.maths.formulas import formula
from derive.render.report.model import Phrase, Plot
from derive.results import Curve

LARGEST = 1e30
DIGITS = 5  # so that a machine's last bits never change a report

# matplotlib knows no CSS, so these colours stand for the page's own.
_COLOURS = {"#010101": "var(--muted)", "#020202": "var(--accent)", "#030303": "var(--refuted)"}
_AXES, _LEFT, _RIGHT = _COLOURS
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "derive",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color", "text.color"), _AXES),
}


def plot(curve: Curve, caption: Phrase, *, simulated: bool = False) -> Plot | None:
    """The plot of the points where both quantities have a value, if there are a few."""
    points = [
        [float(f"{number:.{DIGITS}g}") for number in numbers]
        for numbers in zip(curve.points, curve.left, curve.right, strict=True)
        if all(abs(number) < LARGEST for number in numbers)
    ]
    if len(points) < 3:
        return None
    rounded = Curve(curve.variable, *zip(*points, strict=True))
    return Plot(rounded, formula(curve.variable), caption, simulated)


def svg(plot: Plot) -> str:
    """An `svg` element. It holds numbers only: the page typesets the labels."""
    from matplotlib import style
    from matplotlib.figure import Figure

    curve, output = plot.curve, io.StringIO()
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=(4.4, 2.1))
        axes = figure.add_axes((0.13, 0.12, 0.82, 0.8))
        axes.plot(curve.points, curve.left, color=_LEFT)
        axes.plot(curve.points, curve.right, "o" if plot.simulated else "--", color=_RIGHT, ms=4)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(output, format="svg", transparent=True, metadata=metadata)
    element = output.getvalue()[output.getvalue().index("<svg") :]
    element = re.sub(r'(?s)<style.*?</style>| xmlns[:\w]*="[^"]*"|(?<=<g) id="[^"]*"', "", element)
    element = re.sub(
        r"font(?:-family)?: [^;\"]*;?|(?<=\.\d\d)\d+(?=[ \n\"])(?![^<]*</text)", "", element
    )
    for stand_in, colour in _COLOURS.items():
        element = element.replace(stand_in, colour)
    return " ".join(element.split()).replace("> <", "><")
