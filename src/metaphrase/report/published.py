"""The tables of the thesis and of the slides: each published figure beside the measured one."""

import ast
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from metaphrase import run_folder
from metaphrase.evaluation.figures import as_png, line_figure
from metaphrase.evaluation.metrics import bleu_by_length
from metaphrase.report.runs import (
    Run,
    Section,
    differences,
    grouped,
    method_of,
    over_seeds,
    saved_figures,
    score,
    spread,
)
from metaphrase.report.tables import Cell, Number, Table

Rows = Mapping[str, Mapping[str, str]]  # each row's settings, as conf/ defines them
Columns = Callable[[Mapping[str, str], Sequence[Run]], dict[str, Cell]]

THESIS_TABLES = {
    "t5_1": "Table 5.1: seq2seq on Tatoeba",
    "t5_2": "Table 5.2: seq2seq on the EU corpus",
    "t5_3": "Table 5.3: a bidirectional encoder",
    "t5_4": "Table 5.4: attention, on Tatoeba",
}
THESIS_NOTE = (
    "BLEU is bleu_thesis: lower-cased words with their punctuation, one reference. A row with a substitution "
    "is another experiment than the published one, and no match is claimed for it."
)
SLIDES_TABLES = {"s1": "Slides: direct translation", "s2": "Slides: rescoring another model's lists"}
SLIDES_NOTE = (
    "Every row is a substitution: the published models have 4 layers of 1,000 cells and 12 million WMT'14 pairs. "
    "Only the order of the rows can be compared, and no match is claimed."
)
RESCORING_NOTE = " The published lists are a phrase-based system's 1,000 best, with an oracle of about 45."
# The thesis shows its first two sentences for seq2seq, and the other two with attention.
EXAMPLES = {"t5_1_1": slice(0, 2), "t5_4_1": slice(2, 4)}


def thesis(runs: Sequence[Run], rows: Rows) -> Section:
    def columns(row: Mapping[str, str], seeds: Sequence[Run]) -> dict[str, Cell]:
        keys = {"corpus": "data", "batch": "train.batch_size", "epochs": "train.epochs", "units": "model.units"}
        keys |= {"penalty": "train.penalty", "optimiser": "train.optimizer"}
        return {name: row[key].removesuffix(".0") for name, key in keys.items()} | {
            "published BLEU": Number(float(row["published.bleu"])),
            "measured BLEU": score(seeds, "bleu_thesis"),
            "published accuracy": Number(float(row["published.accuracy"]), digits=3),
            "measured accuracy": score(seeds, "accuracy", 3),
        }

    tables = [_rows_table(*each, THESIS_NOTE, runs, rows, columns, "bleu_thesis") for each in THESIS_TABLES.items()]
    by_row = _nearest_to_rows(runs, rows)
    figures: dict[str, bytes] = {}
    for row, names in (("t5_1_1", ["lengths-*"]), ("t5_2_1", ["lengths-*"]), ("t5_3_1", ["training"])):
        figures |= saved_figures(by_row[row], *names) if row in by_row else {}
    text = "Petrou 2020, English to Greek: a random 80/20 split, the printed epochs and greedy search."
    return Section("The thesis", text, [*tables, _examples(by_row)], figures)


def slides(runs: Sequence[Run], rows: Rows) -> Section:
    def columns(row: Mapping[str, str], seeds: Sequence[Run]) -> dict[str, Cell]:
        measured = {"measured BLEU": "bleu", "before rescoring": "bleu_before_rescoring", "oracle": "bleu_oracle"}
        described: dict[str, Cell] = {
            "models": f"{row['train.members']} {'reversed' if row['model.reverse_source'] == 'True' else 'forward'}",
            "beam": row["decode.beam"] if row["rescore.lists_from"] == "None" else "",
            "published BLEU": Number(float(row["published.bleu"]), digits=2),
        }
        return described | {name: score(seeds, key) for name, key in measured.items()}

    tables = [
        _rows_table(name, title, SLIDES_NOTE + RESCORING_NOTE * (name == "s2"), runs, rows, columns, "bleu")
        for name, title in SLIDES_TABLES.items()
    ]
    by_row, figures = _nearest_to_rows(runs, rows), {}
    shown = {"s1_1": "one forward", "s1_2": "one reversed", "s1_6": "five reversed"}
    if lines := {
        f"{label}: {by_row[row].name}": bleu_by_length(by_row[row].outputs)
        for row, label in shown.items()
        if row in by_row
    }:
        figures["BLEU by sentence length"] = as_png(line_figure({"BLEU": lines}, "source words"))
    figures |= saved_figures(by_row["s1_2"], "sentence-map") if "s1_2" in by_row else {}
    return Section("The slides", "Zakeri 2018, on Sutskever, Vinyals and Le 2014: English to French.", tables, figures)


def _nearest_to_rows(runs: Sequence[Run], rows: Rows) -> dict[str, Run]:
    """For each row, the run with the fewest substitutions, which its name then lists."""
    nearest = {}
    for row, own in grouped(
        (run for run in runs if run.settings["row"] in rows), lambda run: run.settings["row"]
    ).items():
        changes = [differences(run.method, method_of(rows[row])) for run in own]
        changed, run = min(zip(changes, own, strict=True), key=lambda each: each[0].count("="))
        nearest[row] = replace(run, name=f"{row} ({changed})" if changed else row)
    return nearest


def _rows_table(
    prefix: str, title: str, note: str, runs: Sequence[Run], rows: Rows, columns: Columns, measure: str
) -> Table:
    """Empty until one of its rows has run."""
    lines: list[dict[str, Cell]] = []
    own = {name: row for name, row in rows.items() if name.startswith(prefix)}
    for name, row in own.items() if any(run.settings["row"] in own for run in runs) else ():
        for seeds in over_seeds(run for run in runs if run.settings["row"] == name) or [[]]:
            remark = differences(seeds[0].method, method_of(row)) if seeds else "not run"
            lines.append({"row": name} | columns(row, seeds) | spread(seeds, measure))
            lines[-1]["substitutions"] = remark
    return Table(prefix, title, note, lines)


def _examples(by_row: Mapping[str, Run]) -> Table:
    lines: list[dict[str, Cell]] = []
    for run, chosen in ((by_row[row], chosen) for row, chosen in EXAMPLES.items() if row in by_row):
        sources = ast.literal_eval(run.settings["evaluate.examples"])[chosen]
        for line in run_folder.read_table(run.folder / run_folder.EXAMPLES):
            if line["source"] in sources:
                lines.append(
                    {
                        "model": run.settings["model"],
                        "run": run.name,
                        **line,
                        "score": Number(float(line["score"]), digits=3),
                    }
                )
    note = "Scores are log-probabilities, as decode.score sets them. The thesis's are positive, and cannot be compared."
    return Table("t5_5", "Table 5.5: greedy search and the beam's five best", note, lines)
