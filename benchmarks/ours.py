"""metaphrase, run as its users run it."""

import sys
from pathlib import Path

from peers import ROOT, WORK, Finished, run

from metaphrase.corpus.prepare import read_part
from metaphrase.corpus.split import PARTS, Parts
from metaphrase.pipeline.compose import compose
from metaphrase.pipeline.job import Job


def corpus(settings: str) -> Parts:
    folder = Job(ROOT, compose(ROOT, settings.split())).folder("preprocess")
    return {part: read_part(folder, part) for part in PARTS}


def train(name: str, settings: str) -> tuple[Path, Finished]:
    """The run's folder. A run that was made before comes from the cache, with the time that it took then."""
    folder = WORK / f"metaphrase-{name}"
    return folder, run(sys.executable, "stages/train.py", *settings.split(), f"run_dir='{folder}'")
