"""MLflow's UI, started small and opened on the table of runs."""

import json
import os
import socket
import subprocess
import sys
import time
import webbrowser
from pathlib import Path

from metaphrase.errors import UserError
from metaphrase.pipeline.killed import connect_and_mark
from metaphrase.pipeline.store import store_errors, tracking_uri, without_credentials

# MLflow hides metric columns unless a saved view shows them.
VIEW = "scores"
COLUMNS = (
    *(f"metrics.`{name}`" for name in ("bleu", "chrf", "accuracy", "train_seconds")),
    *(f"params.`{name}`" for name in ("model", "data", "decode.beam")),
)


def runs_page(server: str, experiment: str) -> str:
    query = f"workflowType=machine_learning&viewStateShareKey={VIEW}"
    return f"{without_credentials(server).rstrip('/')}/#/experiments/{experiment}/runs?{query}"


def serve_ui(root: Path, port: int, open_browser: bool) -> None:
    uri = tracking_uri(root)
    with store_errors():
        client, experiment = connect_and_mark(root)
        view = {"name": VIEW, "selectedColumns": COLUMNS, "orderByKey": "metrics.`bleu`", "orderByAsc": False}
        client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{VIEW}", json.dumps(view))
    if uri.startswith("http"):
        _show(runs_page(uri, experiment), open_browser)
        return
    if _is_listening(port):
        raise UserError(f"Port {port} is in use. Choose another with --port.")
    # By default MLflow starts 16 processes. The address goes by the environment, where `ps` shows no password.
    environment = os.environ | {"MLFLOW_BACKEND_STORE_URI": uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    command = [sys.executable, "-m", "mlflow", "ui", "--port", str(port), "--workers", "1"]
    with subprocess.Popen([*command, "--uvicorn-opts", "--log-level warning"], env=environment, cwd=root) as server:
        while not _is_listening(port):
            if server.poll() is not None:
                raise UserError("MLflow's server did not start; its own message is above.")
            time.sleep(0.2)
        _show(runs_page(f"http://127.0.0.1:{port}", experiment), open_browser)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def _show(address: str, open_browser: bool) -> None:
    print(address, flush=True)
    if open_browser:
        webbrowser.open(address)
