"""Launchers against a real MLflow server, and one training in two processes. Ray is left out for its size."""

import os
import signal
import socket
import time

import pytest
import torch
from conftest import TRAIN, Project, free_port
from safetensors.torch import load_file

from metaphrase.pipeline.gpus import free_slot


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    project, port = Project(tmp_path_factory.mktemp("served")), free_port()
    options = f"--port {port} --workers 1 --backend-store-uri sqlite:///server.db --uvicorn-opts '--log-level error'"
    project.server = project.start(f"MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false exec mlflow server {options}")
    while socket.socket().connect_ex(("127.0.0.1", port)):
        assert project.server.poll() is None, project.server.stdout.read()
        time.sleep(0.2)
    project.environment |= {"MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}", "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
    yield project
    stop(project.server)


def stop(server):
    if server.poll() is None:
        os.killpg(server.pid, signal.SIGKILL)
        server.communicate()


@pytest.mark.parametrize(("launcher", "seeds"), [("joblib", ["1", "2"]), ("submitit_local", ["3", "4"])])
def test_a_launchers_jobs_all_log_to_the_server(served, launcher, seeds):
    served.run(f"{TRAIN} launcher={launcher} vectors=none seed={','.join(seeds)}")
    runs = [run for run in served.tracked() if run.data.params["seed"] in seeds]
    assert [run.info.status for run in runs] == ["FINISHED"] * 2
    assert "model" in {each.path for each in served.mlflow().list_artifacts(runs[0].info.run_id)}
    assert not (served.root / "mlflow.db").exists()


def test_a_server_that_goes_away_stops_no_training_and_the_run_is_logged_later(served):
    job = served.start(f"{TRAIN} vectors=none seed=5 train.epochs=40 train.patience=0 run_dir=out")
    next(line for line in job.stdout if line.startswith("epoch"))
    stop(served.server)
    assert "MLflow failed" in job.communicate()[0]
    assert job.returncode == 0
    served.environment["MLFLOW_TRACKING_URI"] = f"sqlite:///{served.root / 'later.db'}"
    served.run("metaphrase log out")
    assert [run.info.status for run in served.tracked()] == ["FINISHED"]


def test_two_processes_match_one_and_only_one_of_them_speaks_and_logs(project):
    # 200 pairs in batches of 199 leave the second process nothing in every other step.
    settings = "device=cpu precision=fp32 vectors=none model.dropout=0"
    settings += " train.batch_size=199 train.optimizer=sgd train.clip_norm=0.2"
    torchrun = f"torchrun --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {free_port()}"
    printed = project.run(f"{torchrun} stages/train.py {settings} run_dir=two")
    assert (printed.count("epoch   1"), printed.count("BLEU"), len(project.tracked())) == (1, 1, 1)
    assert "2 processes" in printed
    assert "epoch   1" in project.run(f"metaphrase clear && {TRAIN} {settings} run_dir=one")
    weights = (load_file(project.root / name / "model/weights-0.safetensors") for name in ("one", "two"))
    torch.testing.assert_close(*weights, atol=1e-5, rtol=1e-4)


def test_jobs_side_by_side_get_different_gpus_and_a_freed_one_is_used_again(tmp_path):
    with free_slot(tmp_path, 2) as first:
        with free_slot(tmp_path, 2) as second:
            assert (first, second) == (0, 1)
        with free_slot(tmp_path, 2) as third:
            assert third == 1
