"""Stated probability against observed precision."""

import math
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binomtest

from benchmarks.accuracy.scoring import LINKED, PROBABILITY

BIN_EDGES = [0.6, 0.7, 0.8, 0.9, 0.95, 0.99]  # finer at the top, where most links are
PANELS_ACROSS = 4
FEWEST_LINKS = 10  # a bin with fewer shows only noise


def draw(scored: dict[str, dict[str, pl.DataFrame]], path: Path) -> None:
    """One panel for each set and one line for each method, from tables that have `right`."""
    across, down = min(len(scored), PANELS_ACROSS), math.ceil(len(scored) / PANELS_ACROSS)
    figure = Figure(figsize=(3.2 * across + 1, 3.4 * down), layout="constrained")
    panels = [figure.add_subplot(down, across, number + 1) for number in range(len(scored))]
    for panel, (name, methods) in zip(panels, scored.items(), strict=True):
        panel.plot([0.5, 1], [0.5, 1], color="grey", linestyle=":", label="perfect")
        for method, table in methods.items():
            _curve(panel, method, table.filter(LINKED, PROBABILITY >= 0.5))
        panel.set(title=name, xlabel="Stated probability", xlim=(0.48, 1.02), ylim=(0, 1.02))
        panel.spines[["top", "right"]].set_visible(False)
    figure.supylabel("Share of links that are right, with 95% interval", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=130)


def _curve(panel: Axes, method: str, links: pl.DataFrame) -> None:
    bins = (
        links.group_by(bin=pl.Series(np.digitize(links["geo_probability"], BIN_EDGES)))
        .agg(stated=PROBABILITY.mean(), right=pl.sum("right"), links=pl.len())
        .filter(pl.col("links") >= FEWEST_LINKS)
        .sort("stated")
    )
    intervals = [binomtest(*counts).proportion_ci() for counts in bins["right", "links"].rows()]
    (line,) = panel.plot(bins["stated"], bins["right"] / bins["links"], "o-", ms=4, label=method)
    low, high = np.reshape(intervals, (-1, 2)).T
    panel.vlines(bins["stated"], low, high, color=line.get_color(), alpha=0.4)
