"""What the subcommands do. Each imports what it needs, so that the others start at once."""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, cast

from metaphrase.errors import UserError

if TYPE_CHECKING:
    from metaphrase.corpus.pairs import Pair
    from metaphrase.translator import Translator

# Enough to fill batches with lines of one length, and few enough for progress to show.
LINES_AT_ONCE = 5000


def translate(options: argparse.Namespace) -> None:
    from metaphrase.console import progress_bar
    from metaphrase.corpus.streams import read_lines
    from metaphrase.search.n_best import to_moses
    from metaphrase.text.incoming import incoming_lines

    if options.input:
        lines = [line for file in options.input for line in read_lines(file, options.encoding)]
        total, arriving = len(lines), iter([lines])
    else:
        total, arriving = None, incoming_lines(cast(io.BufferedIOBase, sys.stdin.buffer), options.encoding)
    translator, done = _load(options), 0
    with progress_bar(hidden=sys.stdout.isatty()) as bar:
        task = bar.add_task("translating", total=total)
        for lines in (each[n : n + LINES_AT_ONCE] for each in arriving for n in range(0, len(each), LINES_AT_ONCE)):
            lists = translator.n_best(lines)
            _write(to_moses(lists, done) if options.n_best else "".join(f"{best.text}\n" for best, *_ in lists))
            done += len(lines)
            bar.update(task, completed=done, description=f"{done:,} lines")


def evaluate(options: argparse.Namespace) -> None:
    from metaphrase.evaluation.scores import main_scores

    translator = _load(options)
    pairs = _read_pairs(options.corpus, *translator.languages, options)
    scores, _ = main_scores(pairs, translator.translate([pair.source for pair in pairs]))
    _write(json.dumps({name: round(value, 4) for name, value in scores.items()}) + "\n")


def serve(options: argparse.Namespace) -> None:
    from metaphrase.serving.app import serve

    serve(_load(options), options.host, options.port)


def export(options: argparse.Namespace) -> None:
    from metaphrase.export import export
    from metaphrase.model_folder import TrainedModel

    with _folders([options.model]) as folders:
        export(TrainedModel.load(*folders), options.folder, options.quantization)


def corpus(options: argparse.Namespace) -> None:
    pairs = _read_pairs(options.file, options.source, options.target, options)
    _write("".join(f"{pair.source}\t{pair.target}\n" for pair in pairs))


def rescore(options: argparse.Namespace) -> None:
    from metaphrase.corpus.pairs import Pair, normalise
    from metaphrase.corpus.streams import read_lines
    from metaphrase.evaluation.metrics import Outputs, oracle
    from metaphrase.evaluation.significance import shown
    from metaphrase.search.n_best import from_moses, ranked

    sources = read_lines(options.sources, options.encoding)
    references = read_lines(options.references, options.encoding) if options.references else []
    if options.references and len(references) != len(sources):
        raise UserError(f"There are {len(sources):,} sources and {len(references):,} references.")
    before = from_moses(read_lines(options.lists, options.encoding), len(sources), str(options.lists))
    after = _load(options).rescore(sources, before, options.weight)
    _write("".join(f"{best.text}\n" for best, *_ in after))
    if references:
        pairs = [Pair(*map(normalise, pair)) for pair in zip(sources, references, strict=True)]
        texts = {pair.source: [each.text for each in listed] for pair, listed in zip(pairs, after, strict=True)}
        rescored = Outputs.group(pairs, [best.text for best, *_ in after])
        given = Outputs.group(pairs, [ranked(listed)[0].text for listed in before])
        for name, outputs in {"before": given, "after": rescored, "oracle": oracle(rescored, texts)}.items():
            print(f"BLEU {name}: {shown(outputs.bleu())}", file=sys.stderr)


def compare(options: argparse.Namespace) -> None:
    from metaphrase.evaluation.significance import paired_bootstrap, shown
    from metaphrase.run_folder import read_outputs, require_run

    folders = [options.baseline, *options.runs]
    outputs = [read_outputs(require_run(folder)) for folder in folders]
    verdicts = ["baseline", *(f"p = {p_value:.3f}" for p_value in paired_bootstrap(outputs[0], outputs[1:]))]
    for folder, each, verdict in zip(folders, outputs, verdicts, strict=True):
        _write(f"{folder}\tBLEU {shown(each.bleu())}\t{verdict}\n")


def report(options: argparse.Namespace) -> None:
    from metaphrase.pipeline.reporting import report

    root = _root()
    print(report(root, options.out or root / "report"))


def ui(options: argparse.Namespace) -> None:
    from metaphrase.pipeline.ui import serve_ui

    serve_ui(_root(), options.port, not options.no_browser)


def log(options: argparse.Namespace) -> None:
    from metaphrase.pipeline.finish import log_folder

    for folder in options.runs:
        log_folder(_root(), folder)


def init(options: argparse.Namespace) -> None:
    from metaphrase.pipeline.project import create

    create(options.folder)
    print(f"Next, in {options.folder}: dvc repro")


def clear(options: argparse.Namespace) -> None:
    from metaphrase.pipeline.project import clear_cache

    print(f"Freed {clear_cache(_root()) / 1e6:,.0f} MB")


def _read_pairs(file: Path, source: str, target: str, options: argparse.Namespace) -> "list[Pair]":
    from metaphrase.corpus.read import read_corpus
    from metaphrase.corpus.settings import ReadSettings

    columns = options.columns and tuple(int(each) if each.isdecimal() else each for each in options.columns)
    reading = read_corpus(file, ReadSettings(source, target, options.encoding, columns))
    print(reading.summary(), file=sys.stderr)
    return reading.pairs


@contextmanager
def _folders(models: list[str]) -> Iterator[list[Path]]:
    """Each is a folder, or is fetched from MLflow for as long as the block lasts."""
    with TemporaryDirectory() as scratch:
        folders = list(map(Path, models))
        for number, name in enumerate(models):
            if re.fullmatch(r"(runs|models):/.*|[0-9a-f]{32}", name) and not folders[number].exists():
                from metaphrase.pipeline.mlflow_model import download

                root = Path.cwd() if os.environ.get("MLFLOW_TRACKING_URI") else _root()
                folders[number] = download(name, root, Path(scratch) / str(number))
        yield folders


def _load(options: argparse.Namespace) -> "Translator":
    from metaphrase.hardware import keep_freed_memory
    from metaphrase.translator import Translator

    keep_freed_memory()
    with _folders(options.models) as folders:
        translator = Translator.load(*folders, device=options.device, precision=options.precision)
    given = {key: value for key in vars(translator.search) if (value := getattr(options, key, None)) is not None}
    translator.search = replace(translator.search, **given)
    return translator


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _root() -> Path:
    from metaphrase.pipeline.project import find_root

    return find_root()
