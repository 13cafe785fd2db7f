"""Logging a run to MLflow. Every step can be repeated, and a failure of the server stops no training."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from metaphrase import run_folder
from metaphrase.console import say
from metaphrase.errors import UserError
from metaphrase.files import read_json
from metaphrase.model_folder import MODEL
from metaphrase.pipeline.killed import mark_killed_runs, process_tags
from metaphrase.pipeline.mlflow_model import packaged
from metaphrase.pipeline.settings import flattened
from metaphrase.pipeline.store import connect, store_errors, store_lock

CHOICE_KEYS = ("data.name", "model.name", "vectors.name")
LONGEST_PARAMETER = 6000


def parameters(settings: Mapping[str, Any]) -> dict[str, str]:
    """Named as on the command line: `model`, `model.units`."""
    return {
        key.removesuffix(".name") if key in CHOICE_KEYS else key: str(value)[:LONGEST_PARAMETER]
        for key, value in flattened(settings)
        if key != "run_dir"
    }


class TrackedRun:
    """The one MLflow run of an identity, found again or made."""

    def __init__(self, root: Path, name: str, settings: Mapping[str, Any], tags: Mapping[str, str]) -> None:
        self.root, self.name, self.settings, self.tags = root, name, settings, tags
        self.is_reachable, self.is_finished = True, False
        self.run_id, self.epochs_logged = "", 0

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._tolerant():
            self._open()
        try:
            yield
        except BaseException as error:
            self.end("FAILED" if isinstance(error, Exception) else "KILLED")
            raise

    def log_history(self, history: Sequence[Mapping[str, float]]) -> None:
        if self._wants_logging():
            with self._tolerant():
                new = list(enumerate(history, 1))[self.epochs_logged :]
                self._log_metrics([(name, value, epoch) for epoch, row in new for name, value in row.items()])
                self.epochs_logged = len(history)

    def finish(self, folder: Path) -> None:
        """Log all that the run folder holds."""
        if not self.is_reachable:
            self.is_reachable = True
            with self._tolerant():
                self._open()
        rows = run_folder.read_table(folder / run_folder.HISTORY)
        self.log_history([{name: float(value) for name, value in row.items() if name != "epoch"} for row in rows])
        if self._wants_logging():
            with self._tolerant():
                self._log_metrics([(name, value, 0) for name, value in read_json(folder / run_folder.METRICS).items()])
                record = read_json(folder / run_folder.RECORD)
                signatures = {f"{name}_signature": each for name, each in record["signatures"].items()}
                self._log_tags(signatures | {"hardware": record["hardware"]})
                self.client.log_artifacts(self.run_id, str(folder / run_folder.FIGURES), run_folder.FIGURES)
                for path in filter(Path.is_file, folder.iterdir()):
                    self.client.log_artifact(self.run_id, str(path))
                with packaged(folder / MODEL) as model:
                    self.client.log_artifacts(self.run_id, str(model), MODEL)
        self.end("FINISHED")

    def end(self, status: str) -> None:
        if self._wants_logging():
            with self._tolerant():
                self.client.set_terminated(self.run_id, status)
        elif self.run_id and not self.is_finished:
            with suppress(UserError), store_errors():  # the store may be back, though it lacks a part of the run
                self.client.set_terminated(self.run_id, "FAILED")

    def _wants_logging(self) -> bool:
        return self.is_reachable and not self.is_finished

    def _open(self) -> None:
        self.client, experiment = connect(self.root)
        from mlflow.entities import Param

        with store_lock(self.root):
            mark_killed_runs(self.client, experiment)
            found = self.client.search_runs([experiment], f"tags.identity = '{self.tags['identity']}'")
            tags = {**self.tags, **process_tags()}
            run = found[0] if found else self.client.create_run(experiment, tags=tags, run_name=self.name)
            self.run_id, self.is_finished = run.info.run_id, run.info.status == "FINISHED"
            if self.is_finished:
                return
            if found:
                self._log_tags(tags)
            self.client.update_run(self.run_id, "RUNNING")
        self.client.log_batch(self.run_id, params=[Param(*each) for each in parameters(self.settings).items()])
        self.epochs_logged = len(self.client.get_metric_history(self.run_id, "train_loss"))

    def _log_metrics(self, values: Sequence[tuple[str, float, int]]) -> None:
        from mlflow.entities import Metric

        now = int(time.time() * 1000)
        self.client.log_batch(self.run_id, [Metric(name, value, now, step) for name, value, step in values])

    def _log_tags(self, tags: Mapping[str, str]) -> None:
        from mlflow.entities import RunTag

        self.client.log_batch(self.run_id, tags=[RunTag(*each) for each in tags.items()])

    @contextmanager
    def _tolerant(self) -> Iterator[None]:
        try:
            with store_errors():
                yield
        except UserError as error:
            self.is_reachable = False
            say(str(error))
            say("The run's folder is complete without it; `metaphrase log RUN_DIR` logs it later.")


def run_tags(identity: str, data_hash: str, commit: str) -> dict[str, str]:
    return {"identity": identity, "data_hash": data_hash, "mlflow.source.git.commit": commit}
