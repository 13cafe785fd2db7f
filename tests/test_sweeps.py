"""stages/train.py by hand, with the real Hydra and MLflow."""

import json
import os
import signal

import pytest
from conftest import TRAIN, free_port
from playwright.sync_api import expect


def trainings(printed):
    return printed.count("parameters, on")


@pytest.fixture(scope="module")
def swept(shared_project):
    shared_project.run(f"{TRAIN} -m model=attn,bilstm")
    return shared_project


def test_a_sweep_gives_a_scored_run_for_each_job_and_leaves_dvcs_outputs_alone(swept):
    runs = swept.tracked()[:2]
    assert [(run.data.params["model"], run.info.status) for run in runs] == [
        ("attn", "FINISHED"),
        ("bilstm", "FINISHED"),
    ]
    assert all({"bleu", "accuracy"} <= run.data.metrics.keys() for run in runs)
    assert swept.run("git status --short --ignored -- outputs resolved.yaml dvc.lock") == ""


def test_the_ui_opens_on_the_runs_and_their_scores(swept, page):
    server = swept.start(f"metaphrase ui --no-browser --port {free_port()}")
    try:
        page.goto(next(line for line in server.stdout if line.startswith("http")).strip())
        for text in ("bilstm-sample", "attn-sample", "bleu", "accuracy"):
            expect(page.get_by_role("treegrid").or_(page.get_by_role("grid")).first).to_contain_text(
                text, timeout=40_000
            )
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.communicate()


def test_a_sweep_started_again_skips_what_is_done(swept):
    before = len(swept.tracked())
    assert "decode:" not in swept.run(f"{TRAIN} -m model=attn,bilstm")
    assert len(swept.tracked()) == before


def test_beam_widths_share_one_training_and_a_failed_job_loses_no_other(swept):
    printed = swept.run(f"{TRAIN} -m decode.beam=1,0,5 seed=7", fails=True)
    assert trainings(printed) == 1
    assert "decode.beam is 0" in printed
    assert [run.data.params["decode.beam"] for run in swept.tracked() if run.data.params["seed"] == "7"] == ["1", "5"]


def test_an_ensemble_reuses_its_first_member_and_rescores_another_models_lists(swept):
    printed = swept.run(f"{TRAIN} train.members=2 rescore.lists_from=memory rescore.n_best=3 run_dir=runs/both")
    assert printed.count("train: attn") == 1
    assert len(json.loads((swept.root / "runs/both/model/model.json").read_text())["members"]) == 2
    assert {"bleu_oracle", "bleu_before_rescoring"} <= swept.tracked()[-1].data.metrics.keys()


def test_own_files_with_own_vectors_are_read_and_a_run_dir_with_other_files_is_kept(swept):
    (swept.root / "mine").mkdir()
    (swept.root / "mine/glove.txt").write_text("the" + " 0.5 1" * 4 + "\n")
    own = "data=files data.train=sample/phrasebook.tsv data.max_pairs=200 vectors=files vectors.source=mine/glove.txt"
    assert "holds other files" in swept.run(f"{TRAIN} {own} run_dir=mine", fails=True)
    swept.run(f"{TRAIN} {own} run_dir=runs/mine")
    assert json.loads((swept.root / "runs/mine/run.json").read_text())["vector_coverage"]["source"]["running_text"] > 0


def test_the_report_is_written_from_the_tracked_runs_also_after_the_project_has_moved(swept):
    swept.run(f"mv {swept.root} {swept.root}-moved && cd {swept.root}-moved && metaphrase report; mv $PWD {swept.root}")
    assert "bilstm-sample" in (swept.root / "report/index.html").read_text(encoding="utf-8")
    assert "p = " in swept.run("metaphrase compare runs/attn-* runs/bilstm-*")


def test_a_transformer_starts_from_a_parent_and_its_extra_pairs_avoid_the_test_part(swept):
    small = f"{TRAIN} model=transformer model.feed_forward=16"
    swept.run(f"{small} run_dir=runs/parent")
    reference = (swept.root / "runs/parent/translations.tsv").read_text(encoding="utf-8").split("\n")[1].split("\t")[1]
    (swept.root / "mono.txt").write_text(f"{reference}\nΜια νέα πρόταση.\n", encoding="utf-8")
    (swept.root / "synonyms.txt").write_text("the, ye\n")
    extra = "augment.monolingual=mono.txt augment.synonym_list=synonyms.txt augment.synonym_share=0.05"
    printed = swept.run(f"{small} train.start_from=runs/parent {extra}")
    assert trainings(printed) == 2
    assert "11 extra pairs" in printed


def test_the_best_recipe_takes_turns_with_two_architectures_for_as_long_as_it_may(swept):
    def members(minutes):
        swept.run(f"{TRAIN} recipe=best train.members=3 train.epochs=1 train.minutes={minutes} run_dir=runs/best")
        described = json.loads((swept.root / "runs/best/model/model.json").read_text())
        return [each["name"] for each in described["members"]]

    assert members(5) == ["transformer", "attn", "transformer"]
    assert members(0.0001) == ["transformer"]


def test_a_runs_model_can_be_registered_loaded_by_mlflow_and_named_by_its_run(swept, monkeypatch):
    run = swept.tracked()[0].info.run_id
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{swept.root / 'mlflow.db'}")
    import mlflow

    mlflow.register_model(f"runs:/{run}/model", "mine")
    [expected] = mlflow.pyfunc.load_model("models:/mine/1").predict(["We need money."])
    assert expected
    for name in (run, "models:/mine/1"):
        assert swept.run(f"echo We need money. | metaphrase translate {name}") == f"{expected}\n"


def test_a_label_cannot_pass_for_a_choice_nor_a_misspelt_list_maker_wait_for_training(swept):
    assert "Write model=bilstm" in swept.run(f"{TRAIN} model.name=bilstm", fails=True)
    printed = swept.run(f"{TRAIN} rescore.lists_from=gur seed=11", fails=True)
    assert "Did you mean 'gru'" in printed
    assert trainings(printed) == 0


def test_a_run_that_missed_mlflow_is_whole_and_can_be_logged_later(swept):
    address = f"http://someone:secret@127.0.0.1:{free_port()}"
    environment = f"MLFLOW_TRACKING_URI={address} MLFLOW_HTTP_REQUEST_MAX_RETRIES=0"
    printed = swept.run(f"{environment} {TRAIN} seed=9 run_dir=runs/missed")
    assert "MLflow failed" in printed
    assert "secret" not in printed
    swept.run("metaphrase log runs/missed runs/missed")
    [run] = (run for run in swept.tracked() if run.data.params["seed"] == "9")
    assert run.info.status == "FINISHED"
