import re
import shutil

import pytest
import yaml
from conftest import ROOT

from metaphrase.errors import UserError
from metaphrase.pipeline.compose import compose
from metaphrase.pipeline.settings import defaults, flattened

GROUPS = ("data", "model", "recipe", "vectors", "row", "sweep")


@pytest.fixture
def settings(tmp_path):
    shutil.copytree(ROOT / "conf", tmp_path / "conf")

    def composed(*overrides, params="", encoding="utf-8"):
        (tmp_path / "params.yaml").write_text(params, encoding=encoding)
        return compose(tmp_path, overrides)

    return composed


def test_the_thesiss_models_have_the_settings_of_tables_4_1_to_4_4(settings):
    def line(name):
        s = settings(f"model={name}")
        assert (s.train.optimizer, s.train.learning_rate, s.train.batch_size, s.model.embedding) == (
            "adam",
            0.01,
            64,
            100,
        )
        return s.model.units, s.train.penalty, s.train.bias_penalty, s.model.dropout, s.train.epochs, s.decode.beam

    assert line("seq2seq") == (256, "l2", 0.0001, 0.05, 12, 1)
    assert line("bilstm") == (512, "l2", 0, 0.05, 14, 1)
    assert line("attn") == (512, "none", 0, 0.1, 23, 1)
    assert line("beam") == (256, "l2", 0.0001, 0.05, 23, 5)


def test_layers_are_conf_then_params_then_a_row_then_the_command_line(settings):
    params = "model: bilstm\ntrain: {epochs: 3}\ndecode: {beam: null}"
    assert (settings(params=params).model.name, settings(params=params).train.epochs) == ("bilstm", 3)
    assert settings("model=beam", params=params).decode.beam == 5
    for row in (settings("row=t5_1_2", params=params), settings(params=f"{params}\nrow: t5_1_2")):
        assert (row.model.name, row.train.epochs, row.data.split, row.published.bleu) == ("seq2seq", 35, "random", 20.9)
    changed = settings("row=t5_2_1", "data=ecdc", "vectors=corpus", "train.epochs=1", params=params)
    assert (changed.data.corpora, changed.vectors.source, changed.train.epochs) == (("ecdc",), "corpus", 1)


def test_quick_and_best_choose_the_architecture_unless_one_is_named(settings):
    assert [settings(f"recipe={name}").model.name for name in ("quick", "best")] == ["attn", "mixed"]
    for named in (settings("recipe=best", "model=attn"), settings("recipe=best", params="model: attn")):
        assert (named.model.name, named.train.partner) == ("attn", None)


def test_keys_under_a_choice_count_only_while_it_is_chosen(settings):
    params = "model: {name: attn, layers: 2}\ndata: {name: files, train: mine.tsv}\nvectors: {name: files, source: v}"
    own, row = settings(params=params), settings("row=t5_1_1", params=params)
    assert (own.model.layers, own.data.train, own.vectors.source) == (2, "mine.tsv", "v")
    assert (row.model.layers, row.data.train, row.vectors.source) == (1, None, "pretrained")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_params_may_name_own_files_whose_names_stay_text(settings, encoding):
    params = "data:\r\n  name: files\r\n  train: μνήμη ${oc.env:HOME}.tmx\r\n"
    assert settings(params=params, encoding=encoding).data.train == "μνήμη ${oc.env:HOME}.tmx"


def test_norwegians_code_is_no_truth_value_and_a_date_is_text(settings):
    assert settings(params="run_dir: 2027-01-04").run_dir == "2027-01-04"
    assert settings(params="data: {name: tatoeba, target: no}").data.target == "no"


@pytest.mark.parametrize(
    ("override", "params", "message"),
    [
        ("train.epoch=3", "", "Did you mean 'train.epochs'"),
        ("+train.epoch=3", "", "Did you mean 'train.epochs'"),
        ("seed=1", "train: {epoch: 3}", "Did you mean 'train.epochs'"),
        ("model=bilsmt", "", "Did you mean 'bilstm'"),
        ("seed=1", "model: bilsmt", "Did you mean 'bilstm'"),
        ("train.optimizer=adma", "", "Did you mean 'adam'"),
        ("model.dropout=1.5", "", "model.dropout is 1.5. It should be less than 1"),
        ("data=files", "", "needs data.train"),
        ("data.train=mine.tsv", "", "goes with data=files"),
        ("seed=1", "data: {target: fr}", "names no corpus"),
        ("seed=1", "seed: 1\nseed: 2", "second time on line 2"),
        ("seed=1", "sweep: grid", "no setting of params.yaml"),
        ("data.corpora=[ecdc]", "", "goes with data=combined"),
        ("seed=1", "model: [", "cannot be read"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_remedy(settings, override, params, message):
    with pytest.raises(UserError, match=re.escape(message)):
        settings(override, params=params)


def test_every_choice_in_conf_composes_under_its_own_name(settings):
    for group in GROUPS:
        for name in {path.stem for path in (ROOT / "conf" / group).iterdir()} - {"files", "auto"}:
            chosen = getattr(settings(f"{group}={name}"), group)
            assert getattr(chosen, "name", chosen) == name


def test_some_stage_depends_on_every_setting():
    stages = yaml.safe_load((ROOT / "dvc.yaml").read_text())["stages"].values()
    assert set(defaults()) <= {
        key for stage in stages for each in stage.get("params", ()) for key in each["resolved.yaml"]
    }


def test_the_manual_lists_every_setting():
    listed = set(re.findall(r"`([\w.]+)`", (ROOT / "docs/settings.md").read_text(encoding="utf-8")))
    assert {key.removesuffix(".name") for key, _ in flattened(defaults())} <= listed
