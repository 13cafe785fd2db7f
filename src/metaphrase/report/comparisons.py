"""All runs, side by side wherever they share a test set."""

from collections.abc import Sequence
from statistics import mean

from metaphrase import run_folder
from metaphrase.evaluation.significance import paired_bootstrap
from metaphrase.report.runs import (
    Run,
    Section,
    differences,
    grouped,
    over_seeds,
    saved_figures,
    score,
    spread,
    typical,
)
from metaphrase.report.tables import Cell, Number, Table


def comparisons(runs: Sequence[Run]) -> list[Section]:
    return [_on_one_test_set(group) for group in grouped(runs, lambda run: run.test_set).values()]


def _on_one_test_set(runs: Sequence[Run]) -> Section:
    groups = sorted(over_seeds(runs), key=lambda seeds: -mean(run.scores["bleu"] for run in seeds))
    best, usual = groups[0][0], typical([seeds[0] for seeds in groups])
    p_values = paired_bootstrap(best.outputs, [seeds[0].outputs for seeds in groups[1:]])
    lines: list[dict[str, Cell]] = [
        {"run": seeds[0].name, "BLEU": score(seeds, "bleu")}
        | spread(seeds)
        | {"p": "" if p_value is None else Number(p_value, digits=3), "chrF": score(seeds, "chrf")}
        | {"accuracy": score(seeds, "accuracy", 3), "validation BLEU": score(seeds, "valid_bleu")}
        | {"settings": differences(seeds[0].method, usual)}
        for seeds, p_value in zip(groups, [None, *p_values], strict=True)
    ]
    note = "p is sacrebleu's paired bootstrap against the first line, each by its lowest seed."
    if usual:
        note += " Where a line says nothing else: " + ", ".join(f"{key}={value}" for key, value in usual.items()) + "."
    examples: list[dict[str, Cell]] = [
        {"source": line["source"], "translation": line["translation"]}
        for line in run_folder.read_table(best.folder / run_folder.EXAMPLES)
        if line["search"] == "beam 1"
    ]
    data, languages = best.settings["data"], f"{best.settings['data.source']}–{best.settings['data.target']}"
    name = f"runs_{best.test_set[:6]}"
    tables = [
        Table(name, f"Runs on {data}, {languages}", note, lines),
        Table(f"{name}_examples", f"Translations by {best.name}", "The best of a beam of 5.", examples),
    ]
    text = f"One test set, of {len(best.outputs.sources):,} distinct sources."
    title = f"Runs: {data}, {languages}, {best.settings['data.split']} split"
    return Section(title, text, tables, saved_figures(best, "training", "attention-2", "bleu-by-length"))
