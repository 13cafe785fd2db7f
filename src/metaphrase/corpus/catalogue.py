"""The public corpora and word vectors, and where they are published."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from metaphrase.corpus.languages import base_language, three_letter_code
from metaphrase.errors import UserError

GLOVE_SIZES = (50, 100, 200, 300)


@dataclass(frozen=True)
class Resource:
    url: str
    member: str | None = None

    @property
    def archive_name(self) -> str:
        return PurePosixPath(self.url).name

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.member or self.url).name.removesuffix(".gz")


def public_corpus(name: str, source: str, target: str) -> Resource:
    if name == "eu":
        return Resource("https://object.pouta.csc.fi/OPUS-ELRC-649-Greek_administration/v1/tmx/el-en.tmx.gz")
    if name == "ecdc":
        return Resource("https://wt-public.emm4u.eu/Resources/ECDC-TM/ECDC-TM.zip", "ECDC-TM/ECDC.tmx")
    others = {base_language(source), base_language(target)} - {"en"}
    if len(others) != 1:
        raise UserError("Tatoeba's files pair English with one other language: set data.source or data.target to en.")
    code = three_letter_code(others.pop())
    return Resource(f"https://www.manythings.org/anki/{code}-eng.zip", f"{code}.txt")


def public_vectors(kind: str, language: str, size: int) -> Resource:
    """`pretrained` is the thesis's choice for English and Greek; other languages have fastText's only."""
    language = base_language(language)
    if (kind, language) == ("pretrained", "en"):
        _require_size("GloVe", size, GLOVE_SIZES)
        return Resource("https://huggingface.co/stanfordnlp/glove/resolve/main/glove.6B.zip", f"glove.6B.{size}d.txt")
    if (kind, language) == ("pretrained", "el"):
        _require_size("NLPL's Greek word2vec", size, (100,))
        return Resource("https://vectors.nlpl.eu/repository/20/46.zip", "model.bin")
    _require_size("fastText", size, (300,))
    return Resource(f"https://dl.fbaipublicfiles.com/fasttext/vectors-crawl/cc.{language}.300.vec.gz")


def _require_size(name: str, size: int, sizes: tuple[int, ...]) -> None:
    if size not in sizes:
        raise UserError(
            f"{name} has vectors of size {', '.join(map(str, sizes))}, not {size}. "
            "Set model.embedding, or model.target_embedding for the target side alone."
        )
