"""The `metaphrase` command. Each subcommand imports what it needs, so that the others start at once."""

import argparse
import io
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from metaphrase.errors import UserError, clear_exit

if TYPE_CHECKING:
    from metaphrase.translator import Translator


def translate(options: argparse.Namespace) -> None:
    from metaphrase.search.n_best import to_moses
    from metaphrase.text.incoming import incoming_lines

    translator, done = _load(options), 0
    for lines in incoming_lines(cast(io.BufferedIOBase, sys.stdin.buffer), options.encoding):
        if options.n_best:
            _write(to_moses(translator.n_best(lines), done))
        else:
            _write("".join(f"{text}\n" for text in translator.translate(lines)))
        done += len(lines)


def corpus(options: argparse.Namespace) -> None:
    from metaphrase.corpus.read import read_corpus
    from metaphrase.corpus.settings import ReadSettings

    columns = options.columns and tuple(int(each) if each.isdecimal() else each for each in options.columns)
    reading = read_corpus(options.file, ReadSettings(options.source, options.target, options.encoding, columns))
    _write("".join(f"{pair.source}\t{pair.target}\n" for pair in reading.pairs))
    print(reading.summary(), file=sys.stderr)


def rescore(options: argparse.Namespace) -> None:
    from metaphrase.corpus.pairs import Pair, normalise
    from metaphrase.corpus.streams import read_lines
    from metaphrase.evaluation.metrics import Outputs, oracle
    from metaphrase.evaluation.significance import bleu_margin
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
            print(f"BLEU {name}: {outputs.bleu().value:.1f} ± {bleu_margin(outputs):.1f}", file=sys.stderr)


def compare(options: argparse.Namespace) -> None:
    from metaphrase.evaluation.significance import bleu_margin, paired_bootstrap
    from metaphrase.run_folder import read_outputs, require_run

    folders = [options.baseline, *options.runs]
    outputs = [read_outputs(require_run(folder)) for folder in folders]
    verdicts = ["baseline", *(f"p = {p_value:.3f}" for p_value in paired_bootstrap(outputs[0], outputs[1:]))]
    for folder, each, verdict in zip(folders, outputs, verdicts, strict=True):
        _write(f"{folder}\tBLEU {each.bleu().value:.1f} ± {bleu_margin(each):.1f}\t{verdict}\n")


def report(options: argparse.Namespace) -> None:
    from metaphrase.pipeline.reporting import report

    root = _pipeline_root()
    print(report(root, options.out or root / "report"))


def ui(options: argparse.Namespace) -> None:
    from metaphrase.pipeline.ui import serve_ui

    serve_ui(_pipeline_root(), options.port, not options.no_browser)


def log(options: argparse.Namespace) -> None:
    from metaphrase.pipeline.finish import log_folder

    for folder in options.runs:
        log_folder(_pipeline_root(), folder)


def _load(options: argparse.Namespace) -> "Translator":
    from metaphrase.translator import Translator

    translator = Translator.load(*options.models, device=options.device, precision=options.precision)
    given = {key: value for key in vars(translator.search) if (value := getattr(options, key, None)) is not None}
    translator.search = replace(translator.search, **given)
    return translator


def _write(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def _pipeline_root() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "stages" / "train.py").is_file():
            return folder
    raise UserError("Run this in the pipeline's folder, the one with dvc.yaml and stages/.")


def _number(lowest: float, highest: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not lowest <= kind(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be from {lowest} to {highest}")
        return kind(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="metaphrase", description="Train and compare translation models.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], None], summary: str, example: str) -> Callable[..., object]:
        epilog = f"example: metaphrase {run.__name__} {example}"
        added = commands.add_parser(run.__name__, help=summary, description=summary, epilog=epilog)
        added.set_defaults(run=run)
        return added.add_argument

    def model_options(add: Callable[..., object]) -> None:
        add("models", nargs="+", type=Path, metavar="MODEL_DIR", help="a model or run folder; several are an ensemble")
        add("--score", choices=("sum", "mean"), help="summed log-probability, or its mean (default: as the run did)")
        add("--device", choices=("auto", "cpu", "cuda"), default="auto")
        add("--precision", choices=("auto", "fp32", "bf16"), default="auto")
        add("--encoding", help="of the input, if it is not Unicode")

    add = command(translate, "translate standard input, line for line", "outputs/evaluate/model --beam 5 < text.en")
    model_options(add)
    add("--beam", type=_number(1, 1000), metavar="N", help="the beam's width (default: as the run searched)")
    add("--n-best", type=_number(1, 1000), metavar="N", help="print the N best with scores, in the Moses format")
    add("--temperature", type=_number(0, 100, float), metavar="T", help="above 0, sample and do not search")
    add("--select", choices=("score", "mbr"), help="mbr picks the translation that agrees most with the rest, by chrF")

    add = command(corpus, "print a corpus's pairs as read, before cleaning", "memory.tmx --source en --target de")
    add("file", type=Path, metavar="FILE", help="a corpus file, or the stem of two line-aligned files")
    add("--source", default="en", help="language code (default: en)")
    add("--target", default="el", help="language code (default: el)")
    add("--encoding", help="of the file, if it is not Unicode")
    add("--columns", nargs=2, metavar=("SOURCE", "TARGET"), help="by header name, or by number from 1")

    add = command(rescore, "pick from n-best lists with a model", "runs/mine --sources test.en --lists n_best.txt")
    model_options(add)
    add("--sources", type=Path, required=True, metavar="FILE", help="one sentence a line")
    add("--lists", type=Path, required=True, metavar="FILE", help="their n-best lists, in the Moses format")
    add("--references", type=Path, metavar="FILE", help="also give BLEU before and after, and the oracle's")
    add("--weight", type=_number(0, 1, float), default=0.5, help="of the model's score (default: 0.5)")

    add = command(compare, "test runs against a baseline by paired bootstrap", "runs/first runs/second")
    add("baseline", type=Path, metavar="BASELINE_DIR")
    add("runs", nargs="+", type=Path, metavar="RUN_DIR")

    add = command(report, "write one HTML page on the runs so far", "--out chapter5")
    add("--out", type=Path, metavar="DIR", help="the folder for the page and its tables (default: report)")

    add = command(ui, "open MLflow on the table of runs", "--port 5001")
    add("--port", type=_number(1, 65535), default=5000)
    add("--no-browser", action="store_true", help="only print the address")

    add = command(log, "log finished runs that MLflow has missed", "runs/*")
    add("runs", nargs="+", type=Path, metavar="RUN_DIR")
    return parser


def main() -> None:
    options = _parser().parse_args()
    with clear_exit():
        options.run(options)
