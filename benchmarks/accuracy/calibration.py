"""Stated probability against observed precision."""

from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binomtest

from benchmarks.accuracy.scoring import KM, LINKED, PROBABILITY, RIGHT_KM

BIN_EDGES = [0.6, 0.7, 0.8, 0.9, 0.95, 0.99]  # finer at the top, where most links are
FEWEST_LINKS = 10  # a bin with fewer shows only noise


def draw(scored: dict[str, dict[str, pl.DataFrame]], path: Path) -> None:
    """One panel for each set and one line for each method, from tables that have `km`."""
    figure = Figure(figsize=(3.8 * len(scored), 4.2), layout="constrained")
    panels = figure.subplots(1, len(scored), sharey=True, squeeze=False)[0]
    for panel, (name, methods) in zip(panels, scored.items(), strict=True):
        panel.plot([0.5, 1], [0.5, 1], color="grey", linestyle=":", label="perfect")
        for method, table in methods.items():
            _curve(panel, method, table.filter(LINKED, PROBABILITY >= 0.5))
        panel.set(title=name, xlabel="Stated probability", xlim=(0.48, 1.02), ylim=(0, 1.02))
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel(f"Share of links within {RIGHT_KM} km, with 95% interval")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=130)


def _curve(panel: Axes, method: str, links: pl.DataFrame) -> None:
    bins = (
        links.group_by(bin=pl.Series(np.digitize(links["geo_probability"], BIN_EDGES)))
        .agg(stated=PROBABILITY.mean(), right=KM.le(RIGHT_KM).sum(), links=pl.len())
        .filter(pl.col("links") >= FEWEST_LINKS)
        .sort("stated")
    )
    intervals = [binomtest(*counts).proportion_ci() for counts in bins["right", "links"].rows()]
    (line,) = panel.plot(bins["stated"], bins["right"] / bins["links"], "o-", ms=4, label=method)
    low, high = np.reshape(intervals, (-1, 2)).T
    panel.vlines(bins["stated"], low, high, color=line.get_color(), alpha=0.4)
