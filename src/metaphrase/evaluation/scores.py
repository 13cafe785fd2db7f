"""The figures in a run's metrics.json."""

from collections.abc import Sequence

from sacrebleu.metrics import BLEU

from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.split import Parts, seen_in_training
from metaphrase.evaluation import metrics
from metaphrase.evaluation.metrics import Outputs
from metaphrase.evaluation.significance import bleu_margin
from metaphrase.search.forced import Forced, perplexity, teacher_forced_accuracy
from metaphrase.search.n_best import Lists


def outputs_of(pairs: Sequence[Pair], lists: Lists) -> Outputs:
    return Outputs.group(pairs, [lists[pair.source][0].text for pair in pairs])


def main_scores(test: Sequence[Pair], translations: Sequence[str]) -> tuple[dict[str, float], dict[str, str]]:
    """The scores, and the signatures that say how BLEU and chrF were computed."""
    outputs = Outputs.group(test, translations)
    bleu, chrf = outputs.bleu(), outputs.chrf()
    scores = {
        "bleu": bleu.value,
        "bleu_margin": bleu_margin(bleu),
        "chrf": chrf.value,
        "accuracy": metrics.accuracy([pair.target for pair in test], translations),
    }
    return scores, {"bleu": bleu.signature, "chrf": chrf.signature}


def scores_of(parts: Parts, lists: Lists, forced: Sequence[Forced]) -> tuple[dict[str, float], dict[str, str]]:
    test = parts["test"]
    references, translations = [pair.target for pair in test], [lists[pair.source][0].text for pair in test]
    scores, signatures = main_scores(test, translations)
    scores |= {"teacher_forced_accuracy": teacher_forced_accuracy(forced), "perplexity": perplexity(forced)}
    if parts["valid"]:
        scores |= with_margin("valid_bleu", outputs_of(parts["valid"], lists))
    as_thesis = Outputs([pair.source for pair in test], translations, [[each] for each in references])
    scores |= with_margin("bleu_thesis", as_thesis, metrics.thesis_metric())

    seen = ["seen" if is_seen else "unseen" for is_seen in seen_in_training(test, parts["train"])]
    for labels in (seen, [pair.corpus for pair in test]):
        for label in sorted(set(labels)) if len(set(labels)) > 1 else ():
            subset = outputs_of([pair for pair, own in zip(test, labels, strict=True) if own == label], lists)
            scores |= with_margin(f"bleu_{label}", subset)
    return scores, signatures


def oracle_bleu(test: Sequence[Pair], lists: Lists) -> dict[str, float]:
    texts = {source: [each.text for each in listed] for source, listed in lists.items()}
    return with_margin("bleu_oracle", metrics.oracle(outputs_of(test, lists), texts))


def with_margin(name: str, outputs: Outputs, metric: BLEU | None = None) -> dict[str, float]:
    bleu = outputs.bleu(metric)
    return {name: bleu.value, f"{name}_margin": bleu_margin(bleu)}
