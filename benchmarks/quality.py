"""`python benchmarks/quality.py [CORPUS...]`: model=transformer, as it is, against Eole's on the same pairs."""

import sys

import ours
from peers import Eole

from metaphrase.corpus.sizing import Sizing
from metaphrase.evaluation.metrics import Outputs
from metaphrase.evaluation.significance import bleu_margin, paired_bootstrap
from metaphrase.files import read_json
from metaphrase.run_folder import METRICS, read_outputs

CORPORA = {
    "persian": "data=tatoeba data.target=fa",
    "french": "data=tatoeba data.target=fr data.max_pairs=3000 data.max_test_sources=1000",
    "ecdc": "data=ecdc",
}
# Eole's 2,500 steps of 2,000 tokens pass over the Greek corpus about 35 times. A smaller one gets smaller batches.
STEPS, PASSES, CHARACTERS_IN_A_TOKEN = 1000, 35, 3.2


def compare(name: str) -> str:
    parts, (folder, _) = ours.corpus(CORPORA[name]), ours.train(name, f"model=transformer {CORPORA[name]}")
    tokens = sum(len(pair.target) for pair in parts["train"]) / CHARACTERS_IN_A_TOKEN
    eole, subwords = Eole(f"eole-{name}", "transformer"), max(2000, Sizing.of(parts["train"]).subwords)
    training = eole.train(parts, STEPS, subwords, batch_size=round(PASSES * tokens / STEPS))
    theirs = Outputs.group(parts["test"], eole.translate([pair.source for pair in parts["test"]])[0])
    mine, seconds = read_outputs(folder), read_json(folder / METRICS)["train_seconds"]
    cells = [
        f"{each.bleu().value:.1f} ± {bleu_margin(each):.1f} | {each.chrf().value:.1f} | {took:.0f}"
        for each, took in ((theirs, training.seconds), (mine, seconds))
    ]
    return f"| {name} | {len(parts['train']):,} | {' | '.join(cells)} | {paired_bootstrap(theirs, [mine])[0]:.3f} |"


if __name__ == "__main__":
    print("| corpus | pairs | Eole BLEU | chrF | seconds | metaphrase BLEU | chrF | seconds | p |")
    for each in sys.argv[1:] or CORPORA:
        print(compare(each), flush=True)
