"""Draws each model's ratio to its fastest peer."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib.pyplot as plt


def draw(suites: Mapping[str, Mapping[str, Sequence[float]]], title: str, file: Path) -> None:
    """Takes the ratios of each round, by suite and model, in order of size."""
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tyne", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7.5, 1.2 + 0.22 * sum(map(len, suites.values()))), layout="constrained")
    for suite, models in suites.items():
        middles = [ratios[len(ratios) // 2] for ratios in models.values()]
        below = [middle - ratios[0] for middle, ratios in zip(middles, models.values(), strict=True)]
        above = [ratios[-1] - middle for middle, ratios in zip(middles, models.values(), strict=True)]
        bars = axes.barh(list(models), [middle - 1 for middle in middles], left=1, xerr=[below, above], label=suite)
        axes.bar_label(bars, [f"{middle:.2f}" for middle in middles], padding=3)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.1, y=0.01)
    axes.invert_yaxis()
    axes.set(title=title, xlabel="Times as fast as the fastest peer, with the range over the rounds")
    axes.legend(loc="center right")
    figure.savefig(file, metadata={"Date": None, "Creator": None})
