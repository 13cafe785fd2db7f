"""The `metaphrase` command's arguments."""

import argparse
from collections.abc import Callable
from pathlib import Path

from metaphrase import commands
from metaphrase.errors import clear_exit

MODEL = "a model or run folder, an MLflow run's id, or models:/NAME/VERSION"


def _number(lowest: float, highest: float, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not lowest <= kind(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be from {lowest} to {highest}")
        return kind(text)

    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="metaphrase", description="Train and compare translation models.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], None], summary: str, example: str) -> Callable[..., object]:
        epilog = f"example: metaphrase {run.__name__} {example}"
        added = subparsers.add_parser(run.__name__, help=summary, description=summary, epilog=epilog)
        added.set_defaults(run=run)
        return added.add_argument

    def model_options(add: Callable[..., object], searches: bool = True) -> None:
        add("models", nargs="+", metavar="MODEL", help=f"{MODEL}; several are an ensemble")
        add("--score", choices=("sum", "mean"), help="summed log-probability, or its mean (default: as the run did)")
        if searches:
            add("--beam", type=_number(1, 1000), metavar="N", help="the beam's width (default: as the run searched)")
            add("--exact", action="store_true", default=None, help="search without the shortcuts, which is slower")
        add("--device", choices=("auto", "cpu", "cuda"), default="auto")
        add(
            "--precision",
            choices=("auto", "fp32", "bf16"),
            default="auto",
            help="on a CPU, where auto searches in int8",
        )

    def input_options(add: Callable[..., object], is_corpus: bool = False) -> None:
        add("--encoding", help="of the input, if it is not Unicode")
        if is_corpus:
            add("--columns", nargs=2, metavar=("SOURCE", "TARGET"), help="by header name, or by number from 1")

    add = command(
        commands.translate, "translate standard input, line for line", "outputs/evaluate/model --beam 5 < text.en"
    )
    model_options(add)
    input_options(add)
    add("--input", nargs="+", type=Path, metavar="FILE", help="read these, and not standard input")
    add("--n-best", type=_number(1, 1000), metavar="N", help="print the N best with scores, in the Moses format")
    add("--temperature", type=_number(0, 100, float), metavar="T", help="above 0, sample and do not search")
    add("--select", choices=("score", "mbr"), help="mbr picks the translation that agrees most with the rest, by chrF")

    add = command(
        commands.corpus, "print a corpus's pairs as read, before cleaning", "memory.tmx --source en --target de"
    )
    add("file", type=Path, metavar="FILE", help="a corpus file, or the stem of two line-aligned files")
    add("--source", default="en", help="language code (default: en)")
    add("--target", default="el", help="language code (default: el)")
    input_options(add, is_corpus=True)

    add = command(commands.evaluate, "score a model on any corpus", "outputs/evaluate/model news.tmx")
    model_options(add)
    add("corpus", type=Path, metavar="FILE", help="a corpus file, or the stem of two line-aligned files")
    input_options(add, is_corpus=True)

    add = command(commands.serve, "serve a page and LibreTranslate's API", "outputs/evaluate/model --port 5001")
    model_options(add)
    add("--port", type=_number(0, 65535), default=8000, help="0 takes a free one (default: 8000)")
    add("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network, with no password (default: loopback)")

    add = command(commands.export, "write a Transformer in CTranslate2's format", "runs/mine exported")
    add("model", metavar="MODEL", help=MODEL)
    add("folder", type=Path, metavar="DIR")
    add("--quantization", choices=("float32", "float16", "int8"), default="float32")

    add = command(
        commands.rescore, "pick from n-best lists with a model", "runs/mine --sources test.en --lists n_best.txt"
    )
    model_options(add, searches=False)
    input_options(add)
    add("--sources", type=Path, required=True, metavar="FILE", help="one sentence a line")
    add("--lists", type=Path, required=True, metavar="FILE", help="their n-best lists, in the Moses format")
    add("--references", type=Path, metavar="FILE", help="also give BLEU before and after, and the oracle's")
    add("--weight", type=_number(0, 1, float), default=0.5, help="of the model's score (default: 0.5)")

    add = command(commands.compare, "test runs against a baseline by paired bootstrap", "runs/first runs/second")
    add("baseline", type=Path, metavar="BASELINE_DIR")
    add("runs", nargs="+", type=Path, metavar="RUN_DIR")

    add = command(commands.report, "write one HTML page on the runs so far", "--out chapter5")
    add("--out", type=Path, metavar="DIR", help="the folder for the page and its tables (default: report)")

    add = command(commands.ui, "open MLflow on the table of runs", "--port 5001")
    add("--port", type=_number(1, 65535), default=5000)
    add("--no-browser", action="store_true", help="only print the address")

    add = command(commands.log, "log finished runs that MLflow has missed", "runs/*")
    add("runs", nargs="+", type=Path, metavar="RUN_DIR")

    add = command(commands.init, "make a new pipeline folder and git repository", "my-translator")
    add("folder", type=Path, metavar="DIR")

    command(commands.clear, "delete the sweeps' cache and unfinished trainings; runs stay", "")
    return parser


def main() -> None:
    options = _parser().parse_args()
    with clear_exit():
        options.run(options)
