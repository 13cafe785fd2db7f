"""The real DVC, in a copy of the project."""

import json
import re

import pytest

from metaphrase.pipeline.job import STAGES


def stages_run(printed):
    return [stage for stage in re.findall(r"Running stage '(\w+)'", printed) if stage != "configure"]


@pytest.fixture(scope="module")
def first_run(shared_project):
    printed = shared_project.run("dvc repro")
    shared_project.commit()
    return printed


@pytest.fixture
def project(shared_project, first_run):
    yield shared_project
    shared_project.run("git checkout -q . && dvc checkout --force")


def test_the_six_stages_give_a_run_folder_and_one_finished_mlflow_run(project, first_run):
    assert stages_run(first_run) == list(STAGES)
    folder = project.root / "outputs/evaluate"
    assert {"config.yaml", "model", "translations.tsv", "figures", "metrics.json"} <= {p.name for p in folder.iterdir()}
    run = project.tracked()[0]
    assert run.info.status == "FINISHED"
    assert json.loads((folder / "metrics.json").read_text()).items() <= run.data.metrics.items()
    assert run.data.tags["mlflow.source.git.commit"] in project.run("git log --format=%H").split()
    assert [point.step for point in project.mlflow().get_metric_history(run.info.run_id, "valid_loss")] == [1, 2]
    figures = {each.path for each in project.mlflow().list_artifacts(run.info.run_id, "figures")}
    assert {"figures/attention-1.png", "figures/training.png", "figures/lengths-sample.png"} <= figures


def test_a_second_repro_reruns_nothing(project):
    assert stages_run(project.run("dvc repro")) == []


def test_a_new_beam_width_reruns_decode_and_evaluate_only(project):
    project.edit("params.yaml", "beam: null", "beam: 3")
    assert stages_run(project.run("dvc repro")) == ["decode", "evaluate"]
    assert re.search(r"decode\.beam\s+1\s+3", project.run("dvc params diff"))
    assert json.loads((project.root / "outputs/evaluate/model/search.json").read_text())["beam"] == 3


def test_an_edit_to_conf_or_to_code_reruns_its_stage(project):
    project.edit("conf/model/attn.yaml", "dropout: 0.1", "dropout: 0.2")
    assert stages_run(project.run("dvc repro train")) == ["train"]
    project.edit("stages/download.py", "Gather", "Collect")
    assert stages_run(project.run("dvc repro train")) == ["download"]


def test_an_edited_corpus_file_reruns_download(project):
    project.edit("sample/phrasebook.tsv", "Athens", "Patras")
    assert stages_run(project.run("dvc repro download")) == ["download"]


def test_dvcs_own_views_work(project):
    assert set(STAGES) <= set(re.findall(r"\w+", project.run("dvc dag --mermaid")))
    assert "accuracy" in project.run("dvc metrics show")
    project.run("dvc plots show")
    assert "valid_loss" in (project.root / "dvc_plots/index.html").read_text()


def test_an_experiment_can_choose_another_model(project):
    project.run("dvc exp run -S model=memory")
    assert project.tracked()[-1].data.params["model"] == "memory"


def test_a_new_folder_runs_the_pipeline_and_notices_changed_code(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("new") / "my pipeline"
    project.run(f"metaphrase init '{folder}' && cp params.yaml '{folder}'")
    assert "not empty" in project.run(f"metaphrase init '{folder}'", fails=True)
    assert "BLEU" in project.run(f"cd '{folder}' && dvc repro")
    project.edit("src/metaphrase/console.py", "Messages", "Changed messages")
    assert "installed_code" in project.run(f"cd '{folder}' && dvc repro -q configure && dvc status")


def test_a_second_clone_pulls_the_model_and_the_results_without_training(project, tmp_path_factory):
    remote, clone = tmp_path_factory.mktemp("remote"), tmp_path_factory.mktemp("clone")
    project.run(f"dvc remote add -d storage {remote} && git commit -qm remote .dvc/config && dvc push")
    printed = project.run(f"git clone -q . {clone} && cd {clone} && export PYTHONPATH=src && dvc pull && dvc repro")
    assert stages_run(printed) == []
    for name in ("metrics.json", "model/weights-0.safetensors"):
        assert (clone / "outputs/evaluate" / name).read_bytes() == (
            project.root / "outputs/evaluate" / name
        ).read_bytes()
