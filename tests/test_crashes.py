"""Real processes, stopped at seeded points."""

import random
import time

import pytest
from conftest import TRAIN, Project

EPOCHS = 30
WEIGHTS = "model/weights-0.safetensors"


def prepared(root):
    project = Project(root)
    project.edit("src/metaphrase/training/checkpoint.py", "SAVES = 30.0", "SAVES = 0")
    project.edit("params.yaml", "epochs: 2", f"epochs: {EPOCHS}, patience: 0")
    project.edit("params.yaml", "vectors: {epochs: 1}", "vectors: none")
    project.in_every_process("faults.py")
    project.environment["CONNECTIONS"] = str(root / "connections")
    return project


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    project = prepared(tmp_path_factory.mktemp("unbroken"))
    project.run(f"{TRAIN} run_dir=out")
    return (project.root / "out" / WEIGHTS).read_bytes()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.3)


@pytest.mark.parametrize(
    ("command", "faults"),
    [
        ("dvc repro", ["kill preprocess", "torn checkpoint", "full checkpoint", "kill evaluate"]),
        (f"{TRAIN} -m seed=1 run_dir=out", ["interrupt checkpoint", "kill checkpoint", "full /train/", "kill /out/"]),
    ],
    ids=["dvc", "sweep"],
)
def test_a_run_survives_every_fault_with_the_same_weights_in_one_mlflow_run(command, faults, unbroken, tmp_path):
    project, generator, printed = prepared(tmp_path), random.Random(command), ""
    for kind, place in map(str.split, faults):
        count = generator.randint(*{"checkpoint": (10, 40), "/train/": (1, 1)}.get(place, (2, 4)))
        printed += project.run(f"FAULT='{kind} {count} {place}' {command}", fails=True)
        if place == "checkpoint" and kind in ("kill", "torn"):
            wait_for(lambda: project.tracked()[0].info.status == "KILLED")
            assert "valid_loss" in project.tracked()[0].data.metrics
    assert "Resuming" in printed + project.run(command)
    assert "File too large" in printed

    [weights] = [*tmp_path.glob(f"outputs/evaluate/{WEIGHTS}"), *tmp_path.glob(f"out/[!.]*/{WEIGHTS}")]
    assert weights.read_bytes() == unbroken
    [run] = project.tracked()
    assert run.info.status == "FINISHED"
    curve = project.mlflow().get_metric_history(run.info.run_id, "train_loss")
    assert [point.step for point in curve] == [*range(1, EPOCHS + 1)]
    assert not [*tmp_path.glob(".cache/unfinished/*"), *tmp_path.rglob("*.draft")]
    assert not (tmp_path / "connections").exists()
    assert "Freed" in project.run("metaphrase clear")
    assert not list(tmp_path.glob(".cache/train/*"))


def test_eight_jobs_that_start_at_once_share_one_cache_and_one_database(project):
    jobs = [project.start(f"{TRAIN} vectors=none seed={seed}") for seed in (1, 2, 3, 4, 5, 6, 1, 1)]
    printed = "".join(job.communicate(timeout=400)[0] for job in jobs)
    assert [job.returncode for job in jobs] == [0] * 8, printed
    assert (printed.count(" pairs; dropped"), printed.count("parameters, on")) == (1, 6)
    runs = sorted((run.data.params["seed"], run.info.status) for run in project.tracked())
    assert runs == [(seed, "FINISHED") for seed in "123456"]
