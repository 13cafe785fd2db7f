import csv

import numpy as np
import pytest

from metaphrase.evaluation.figures import as_png, sentence_map
from metaphrase.pipeline.settings import defaults
from metaphrase.pipeline.tracking import parameters
from metaphrase.report.page import write_report
from metaphrase.report.runs import Run
from metaphrase.report.tables import Number, Table
from metaphrase.run_folder import EXAMPLES, TRANSLATIONS, write_table

HOSTILE = "=<script>alert(1)</script> | \\input{x} $a_b$ ${seed}"
PERSIAN = "می\u200cروم."
ROW = parameters(defaults()) | {"row": "t5_1_1", "published.bleu": "22.4", "published.accuracy": "0.423"}


@pytest.fixture
def run(tmp_path):
    def made(bleu, settings, reference="a b c d"):
        folder = tmp_path / f"run{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        write_table(folder / TRANSLATIONS, ("source", "reference", "translation"), [("s", reference, "a b c d")])
        write_table(folder / EXAMPLES, ("source", "search", "translation", "score"), [(HOSTILE, "beam 1", PERSIAN, -1)])
        scores = dict.fromkeys(("bleu", "bleu_thesis", "chrf", "perplexity"), bleu) | {"bleu_margin": 1.5}
        return Run("name", parameters(defaults()) | settings, scores, folder)

    return made


def tables(runs, folder, pattern):
    write_report(runs, {"t5_1_1": ROW, "t5_1_2": ROW | {"row": "t5_1_2"}}, folder / "report")
    paths = (folder / "report/tables").glob(f"{pattern}.csv")
    return [list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())) for path in paths]


def test_a_row_stands_beside_its_published_figure_with_its_substitutions(run, tmp_path):
    measured = run(21.0, ROW | {"vectors": "none", "vectors.source": "none", "seed": "3"})
    [[first, second]] = tables([measured], tmp_path, "t5_1")
    assert (first["published BLEU"], first["measured BLEU"], first["substitutions"]) == ("22.4", "21.0", "vectors=none")
    assert (second["measured BLEU"], second["substitutions"]) == ("", "not run")


def test_seeds_are_grouped_and_only_runs_on_one_test_set_stand_together(run, tmp_path):
    runs = [run(10, {"seed": "1"}), run(12, {"seed": "2"}), run(5, {"model.units": "8"}), run(50, {}, "other")]
    apart, [seeds, small] = sorted(tables(runs, tmp_path, "runs_??????"), key=len)
    assert [line["BLEU"] for line in apart] == ["50.0"]
    assert (seeds["BLEU"], seeds["BLEU margin"], seeds["seeds"], seeds["s.d. over seeds"]) == (
        "11.0",
        "1.5",
        "2",
        "1.41",
    )
    assert (small["settings"], small["p"]) == ("model.units=8", "1.000")


def test_runs_on_different_training_data_are_no_seeds_of_each_other(run, tmp_path):
    [lines] = tables([run(5, {"data_hash": "a"}), run(19, {"data_hash": "b"})], tmp_path, "runs_??????")
    assert [line["BLEU"] for line in lines] == ["19.0", "5.0"]


def test_reversal_is_judged_on_differences_between_paired_seeds(run, tmp_path):
    scores = {("False", "1"): 10, ("False", "2"): 20, ("True", "1"): 11, ("True", "2"): 21.1}
    runs = [
        run(v, {"sweep": "reversal", "model.reverse_source": way, "seed": seed}) for (way, seed), v in scores.items()
    ]
    [[bleu, *_]] = tables(runs, tmp_path, "reversal")
    assert (bleu["difference"], bleu["difference margin"], bleu["differs from 0"]) == ("1.05", "0.64", "yes")


def test_a_sentence_stays_text_in_every_format():
    table = Table("name", "Title", "", [{"text": HOSTILE, "score": Number(-1.5)}])
    assert table.csv().splitlines()[1] == f"'{HOSTILE},-1.5"
    assert r"| =\<script\>alert(1)\</script\> \| \\input{x} \$a_b\$ \${seed} | -1.5 |" in table.markdown()
    assert r"\textbar{} \textbackslash{}input\{x\} \$a\_b\$ \$\{seed\} & -1.5 \\" in table.latex()


def test_a_sentence_with_dollar_signs_is_no_formula_in_a_figure():
    assert as_png(sentence_map([r"$\broken{$", "b", "c"], np.eye(3))).startswith(b"\x89PNG")


def test_the_page_asks_for_nothing_and_shows_text_as_text_and_persian_right_to_left(run, tmp_path, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    address = write_report([run(10, {})], {}, tmp_path / "report").as_uri()
    page.goto(address)
    assert requests == [address]
    assert page.get_by_text(HOSTILE).is_visible()
    assert page.get_by_text(PERSIAN).evaluate("cell => getComputedStyle(cell).direction") == "rtl"
