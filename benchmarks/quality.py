"""`python benchmarks/quality.py [CORPUS...] [SETTING...]`: model=transformer against Eole's, on the same pairs."""

import sys

from ours import Project
from peers import Eole
from running import WORK

from metaphrase.corpus.sizing import Sizing
from metaphrase.evaluation.metrics import Outputs
from metaphrase.evaluation.significance import paired_bootstrap, shown
from metaphrase.run_folder import read_outputs

CORPORA = {
    "ecdc": "data=ecdc",
    "persian": "data=tatoeba data.target=fa",
    "french": "data=tatoeba data.target=fr data.max_pairs=3000 data.max_test_sources=1000",
}
# Eole takes a fixed number of steps, and its batches grow with the corpus.
STEPS, CHARACTERS_TO_A_BATCH_TOKEN = 1000, 100
SCHEDULE = {"learning_rate": 0.34, "warmup_steps": 200}  # the same peak, sooner


def compare(name: str, changes: list[str]) -> str:
    settings, folder = ["model=transformer", *CORPORA[name].split(), *changes], WORK / f"metaphrase-{name}"
    project, eole = Project(), Eole(f"eole-{name}", "transformer")
    our_seconds, ours = project.train(folder, *settings).seconds, read_outputs(folder)

    train, test = project.part("train", *settings), project.part("test", *settings)
    batch_tokens = sum(len(pair.target) for pair in train) // CHARACTERS_TO_A_BATCH_TOKEN
    their_seconds = eole.train(train, STEPS, Sizing.of(train).subwords, batch_size=batch_tokens, **SCHEDULE).seconds
    theirs = Outputs.group(test, eole.translate([pair.source for pair in test]).translations)

    cells = [
        f"{shown(each.bleu())} | {each.chrf().value:.1f} | {seconds:.0f}"
        for each, seconds in ((theirs, their_seconds), (ours, our_seconds))
    ]
    return f"| {name} | {len(train):,} | {' | '.join(cells)} | {paired_bootstrap(theirs, [ours])[0]:.3f} |"


if __name__ == "__main__":
    print("| corpus | pairs | Eole BLEU | chrF | seconds | metaphrase BLEU | chrF | seconds | p |", flush=True)
    for each in [each for each in sys.argv[1:] if "=" not in each] or CORPORA:
        print(compare(each, [setting for setting in sys.argv[1:] if "=" in setting]), flush=True)
