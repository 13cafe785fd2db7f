"""Extra training pairs, by synonyms and by back-translation. None repeats a held-out sentence."""

from collections.abc import Callable, Sequence

from metaphrase.console import say
from metaphrase.corpus.pairs import Pair, normalise
from metaphrase.corpus.prepare import read_part
from metaphrase.corpus.split import sentence_key
from metaphrase.corpus.streams import read_lines
from metaphrase.errors import UserError
from metaphrase.pipeline.download import gathered
from metaphrase.pipeline.job import Job
from metaphrase.text.placeholders import WORD
from metaphrase.text.synonyms import Synonyms, listed_synonyms, nearest_words, with_synonyms
from metaphrase.text.vector_files import read_vectors


def extra_pairs(job: Job, train: Sequence[Pair], back_translate: Callable[[list[str]], list[str]]) -> list[Pair]:
    augment, data = job.settings.augment, job.settings.data
    held_out = [pair for part in ("valid", "test") for pair in read_part(job.folder("preprocess"), part)]
    sources, targets = ({sentence_key(pair[side]) for pair in held_out} for side in (0, 1))
    made = []
    if augment.synonym_list or augment.synonym_vectors:
        made += with_synonyms(train, _synonyms(job, train), round(augment.synonym_share * len(train)), data.seed)
    if augment.monolingual:
        lines = dict.fromkeys(map(normalise, read_lines(gathered(job, "extras/monolingual"), data.encoding)))
        usable = [
            line
            for line in lines
            if 0 < len(line.split()) <= data.max_target_words and sentence_key(line) not in targets
        ]
        if not usable:
            raise UserError(f"{augment.monolingual} holds no usable sentence.")
        made += map(Pair, back_translate(usable), usable)
    kept = [pair for pair in made if sentence_key(pair.source) not in sources]
    if made:
        say(f"train: {len(kept):,} extra pairs; {len(made) - len(kept):,} dropped, whose source is held out")
    return kept


def _synonyms(job: Job, train: Sequence[Pair]) -> Synonyms:
    augment = job.settings.augment
    synonyms: dict[str, Sequence[str]] = {}
    words = {word for pair in train for word in WORD.findall(pair.source.lower()) if word.isalpha()}
    if augment.synonym_vectors and (vectors := read_vectors(gathered(job, "extras/synonym_vectors"), words)):
        synonyms.update(nearest_words(vectors))
    if augment.synonym_list:
        synonyms.update(listed_synonyms(read_lines(gathered(job, "extras/synonym_list"), job.settings.data.encoding)))
    if words.isdisjoint(synonyms):
        raise UserError("No source word has a synonym. A list has one group a line, such as: big, large, huge")
    return synonyms
