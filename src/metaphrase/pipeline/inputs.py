"""Which files a run reads."""

from dataclasses import dataclass
from pathlib import Path

from metaphrase.corpus.catalogue import Resource, public_corpus, public_vectors
from metaphrase.corpus.fetch import find_in_mirror
from metaphrase.corpus.read import corpus_files
from metaphrase.errors import UserError
from metaphrase.files import file_hash
from metaphrase.pipeline.settings import Settings
from metaphrase.text.hub import checkpoint_files
from metaphrase.text.settings import PUBLIC_VECTORS, VECTOR_KINDS

SAMPLE = "sample/phrasebook.tsv"
CHECKPOINT, ENCODER, PARENT = "pretrained/checkpoint", "vectors/encoder", "extras/parent"


@dataclass(frozen=True)
class Input:
    """A published resource, or files on this machine."""

    # Its folder in the download stage's output: a kind, such as `corpus/` or `vectors/`, and a name.
    slot: str
    resource: Resource | None = None
    files: tuple[Path, ...] = ()

    def fingerprint(self) -> str:
        """Changes when the input does. What has to be downloaded is known by its address."""
        mirrored = self.resource and find_in_mirror(self.resource)
        parts = [f"{file.name} {file_hash(file)}" for file in ([mirrored] if mirrored else self.files)]
        return " ".join([self.resource.url, self.resource.file_name, *parts] if self.resource else parts)


def inputs_of(settings: Settings, root: Path) -> list[Input]:
    data, found = settings.data, []
    for name in data.corpora:
        if name == "sample":
            found.append(Input("corpus/sample", files=(root / SAMPLE,)))
        else:
            found.append(Input(f"corpus/{name}", public_corpus(name, data.source, data.target)))
    for part, path in data.own_files.items():
        found.append(Input(f"corpus/{part}", files=tuple(corpus_files(Path(path).expanduser(), data))))
    for side, kind in settings.vectors.sides.items():
        if kind in PUBLIC_VECTORS:
            size = settings.model.embedding_sizes[side]
            found.append(Input(f"vectors/{side}", public_vectors(kind, getattr(data, side), size)))
        elif side in settings.vectors.own_files:
            if not (file := Path(kind).expanduser()).is_file():
                raise UserError(f"vectors.{side} is '{kind}': no file, nor one of {', '.join(VECTOR_KINDS)}.")
            from metaphrase.text.vector_files import read_vectors

            read_vectors(file, (), settings.model.embedding_sizes[side])  # a wrong size fails before any copying
            found.append(Input(f"vectors/{side}", files=(file,)))
    if "bert" in settings.vectors.sides.values():
        found.append(Input(ENCODER, files=checkpoint_files(settings.vectors.encoder)))
    if settings.model.checkpoint:
        found.append(Input(CHECKPOINT, files=checkpoint_files(settings.model.checkpoint)))
    for key, path in settings.augment.files.items():
        if not (file := Path(path).expanduser()).is_file():
            raise UserError(f"augment.{key} is '{path}', which is no file.")
        found.append(Input(f"extras/{key}", files=(file,)))
    if settings.train.start_from:
        from metaphrase.model_folder import find_model

        parent = find_model(Path(settings.train.start_from).expanduser())
        found.append(Input(PARENT, files=tuple(sorted(filter(Path.is_file, parent.iterdir())))))
    return found
