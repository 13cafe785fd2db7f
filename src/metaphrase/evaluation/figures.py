"""Figures of a corpus and of a run."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from metaphrase.corpus.pairs import Pair

Lines = Mapping[str, Sequence[tuple[float, float]]]

# Without `parse_math`, a sentence with two dollar signs would be set as a formula.
matplotlib.rcParams.update({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False})


def as_png(figure: Figure) -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png")
    return png.getvalue()


def length_figure(pairs: Sequence[Pair], source: str, target: str) -> Figure:
    """The thesis's figures 5.3 to 5.5: each side's lengths, and one against the other."""
    counts = Counter((pair.source.count(" ") + 1, pair.target.count(" ") + 1) for pair in pairs)
    lengths, weights = np.array(list(counts)).T, np.array(list(counts.values()))
    figure = Figure((11, 3.4), layout="constrained")
    *histograms, joint = figure.subplots(1, 3)
    for axes, side, language in zip(histograms, lengths, (source, target), strict=True):
        axes.stairs(np.bincount(side, weights), np.arange(side.max() + 2) - 0.5, fill=True)
        axes.set(xlabel=f"words ({language})", ylabel="pairs")
    joint.scatter(*lengths, s=3 + 150 * weights / weights.max(), alpha=0.6, linewidths=0)
    joint.set(xlabel=f"words ({source})", ylabel=f"words ({target})")
    for axes in figure.axes:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def line_figure(panels: Mapping[str, Lines], x_label: str) -> Figure:
    """One panel for each measure, named on its y axis."""
    figure = Figure((5.5 * len(panels), 3.6), layout="constrained")
    for axes, (measure, lines) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True):
        for name, points in lines.items():
            axes.plot(*zip(*points, strict=True), marker="o", markersize=3, label=name)
        axes.set(xlabel=x_label, ylabel=measure)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(frameon=False)
    return figure


def training_figure(history: Sequence[Mapping[str, float]]) -> Figure:
    """The thesis's figure 5.6: loss and accuracy by epoch."""
    panels: dict[str, dict[str, list[tuple[float, float]]]] = {}
    for name in history[0]:
        part, measure = name.split("_", 1)
        panels.setdefault(measure.replace("_", " "), {})[part] = list(enumerate((row[name] for row in history), 1))
    return line_figure(panels, "epoch")


def attention_figure(source_tokens: Sequence[str], target_tokens: Sequence[str], weights: np.ndarray) -> Figure:
    size = min(2.5 + 0.35 * len(source_tokens), 16), min(1.5 + 0.35 * len(target_tokens), 16)
    figure = Figure(size, layout="constrained")
    axes = figure.subplots()
    axes.imshow(weights, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(source_tokens)), source_tokens, rotation=45, ha="right")
    axes.set_yticks(range(len(target_tokens)), target_tokens)
    return figure


def sentence_map(sentences: Sequence[str], vectors: np.ndarray) -> Figure:
    """The vectors' first two principal components, as in Sutskever's figure 2."""
    left, strengths, _ = np.linalg.svd(vectors - vectors.mean(0), full_matrices=False)
    points = left[:, :2] * strengths[:2]
    figure = Figure((9, 6), layout="constrained")
    axes = figure.subplots()
    axes.scatter(points[:, 0], points[:, 1], s=18)
    # Each label stands at least a line above the one before, with a stroke to its point.
    line, height = np.ptp(points[:, 1]) / 26, -np.inf
    for index in points[:, 1].argsort():
        x, y = points[index]
        height = max(y, height + line)
        place = x + np.ptp(points[:, 0]) / 40, height
        stroke = {"arrowstyle": "-", "color": "0.7", "relpos": (0, 0.5)}
        axes.annotate(sentences[index][:60], (x, y), place, fontsize=9, va="center", arrowprops=stroke)
    axes.set(xlabel="first component", ylabel="second component")
    return figure
