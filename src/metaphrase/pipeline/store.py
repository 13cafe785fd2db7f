"""Where MLflow keeps the runs: the user's server, or a database in the pipeline's root."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from metaphrase.errors import UserError
from metaphrase.files import replacing

if TYPE_CHECKING:
    from mlflow import MlflowClient

EXPERIMENT = "metaphrase"
DATABASE = "mlflow.db"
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
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


@contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each kind of store raises its own
        raise UserError(f"MLflow failed: {without_credentials(str(error))[:300]}") from error


def connect(root: Path) -> tuple["MlflowClient", str]:
    """A client and the experiment's id."""
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)
    from mlflow import MlflowClient

    logging.getLogger("alembic").setLevel(logging.WARNING)
    uri, is_default = tracking_uri(root), not os.environ.get("MLFLOW_TRACKING_URI")
    (root / ".cache").mkdir(exist_ok=True)
    with FileLock(root / ".cache" / "mlflow.lock"):
        if is_default and not (root / DATABASE).exists():
            _create_database(root / DATABASE)
        client = MlflowClient(uri)
        if experiment := client.get_experiment_by_name(EXPERIMENT):
            if experiment.lifecycle_stage == "deleted":
                client.restore_experiment(experiment.experiment_id)
            return client, experiment.experiment_id
        artifacts = None if uri.startswith(("http", "databricks")) else (root / "mlartifacts").as_uri()
        # The tag makes the UI open on runs and metrics, not on traces of generative models.
        return client, client.create_experiment(
            EXPERIMENT, artifacts, {"mlflow.experimentKind": "custom_model_development"}
        )


def _sqlite_uri(path: Path) -> str:
    return f"sqlite:///{path.as_posix()}"


def _create_database(path: Path) -> None:
    """Under another name first: a database whose creation was interrupted stays broken."""
    from mlflow.store.db.utils import _initialize_tables, create_sqlalchemy_engine

    with replacing(path) as draft:
        engine = create_sqlalchemy_engine(_sqlite_uri(draft))
        _initialize_tables(engine)
        engine.dispose()
