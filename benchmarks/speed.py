"""metaphrase against Eole and CTranslate2, in turn, on the same data and threads."""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import ours
from peers import HARDWARE, Decoding, Eole, ctranslate2
from running import WORK

from metaphrase.evaluation.metrics import Outputs
from metaphrase.files import read_json
from metaphrase.run_folder import METRICS

SINGLES = 100


@dataclass(frozen=True)
class Corpus:
    timed_steps: dict[str, int]  # of Eole, which time its training
    epochs: dict[str, float]  # of the models that decode
    rnn_steps: int  # of Eole's LSTM, which decodes and sets the time to beat


CORPORA = {
    "tatoeba": Corpus({"transformer": 57, "rnn": 93}, {"transformer": 33, "rnn": 12.2}, 2500),
    # Two LSTMs that are trained apart on so little differ too much in their outputs' lengths to be timed.
    "ecdc": Corpus({"transformer": 48, "rnn": 27}, {"transformer": 10}, 270),
}


def report(
    measure: str, peer: str, theirs: Sequence[float], own: Sequence[float], less_is_better: bool = False
) -> None:
    """Medians, and how many times better metaphrase is, with the range over the rounds."""
    ratios = [(mine / other) ** (-1 if less_is_better else 1) for other, mine in zip(theirs, own, strict=True)]
    their_median, our_median = (f"{statistics.median(each):,.{int(max(each) < 100)}f}" for each in (theirs, own))
    ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    print(f"| {measure} | {peer} | {their_median} | {our_median} | {ratio} |", flush=True)


class Benchmark:
    def __init__(self, data: str, rounds: int) -> None:
        self.data, self.corpus, self.rounds = data, CORPORA[data], range(1, rounds + 1)
        self.project, self.eole_rnn = ours.Project(), Eole(f"eole-rnn-{data}", "rnn")
        self.train, self.test = (self.project.part(part, f"data={data}") for part in ("train", "test"))
        self.sources = list(dict.fromkeys(pair.source for pair in self.test))
        self.singles = self.sources[:: len(self.sources) // SINGLES]

    def training(self) -> None:
        for model, steps in self.corpus.timed_steps.items():
            settings, theirs, own = (f"row=eole_{model}", f"data={self.data}", "data.max_test_sources=20"), [], []
            for seed in self.rounds:
                theirs.append(Eole("timed", model).train(self.train, steps))
                own.append(self.project.train(WORK / "run", *settings, "train.epochs=1.5", f"seed={seed}"))
            rates, memory = (
                [[getattr(each, name) for each in side] for side in (theirs, own)]
                for name in ("tokens_per_second", "megabytes")
            )
            report(f"Training `eole_{model}`, target tokens a second", "Eole", *rates)
            report(f"Training `eole_{model}`, peak MB", "Eole", *memory, less_is_better=True)

    def quick(self) -> None:
        """Eole trains once, and we once for each seed."""
        theirs, seconds, scores = self.eole_rnn.train(self.train, self.corpus.rnn_steps), [], []
        for seed in self.rounds:
            seconds.append(
                self.project.train(WORK / "run", "recipe=quick", f"data={self.data}", f"seed={seed}").seconds
            )
            scores.append(f"{read_json(WORK / 'run' / METRICS)['bleu']:.1f}")
        peer = f"Eole's LSTM, BLEU {self._bleu(self.eole_rnn.translate(self.sources))}"
        report(
            f"Seconds for `recipe=quick`, BLEU {', '.join(scores)}",
            peer,
            [theirs.seconds] * len(seconds),
            seconds,
            True,
        )

    def decoding(self) -> None:
        if "rnn" in self.corpus.epochs and not (self.eole_rnn.folder / "model").exists():
            self.eole_rnn.train(self.train, self.corpus.rnn_steps)
        for model in self.corpus.epochs:
            peer = "Eole" if model == "rnn" else "CTranslate2"
            folder, theirs, own = self._model(model), [], []
            for _ in self.rounds:
                is_eole = peer == "Eole"
                theirs.append(
                    self.eole_rnn.translate(self.sources)
                    if is_eole
                    else ctranslate2(folder, self.sources, self.singles)
                )
                own.append(ours.translate(folder, self.sources, [] if is_eole else self.singles))
            exact = ours.translate(folder, self.sources, [], "--exact")
            rates, for_one = (
                [[getattr(each, name) for each in side] for side in (theirs, own)]
                for name in ("per_second", "milliseconds_for_one")
            )
            measure = f"Decoding `eole_{model}`, sentences a second, BLEU {self._bleu(own[0])}"
            report(measure, f"{peer}, BLEU {self._bleu(theirs[0])}", *rates)
            report("The same", f"`--exact`, BLEU {self._bleu(exact)}", [exact.per_second] * len(own), rates[1])
            if not is_eole:
                report("One sentence, milliseconds", peer, *for_one, less_is_better=True)

    def _model(self, model: str) -> Path:
        """Trained once, and kept."""
        if not (folder := WORK / f"{model}-{self.data}").exists():
            self.project.train(
                folder, f"row=eole_{model}", f"data={self.data}", f"train.epochs={self.corpus.epochs[model]}"
            )
        return folder

    def _bleu(self, decoding: Decoding) -> str:
        found = dict(zip(self.sources, decoding.translations, strict=True))
        return f"{Outputs.group(self.test, [found[pair.source] for pair in self.test]).bleu().value:.2f}"


if __name__ == "__main__":
    parser, parts = argparse.ArgumentParser(description=__doc__), ["training", "quick", "decoding"]
    parser.add_argument("--data", choices=CORPORA, default="tatoeba", help="ecdc has long sentences")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    benchmark = Benchmark(options.data, options.rounds)
    print(f"{options.data}, on {HARDWARE}\n\n| measure | peer | peer | metaphrase | times better |\n|{' --- |' * 5}")
    for part in options.parts:
        getattr(benchmark, part)()
