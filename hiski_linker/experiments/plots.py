"""The paper's Figures 2 to 4."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from hiski_linker.experiments.outcome import Rows
from hiski_linker.solver.arrays import Floats
from hiski_linker.solver.fitting import Tally
from hiski_linker.solver.kernels import PowerLaw

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLES: dict[str, dict[str, Any]] = {
    "joint": {"label": "joint", "color": "tab:green", "marker": "s"},
    "paper": {"label": "paper (MLE)", "color": "tab:blue", "marker": "o"},
    "backstrom": {"label": "Backstrom*", "color": "tab:red", "marker": "x"},
    "jurgens": {"label": "Jurgens", "color": "tab:orange", "marker": "v"},
    "random": {"label": "random candidate", "color": "grey", "linestyle": ":"},
}


def accuracy_by_known(rows: Rows, near_km: float, figure: "Figure") -> None:
    figure.set_size_inches(10, 4)
    labels = {"accuracy": f"Within {near_km} km (%)", "median_km": "Median error (km)"}
    for axes, (measure, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        for method in dict.fromkeys(row["method"] for row in rows):
            own = [(row["known"], row[measure]) for row in rows if row["method"] == method]
            axes.plot(*np.array(own, float).T, **STYLES[method])
        axes.set(xlabel="Homes known (%)", ylabel=label)
    axes.legend()


def kernel_fit(tally: Tally, power_law: PowerLaw, figure: "Figure") -> None:
    axes, ends = figure.subplots(), tally.bins.limits
    axes.loglog(*tally.observed, "x", label="observed")
    axes.loglog(ends, power_law(ends), "k", label=f"fit: {power_law}")
    axes.set(xlabel="Distance between two users (km)", ylabel="Probability of friendship")
    axes.legend()


def accuracy_by_round(curves: Mapping[str, Sequence[float | None]], figure: "Figure") -> None:
    """A curve of one value is a method that has no rounds to show."""
    axes = figure.subplots()
    for method, curve in curves.items():
        if len(curve) == 1:
            axes.axhline(curve[0] or 0, **STYLES[method]).set_marker("")
        else:
            axes.plot(np.arange(1, len(curve) + 1), np.array(curve, float), **STYLES[method])
    axes.set(xlabel="Round", ylabel="Villages placed rightly (%)", ylim=(0, 100))
    axes.legend(loc="center right")


def parish_map(name: str, layers: Mapping[str, Floats], figure: "Figure") -> None:
    """`layers` has the points of the candidates, the namesakes, the record and the estimate."""
    marks: dict[str, tuple[str, dict[str, Any]]] = {
        "candidates": ("candidates of its villages", {"marker": "x", "color": "k", "ms": 4}),
        "namesakes": ("entries of its name", {"marker": "o", "mfc": "none", "ms": 15, "mew": 2}),
        "recorded": ("its recorded point", {"marker": "+", "color": "tab:green", "ms": 22}),
        "estimate": ("placed by its villages", {"marker": "*", "color": "tab:red", "ms": 13}),
    }
    figure.set_size_inches(6.4, 6.4)
    axes = figure.subplots()
    for layer, points in layers.items():
        axes.plot(*points.T[::-1], linestyle="", label=marks[layer][0], **marks[layer][1])
    axes.set_aspect(1 / np.cos(np.radians(layers["recorded"][0, 0])), adjustable="datalim")
    axes.set(title=name.replace("$", r"\$"), xlabel="Longitude", ylabel="Latitude")
    axes.legend(labelspacing=1.2)
