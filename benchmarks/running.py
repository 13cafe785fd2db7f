"""Running a program, with the time of each line that it prints and its peak memory."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from metaphrase.files import write_text

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / ".cache" / "benchmarks"
METAPHRASE = Path(sys.executable).with_name("metaphrase")


@dataclass(frozen=True)
class Finished:
    lines: list[tuple[float, str]]  # each with its seconds since the start
    seconds: float
    megabytes: float

    @property
    def printed(self) -> str:
        return "".join(line for _, line in self.lines)


def run(*command: object, folder: Path = ROOT) -> Finished:
    WORK.mkdir(parents=True, exist_ok=True)
    started, pipes = time.perf_counter(), {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(list(map(str, command)), cwd=folder, encoding="utf-8", **pipes) as process:
        lines = [(time.perf_counter() - started, line) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
    done = Finished(lines, time.perf_counter() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
    if status:
        sys.exit(f"{command[0]} failed:\n{done.printed[-3000:]}")
    return done


def write_lines(path: Path, lines: Sequence[str]) -> Path:
    write_text(path, "".join(f"{line}\n" for line in lines))
    return path
