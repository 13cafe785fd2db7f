"""Where MLflow keeps the runs: the user's server, or a database in the pipeline's root."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from metaphrase.errors import UserError
from metaphrase.files import replacing
from metaphrase.pipeline.project import CACHE

if TYPE_CHECKING:
    from mlflow import MlflowClient

EXPERIMENT = "metaphrase"
DATABASE = "mlflow.db"
ARTIFACTS = "mlartifacts"
ENVIRONMENT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_LOGGING_LEVEL": "WARNING",
    # MLflow's own patience with a dead server is over four minutes a request.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}


def tracking_uri(root: Path) -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite_uri(root / DATABASE)


def without_credentials(text: str) -> str:
    """With no user, password or query in any address."""
    return re.sub(r"(?<=\S)\?[^\s'\"]*=[^\s'\"]*", "", re.sub(r"(?<=://)\S*@", "", text))


@contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each kind of store raises its own
        raise UserError(f"MLflow failed: {without_credentials(str(error))[:300]}") from error


def set_environment() -> None:
    """Before MLflow is imported."""
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)


def store_lock(root: Path) -> FileLock:
    return FileLock(root / CACHE / "mlflow.lock")


def connect(root: Path) -> tuple["MlflowClient", str]:
    """A client and the experiment's id."""
    set_environment()
    from mlflow import MlflowClient

    logging.getLogger("alembic").setLevel(logging.WARNING)
    logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)  # it logs a traceback, and raises too
    uri, is_default = tracking_uri(root), not os.environ.get("MLFLOW_TRACKING_URI")
    (root / CACHE).mkdir(exist_ok=True)
    with store_lock(root):
        if is_default and not (root / DATABASE).exists():
            _create_database(root / DATABASE)
        client = MlflowClient(uri)
        if experiment := client.get_experiment_by_name(EXPERIMENT):
            if experiment.lifecycle_stage == "deleted":
                client.restore_experiment(experiment.experiment_id)
            if is_default and experiment.artifact_location != (root / ARTIFACTS).as_uri():
                _follow_move(root / DATABASE, experiment.artifact_location, (root / ARTIFACTS).as_uri())
            return client, experiment.experiment_id
        artifacts = None if uri.startswith(("http", "databricks")) else (root / ARTIFACTS).as_uri()
        # The tag makes the UI open on runs and metrics, not on traces of generative models.
        return client, client.create_experiment(
            EXPERIMENT, artifacts, {"mlflow.experimentKind": "custom_model_development"}
        )


def _sqlite_uri(path: Path) -> str:
    return f"sqlite:///{path.as_posix()}"


def _follow_move(database: Path, old: str, new: str) -> None:
    """MLflow stores absolute paths and has no call to change them, so a moved project would lose its figures."""
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
            connection.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (old, new))


def _create_database(path: Path) -> None:
    """Under another name first: a database whose creation was interrupted stays broken."""
    from mlflow.store.db.utils import _initialize_tables, create_sqlalchemy_engine

    with replacing(path) as draft:
        engine = create_sqlalchemy_engine(_sqlite_uri(draft))
        _initialize_tables(engine)
        engine.dispose()
