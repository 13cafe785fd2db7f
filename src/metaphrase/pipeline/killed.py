"""Runs whose process has died, which MLflow would show as RUNNING for ever."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from metaphrase.pipeline.store import connect, store_lock

if TYPE_CHECKING:
    from mlflow import MlflowClient

_WATCH = f"""import pathlib, sys
sys.stdin.read()
from {__name__} import connect_and_mark
connect_and_mark(pathlib.Path(sys.argv[1]))"""


def process_tags() -> dict[str, str]:
    return {"host": socket.gethostname(), "pid": str(psutil.Process().pid), "alive_at": str(time.time())}


def mark_killed_runs(client: "MlflowClient", experiment: str) -> None:
    """Those of this machine. Call it under `store_lock`, since a job may be taking one of them up again."""
    for run in client.search_runs([experiment], "attributes.status = 'RUNNING'"):
        tags = run.data.tags
        if tags.get("host") == socket.gethostname() and not _lives(int(tags["pid"]), float(tags["alive_at"])):
            client.set_terminated(run.info.run_id, "KILLED")


@contextmanager
def watched(root: Path) -> Iterator[None]:
    """Beside the block runs a small process, which wakes only if this one dies and so closes its input."""
    command, nowhere = [sys.executable, "-c", _WATCH, str(root)], subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, start_new_session=True
    ) as watcher:
        try:
            yield
        finally:
            watcher.kill()


def connect_and_mark(root: Path) -> tuple["MlflowClient", str]:
    client, experiment = connect(root)
    with store_lock(root):
        mark_killed_runs(client, experiment)
    return client, experiment


def _lives(pid: int, alive_at: float) -> bool:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        # A younger process has only inherited the number. Its start is known to about a second.
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < alive_at + 2
    return False
