"""Finished runs as the report sees them, and what sets them apart."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from statistics import mean, stdev
from typing import TypeVar

from metaphrase import run_folder
from metaphrase.evaluation.metrics import Outputs
from metaphrase.files import value_hash
from metaphrase.report.tables import Cell, Number, Table

Key = TypeVar("Key", bound=Hashable)
# Keys that label a run or repeat it, and say nothing of its method.
INCIDENTAL = ("seed", "device", "precision", "sweep", "row", "published.", "evaluate.")


@dataclass(frozen=True)
class Run:
    name: str
    settings: Mapping[str, str]
    scores: Mapping[str, float]
    folder: Path

    @cached_property
    def outputs(self) -> Outputs:
        return run_folder.read_outputs(self.folder)

    @cached_property
    def test_set(self) -> str:
        return value_hash([self.outputs.sources, self.outputs.references])

    @cached_property
    def method(self) -> dict[str, str]:
        return method_of(self.settings)


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    tables: Sequence[Table]
    figures: Mapping[str, bytes] = field(default_factory=dict)  # PNG, by caption


def method_of(settings: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in sorted(settings.items()) if not key.startswith(INCIDENTAL)}


def grouped(runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    groups: dict[Key, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def over_seeds(runs: Iterable[Run]) -> list[list[Run]]:
    """Runs that differ in their seed alone, together, each seed once."""
    groups = grouped(runs, lambda run: (run.test_set, *run.method.items())).values()
    return [[*dict(sorted({int(run.settings["seed"]): run for run in group}.items())).values()] for group in groups]


def score(seeds: Sequence[Run], name: str, digits: int = 1) -> Cell:
    """The mean over the seeds, with the mean margin of their bootstrap intervals where they have one."""
    if not seeds or not all(name in run.scores for run in seeds):
        return ""
    margins = [run.scores[f"{name}_margin"] for run in seeds if f"{name}_margin" in run.scores]
    return Number(mean(run.scores[name] for run in seeds), mean(margins) if margins else None, digits)


def spread(seeds: Sequence[Run], name: str = "bleu") -> dict[str, Cell]:
    if len(seeds) < 2:
        return {}
    deviation = Number(stdev(run.scores[name] for run in seeds), digits=2)
    return {"seeds": Number(len(seeds), digits=0), "s.d. over seeds": deviation}


def differences(settings: Mapping[str, str], usual: Mapping[str, str]) -> str:
    """`key=value` for what differs. Another corpus or source of vectors stands for all the keys that it sets."""
    changed = {key: value for key, value in settings.items() if usual.get(key, value) != value}
    implied = {
        "data": ("data.corpora", "data_hash"),
        "vectors": ("vectors.source", "vectors.target", "model.target_embedding"),
    }
    hidden = {key for choice in changed.keys() & implied for key in implied[choice]}
    return "  ".join(f"{key}={value}" for key, value in changed.items() if key not in hidden)


def typical(runs: Sequence[Run]) -> dict[str, str]:
    """The settings in which the runs differ, with the values of the run that is most like the others."""
    counts = Counter(setting for run in runs for setting in run.method.items())
    values = Counter(key for key, _ in counts)
    usual = max(
        (run.method for run in runs), key=lambda method: sum(counts[each] for each in method.items()), default={}
    )
    return {key: value for key, value in usual.items() if values[key] > 1}


def saved_figures(run: Run, *names: str) -> dict[str, bytes]:
    paths = (path for name in names for path in sorted((run.folder / run_folder.FIGURES).glob(f"{name}.png")))
    return {f"{run.name}: {path.stem.replace('-', ' ')}": path.read_bytes() for path in paths}
