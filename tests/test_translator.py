import json
import shutil
import subprocess
import sys

import pytest
from conftest import STORED
from toys import COUNTING, train_toy

from metaphrase import Translator
from metaphrase.corpus.pairs import Pair
from metaphrase.errors import UserError
from metaphrase.search.n_best import Translation, from_moses, to_moses
from metaphrase.search.settings import SearchSettings


@pytest.fixture(scope="module")
def translator():
    return Translator.load(STORED, precision="fp32")


def test_a_model_stored_in_format_1_still_translates(translator):
    assert translator.translate(["Three one.", "", " \t", "four TWO two."]) == ["Τρία ένα.", "", "", "Τέσσερα δύο δύο."]


def test_a_line_far_longer_than_any_in_training_is_translated_whole(translator):
    assert translator.translate(["One two. Three four one. " * 20]) == [" ".join(["Ένα δύο. Τρία τέσσερα ένα."] * 20)]


def test_the_beam_widens_to_the_n_best_asked_for(translator):
    [found] = translator.n_best(["One two."], SearchSettings(beam=1, n_best=4))
    assert len({each.text for each in found}) == 4
    assert found == sorted(found, key=lambda each: -each.score)


def test_an_alignment_has_a_weight_for_each_pair_of_tokens(translator):
    alignment = translator.align(Pair("One two three.", "Ένα δύο τρία."))
    assert alignment.target_tokens == ["ένα", "δύο", "τρία", ".", "</s>"]
    assert alignment.weights.shape == (5, len(alignment.source_tokens))


def test_rescoring_weighs_the_models_score_against_the_lists_own(translator):
    lists = [[Translation("Δύο δύο.", -0.1), Translation("Ένα δύο.", -0.2)]]
    winners = [translator.rescore(["One two."], lists, weight)[0][0].text for weight in (0, 0.5)]
    assert winners == ["Δύο δύο.", "Ένα δύο."]


def test_moses_lists_read_back_and_other_systems_fields_are_skipped():
    lists = [[Translation("a ||| b", -1.5), Translation("12", -2.0)], [Translation("γ", -3.0)]]
    assert from_moses(to_moses(lists).splitlines(), 2, "lists") == lists
    assert from_moses(["0 ||| a b  ||| LM0= -7 TM0= 1 2 ||| -4.5 ||| 0-0 1-1"], 1, "x") == [[Translation("a b", -4.5)]]
    with pytest.raises(UserError, match="no translation of source 1"):
        from_moses(["0 ||| a ||| f= 1 ||| 1"], 2, "lists")


def test_models_of_any_architecture_form_an_ensemble_if_they_share_a_vocabulary(tmp_path):
    train_toy()[0].save(tmp_path / "attn")
    train_toy(model={"cell": "gru", "attention": "none", "reverse_source": True})[0].save(tmp_path / "gru")
    train_toy(COUNTING[:2], epochs=1)[0].save(tmp_path / "other")
    assert Translator.load(tmp_path / "attn", tmp_path / "gru").translate(["Two one."]) == ["Δύο ένα."]
    with pytest.raises(UserError, match="different vocabularies"):
        Translator.load(tmp_path / "attn", tmp_path / "other")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("model.json", json.dumps({"format": 99}), "format 99"),
        ("model.json", "[", "damaged"),
        ("weights-0.safetensors", "cut", "damaged"),
        ("model.json", None, "no model folder"),
    ],
)
def test_a_folder_that_cannot_be_loaded_says_why(tmp_path, name, content, cause):
    folder = shutil.copytree(STORED, tmp_path / "model")
    (folder / name).write_text(content) if content else (folder / name).unlink()
    with pytest.raises(UserError, match=cause):
        Translator.load(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_translate_gives_as_many_lines_as_it_takes(command, encoding):
    given = "One.\r\n\r\nTwo\u2028three.".encode(encoding)
    assert command("translate", STORED, given=given).out == "Ένα.\n\nΔύο τρία.\n"


def test_translate_names_the_option_for_a_code_page(command):
    with pytest.raises(SystemExit, match="--encoding"):
        command("translate", STORED, given="Ένα".encode("cp1253"))


def test_translates_n_best_lists_can_be_rescored(command, tmp_path):
    (tmp_path / "sources").write_text("One two three.\nFour four two.\n")
    (tmp_path / "references").write_text("Ένα δύο τρία.\nΤέσσερα τέσσερα δύο.\n", encoding="utf-8")
    lists = command("translate", STORED, "--n-best", 3, given=(tmp_path / "sources").read_bytes()).out
    (tmp_path / "lists").write_text(lists, encoding="utf-8")
    printed = command(
        "rescore", STORED, *(f"--{name}={tmp_path / name}" for name in ("sources", "lists", "references"))
    )
    assert [line[0] for line in lists.splitlines()] == list("000111")
    assert printed.out == (tmp_path / "references").read_text(encoding="utf-8")
    assert "BLEU oracle: 100.0" in printed.err


def test_corpus_prints_pairs_as_read_and_counts_on_standard_error(command, tmp_path):
    (tmp_path / "pairs.tsv").write_text("Go.\tΠάμε.\nGo.\tΠάμε.\nStop.\t\n", encoding="utf-8")
    printed = command("corpus", tmp_path / "pairs.tsv")
    assert printed.out == "Go.\tΠάμε.\n" * 2
    assert printed.err.startswith("2 pairs; 1 dropped")


def test_a_pipe_is_answered_line_by_line_with_no_pipeline_library_loaded():
    script = (
        "import sys; sys.modules.update(hydra=None, mlflow=None, dvc=None); from metaphrase.cli import main; main()"
    )
    arguments = [sys.executable, "-c", script, "translate", STORED]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        for source, translation in (("One.", "Ένα.\n"), ("Two.", "Δύο.\n")):
            print(source, file=process.stdin, flush=True)
            assert process.stdout.readline() == translation


def test_files_are_translated_in_turn_and_a_corpus_is_scored(command, tmp_path):
    (tmp_path / "first").write_text("Three one.\r\n\r\n", encoding="utf-16")
    (tmp_path / "second").write_text("Two.")
    printed = command("translate", STORED, "--input", tmp_path / "first", tmp_path / "second").out
    assert printed == "Τρία ένα.\n\nΔύο.\n"
    (tmp_path / "corpus.csv").write_text("el,en\nΤέσσερα δύο δύο.,Four two two.\n", encoding="utf-8")
    scores = json.loads(command("evaluate", STORED, tmp_path / "corpus.csv").out)
    assert (scores["bleu"], scores["accuracy"]) == (100, 1)


def test_a_given_translation_scores_as_it_does_in_the_n_best_list(translator):
    [listed] = translator.n_best(["Three one."], SearchSettings(n_best=2))
    assert translator.score(["Three one."], [listed[0].text]) == pytest.approx([listed[0].score], abs=1e-4)
