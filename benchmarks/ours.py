"""metaphrase, through the commands that users type, in a pipeline folder that starts empty."""

import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from peers import Decoding, Training
from running import METAPHRASE, WORK, run

from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.prepare import read_part
from metaphrase.files import read_json, remove
from metaphrase.pipeline.project import create
from metaphrase.pipeline.settings import read_yaml
from metaphrase.run_folder import CONFIG, METRICS


class Project:
    def __init__(self) -> None:
        self.root = WORK / "project"
        remove(self.root)
        create(self.root)

    def part(self, name: str, *settings: str) -> list[Pair]:
        printed = run(sys.executable, "stages/preprocess.py", *settings, folder=self.root).lines
        return read_part(Path(printed[-1][1].strip()), name)

    def train(self, folder: Path, *settings: str) -> Training:
        """The speed is that of the epochs after the first, as Eole's leaves out its first steps."""
        done = run(sys.executable, "stages/train.py", *settings, f"run_dir='{folder}'", folder=self.root)
        ends, figures = [time for time, line in done.lines if line.startswith("epoch")], read_json(folder / METRICS)
        epochs = read_yaml(folder / CONFIG)["train"]["epochs"] or len(ends)
        tokens = figures["target_tokens_per_second"] * figures["train_seconds"] * (epochs - 1) / epochs
        return Training(tokens / (ends[-1] - ends[0]), figures["train_seconds"], done.megabytes)


def translate(model: Path, sentences: Sequence[str], singles: Sequence[str], *options: str) -> Decoding:
    """Through a pipe, from the moment that the command has answered a first line."""
    command, pipes = [METAPHRASE, "translate", model, *options], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process, ThreadPoolExecutor(1) as writer:

        def timed(lines: Sequence[str]) -> tuple[list[str], float]:
            started = time.perf_counter()
            writer.submit(print, "\n".join(lines), file=process.stdin, flush=True)
            return [process.stdout.readline().removesuffix("\n") for _ in lines], time.perf_counter() - started

        timed(sentences[:1])
        translations, seconds = timed(sentences)
        for_one = statistics.median([timed([each])[1] for each in singles] or [0])
    return Decoding(translations, len(sentences) / seconds, 1000 * for_one)
