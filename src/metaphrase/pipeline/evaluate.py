"""Stage 6: score the translations, and put together the run's folder."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from metaphrase import run_folder
from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.prepare import read_part
from metaphrase.corpus.split import PARTS
from metaphrase.evaluation import figures
from metaphrase.evaluation.metrics import Outputs, bleu_by_length
from metaphrase.evaluation.scores import oracle_bleu, outputs_of, scores_of, with_margin
from metaphrase.files import listing, read_json, write_json, write_text
from metaphrase.model_folder import MODEL, member_settings
from metaphrase.pipeline import download, embed, preprocess, train
from metaphrase.pipeline.decode import load_translator, read_lists
from metaphrase.pipeline.job import Job
from metaphrase.pipeline.settings import to_yaml
from metaphrase.run_folder import write_table
from metaphrase.search.n_best import to_moses
from metaphrase.search.settings import SearchSettings
from metaphrase.training.loop import History
from metaphrase.translator import Translator, save_search

EXAMPLES_FROM_TEST = 4
EXAMPLE_BEAM = 5
MAPPED_FROM_TEST = 20


def run(job: Job, output: Path) -> None:
    settings, decoded = job.settings, job.folder("decode")
    parts = {part: read_part(job.folder("preprocess"), part) for part in PARTS}
    test, lists = parts["test"], read_lists(decoded, "valid") | read_lists(decoded, "test")
    translator, training = load_translator(job), train.read_record(job.folder("train"))
    embedding, outputs = read_json(job.folder("embed") / embed.RECORD), outputs_of(test, lists)

    scores, signatures = scores_of(parts, lists, translator.force(test))
    if settings.rescore.lists_from:
        scores |= with_margin("bleu_before_rescoring", outputs_of(test, read_lists(decoded, "test-before")))
    if settings.rescore.lists_from or settings.decode.n_best > 1:
        scores |= oracle_bleu(test, lists)
        write_text(output / run_folder.N_BEST, to_moses(lists[source] for source in outputs.sources))
    corpus = read_json(job.folder("preprocess") / preprocess.RECORD)
    scores |= {
        "train_seconds": embedding["seconds"] + training.seconds,
        "target_tokens_per_second": training.tokens / training.seconds,
        "epochs_trained": len(training.history),
        "members": len(member_settings(job.folder("train") / MODEL)),
        "epoch_kept": training.kept_epoch,
        "test_leak": corpus["test_leak"],
    }
    scores |= {f"published_{name}": value for name, value in vars(settings.published).items() if value is not None}
    write_json(output / run_folder.METRICS, {name: round(value, 4) for name, value in scores.items()})

    shutil.copytree(job.folder("train") / MODEL, output / MODEL, copy_function=shutil.copyfile)
    save_search(output / MODEL, settings.decode)
    write_text(output / run_folder.CONFIG, to_yaml(settings.as_dict() | {"run_dir": None}))
    rows = ((pair.source, pair.target, lists[pair.source][0].text) for pair in test)
    write_table(output / run_folder.TRANSLATIONS, ("source", "reference", "translation"), rows)
    _write_history(output / run_folder.HISTORY, training.history)
    examples = [*settings.evaluate.examples, *_spread(outputs.sources, EXAMPLES_FROM_TEST)]
    _write_examples(output / run_folder.EXAMPLES, translator, examples)
    _draw(job, output / run_folder.FIGURES, translator, outputs, training.history)
    record = {
        "name": job.name,
        "identity": job.identity,
        "commit": job.commit,
        "data_hash": job.data_hash,
        "hardware": str(train.hardware_for(settings)),
        "signatures": signatures,
        "inputs": {kind: read_json(job.folder("download") / kind / download.RECORD) for kind in download.KINDS},
        "corpus": corpus,
        "vector_coverage": embedding["coverage"],
        "files": listing(output),
    }
    write_json(output / run_folder.RECORD, record)


def _spread(sentences: Sequence[str], count: int) -> list[str]:
    return list(dict.fromkeys(sentences[(2 * n + 1) * len(sentences) // (2 * count)] for n in range(count)))


def _write_history(path: Path, history: History) -> None:
    rows = ((epoch, *(round(value, 4) for value in row.values())) for epoch, row in enumerate(history, 1))
    write_table(path, ("epoch", *(history[0] if history else ())), rows)


def _write_examples(path: Path, translator: Translator, sources: Sequence[str]) -> None:
    """The thesis's table 5.5: the greedy translation, and the beam's five best."""
    greedy, beam = (
        translator.n_best(sources, SearchSettings(width, width, translator.search.score, exact=True))
        for width in (1, EXAMPLE_BEAM)
    )
    rows = [
        (" ".join(source.split()), f"beam {rank}" if rank else "greedy", each.text, f"{each.score:.3f}")
        for source, first, others in zip(sources, greedy, beam, strict=True)
        for rank, each in enumerate(first + others)
    ]
    write_table(path, ("source", "search", "translation", "score"), rows)


def _draw(job: Job, folder: Path, translator: Translator, outputs: Outputs, history: History) -> None:
    shutil.copytree(job.folder("preprocess") / "figures", folder, copy_function=shutil.copyfile)
    drawn = {"bleu-by-length": figures.line_figure({"BLEU": {job.name: bleu_by_length(outputs)}}, "source words")}
    if history:
        drawn["training"] = figures.training_figure(history)
    for number, source in enumerate(_spread(outputs.sources, EXAMPLES_FROM_TEST), 1):
        if alignment := translator.align(Pair(source, outputs.hypotheses[outputs.sources.index(source)])):
            drawn[f"attention-{number}"] = figures.attention_figure(**vars(alignment))
    mapped = job.settings.evaluate.map_sentences or _spread(outputs.sources, MAPPED_FROM_TEST)
    if len(mapped) > 2 and (vectors := translator.sentence_vectors(mapped)) is not None:
        drawn["sentence-map"] = figures.sentence_map(mapped, vectors)
    for name, figure in drawn.items():
        figure.savefig(folder / f"{name}.png")
