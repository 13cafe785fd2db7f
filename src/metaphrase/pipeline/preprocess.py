"""Stage 2: read, clean and split the corpus, and learn the vocabularies from its training part."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from metaphrase.console import say
from metaphrase.corpus.languages import base_language
from metaphrase.corpus.pairs import Pair
from metaphrase.corpus.prepare import prepare, write_part
from metaphrase.corpus.read import read_corpus
from metaphrase.corpus.split import PARTS, Parts, seen_in_training
from metaphrase.evaluation.figures import length_figure
from metaphrase.files import write_json
from metaphrase.pipeline.download import gathered
from metaphrase.pipeline.inputs import CHECKPOINT
from metaphrase.pipeline.job import Job
from metaphrase.text.pretrained import PretrainedTokenizer
from metaphrase.text.subwords import BYTES, SubwordTokenizer
from metaphrase.text.tokenizers import Tokenizers

RECORD = "corpus.json"


def run(job: Job, output: Path) -> None:
    data = job.settings.data
    given, unreadable = _read(job)
    parts, dropped = prepare(given, data)
    tokenizers = _tokenizers(job, parts["train"])
    tokenizers.save(output)
    for part in PARTS:
        write_part(output, part, parts[part])

    sizes = {part: len(parts[part]) for part in PARTS}
    leak = sum(seen_in_training(parts["test"], parts["train"])) / sizes["test"]
    vocabulary = {"source": len(tokenizers.source), "target": len(tokenizers.target)}
    record = {"pairs": sizes, "dropped": unreadable + dropped, "test_leak": leak, "vocabulary": vocabulary}
    write_json(output / RECORD, record)
    say(f"preprocess: {_listed(sizes)} pairs; dropped: {_listed(dropped) or 'none'}; {_listed(vocabulary)} tokens")
    text = job.settings.text
    if isinstance(tokenizers.source, SubwordTokenizer) and (filled := vocabulary["source"] - BYTES) < (
        text.vocabulary or 0
    ):
        say(f"preprocess: text.vocabulary is {text.vocabulary:,}, and this corpus fills only {filled:,} subwords")
    if leak:
        say(f"preprocess: the source of {leak:.0%} of the test pairs is in the training part too")

    (output / "figures").mkdir()
    pairs = [pair for part in PARTS for pair in parts[part]]
    for corpus in {pair.corpus for pair in pairs}:
        figure = length_figure([pair for pair in pairs if pair.corpus == corpus], data.source, data.target)
        figure.savefig(output / "figures" / f"lengths-{corpus}.png")


def _read(job: Job) -> tuple[Parts, Counter[str]]:
    data = job.settings.data
    given: Parts = {}
    unreadable: Counter[str] = Counter()
    for name in (*data.corpora, *data.own_files):
        settings = data
        if name in ("sample", "tatoeba"):
            settings = replace(data, columns=(1, 2) if base_language(data.source) == "en" else (2, 1))
        path = gathered(job, f"corpus/{name}")
        reading = read_corpus(path, settings)
        say(f"preprocess: {path.name}: {reading.summary()}")
        part, corpus = (name, data.name) if name in PARTS else ("train", name)
        given.setdefault(part, []).extend(pair._replace(corpus=corpus) for pair in reading.pairs)
        unreadable += reading.dropped
    return given, unreadable


def _tokenizers(job: Job, train: Sequence[Pair]) -> Tokenizers:
    data, model = job.settings.data, job.settings.model
    if not model.checkpoint:
        return Tokenizers.learn(train, job.settings.text)
    languages = base_language(data.source), base_language(data.target)
    sides = PretrainedTokenizer.read(job.folder("download") / CHECKPOINT, languages, model.prompt)
    for side, (tokenizer, language) in enumerate(zip(sides, languages, strict=True)):
        tokenizer.require_coverage([pair[side] for pair in train], language)
    return Tokenizers(*sides)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
