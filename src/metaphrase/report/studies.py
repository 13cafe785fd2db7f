"""The named sweeps, and what the random split hides."""

from collections.abc import Mapping, Sequence
from statistics import mean

from metaphrase.evaluation.figures import as_png, line_figure
from metaphrase.evaluation.significance import student_interval
from metaphrase.report.runs import Run, Section, grouped, over_seeds, score, spread, typical
from metaphrase.report.tables import Cell, Number, Table


def leak(runs: Sequence[Run]) -> Section:
    lines: list[dict[str, Cell]] = [
        {
            "run": seeds[0].name,
            **_keys(seeds[0], ("data", "vectors", "train.epochs")),
            "test pairs seen, %": Number(100 * mean(run.scores["test_leak"] for run in seeds), digits=0),
            **_scores(seeds, {"BLEU, all": "bleu", "BLEU, seen": "bleu_seen", "BLEU, unseen": "bleu_unseen"}),
        }
        for seeds in over_seeds(sorted((run for run in runs if "bleu_seen" in run.scores), key=lambda run: run.name))
    ]
    text = "A random split puts translations of one sentence on both sides, and a model is rewarded for recalling them."
    table = Table("leak", "Test sentences whose source was, and was not, in training", "Standard BLEU.", lines)
    return Section("What the random split hides", text, [table])


def grid(runs: Sequence[Run]) -> Section:
    measures = {"validation BLEU": "valid_bleu", "BLEU": "bleu", "accuracy": "accuracy"}
    own = sorted(_of_sweep(runs, "grid"), key=lambda run: -run.scores.get("valid_bleu", 0))
    table = Table("grid", "The thesis's grid", "In order of validation BLEU.", _varied_lines(own, measures))
    return Section("The grid", "Units, penalty, optimiser, batch and vector size.", [table])


def beam_width(runs: Sequence[Run]) -> Section:
    own = sorted(_of_sweep(runs, "beam_width"), key=lambda run: (run.name, run.settings["decode.score"], _beam(run)))
    shown = ("model", "decode.score", "decode.beam")
    lines = [_keys(seeds[0], shown) | _scores(seeds, {"BLEU": "bleu", "chrF": "chrf"}) for seeds in over_seeds(own)]
    curves = {
        label: [(_beam(seeds[0]), mean(run.scores["bleu"] for run in seeds)) for seeds in over_seeds(group)]
        for label, group in grouped(own, lambda run: f"{run.name}, {run.settings['decode.score']}").items()
    }
    figures = {"BLEU against beam width": as_png(line_figure({"BLEU": curves}, "beam width"))} if own else {}
    table = Table("beam_width", "BLEU against beam width", "sum is equation 2.13, and mean is 2.14.", lines)
    return Section("Beam search", "One trained model each, searched in several ways.", [table], figures)


def padding(runs: Sequence[Run]) -> Section:
    own = _of_sweep(runs, "padding")
    corpora = [name for name in ("tatoeba", "eu", "ecdc") if any(f"bleu_{name}" in run.scores for run in own)]
    measures = {f"BLEU, {name}": f"bleu_{name}" for name in corpora}
    note = "The encoder reads padding up to model.unmasked_padding, and the loss counts it up to train's."
    if "ecdc" in corpora:
        note += " ECDC stands in for the thesis's EU corpus."
    table = Table("padding", "Both corpora together, with and without padding", note, _varied_lines(own, measures))
    return Section("Padding", "The thesis blames padding for its failure on both corpora together.", [table])


def reversal(runs: Sequence[Run]) -> Section:
    lines: list[dict[str, Cell]] = []
    for group in grouped(_of_sweep(runs, "reversal"), _apart_from_reversal).values():
        by_way = {(run.settings["model.reverse_source"] == "True", run.settings["seed"]): run for run in group}
        paired = [
            (by_way[False, seed], run) for (turned, seed), run in by_way.items() if turned and (False, seed) in by_way
        ]
        for measure in ("bleu", "chrf", "perplexity") if len(paired) > 1 else ():
            forward, turned = zip(*paired, strict=True)
            change = student_interval([after.scores[measure] - before.scores[measure] for before, after in paired])
            lines.append(
                _keys(group[0], ("data.target", "model"))
                | {"measure": measure, "seeds": Number(len(paired), digits=0)}
                | {"forward": score(forward, measure, 2), "reversed": score(turned, measure, 2)}
                | {"difference": Number(change.mean, change.margin, 2)}
                | {"differs from 0": "yes" if abs(change.mean) > change.margin else "no"}
            )
    note = "The difference has Student's 95% interval over paired seeds, on one test set and one training set."
    table = Table("reversal", "Reading the source backwards", note, lines)
    return Section("Reversal into Persian", "The slides' open question.", [table])


def _of_sweep(runs: Sequence[Run], name: str) -> list[Run]:
    return [run for run in runs if run.settings["sweep"] == name]


def _beam(run: Run) -> int:
    return int(run.settings["decode.beam"])


def _apart_from_reversal(run: Run) -> str:
    return str(run.method | {"model.reverse_source": ""})


def _keys(run: Run, keys: Sequence[str]) -> dict[str, Cell]:
    return {key: run.settings.get(key, "") for key in keys}


def _scores(seeds: Sequence[Run], measures: Mapping[str, str]) -> dict[str, Cell]:
    return {title: score(seeds, name, 3 if name == "accuracy" else 1) for title, name in measures.items()} | spread(
        seeds
    )


def _varied_lines(runs: Sequence[Run], measures: Mapping[str, str]) -> list[dict[str, Cell]]:
    varied = list(typical(runs))
    return [_keys(seeds[0], varied) | _scores(seeds, measures) for seeds in over_seeds(runs)]
