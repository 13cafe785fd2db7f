"""A trained model on disk. It holds JSON and safetensors only, so loading one runs no code."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from metaphrase.errors import UserError
from metaphrase.files import read_json, write_json
from metaphrase.models.build import build_model
from metaphrase.models.ensemble import Ensemble
from metaphrase.models.interface import Model
from metaphrase.models.settings import ModelSettings
from metaphrase.text.tokenizers import Tokenizers

FORMAT = 1
MODEL = "model"  # the folder's name inside a run
DESCRIPTION = "model.json"
OUTPUT_SLACK = 10
TOO_LONG = 1.5  # times the longest source in training


@dataclass(frozen=True)
class Lengths:
    """What training saw, in tokens. It tells which lines to cut up, and how long an output may grow."""

    longest_source: int
    ratio: float
    positions: int | None = None  # of a model that has only so many

    @classmethod
    def measure(
        cls, sources: Sequence[list[int]], targets: Sequence[list[int]], positions: int | None = None
    ) -> "Lengths":
        ratios = ((len(target) - OUTPUT_SLACK) / len(source) for source, target in zip(sources, targets, strict=True))
        return cls(max(map(len, sources)), round(max(2, max(ratios)), 2), positions)

    def output_limit(self, source_tokens: int) -> int:
        return min(round(self.ratio * source_tokens) + OUTPUT_SLACK, self.positions or sys.maxsize)

    @property
    def input_limit(self) -> float:
        """A longer line is cut up. Half the positions leave room for a longer translation."""
        return min(TOO_LONG * self.longest_source, (self.positions or sys.maxsize) / 2)


@dataclass(frozen=True)
class TrainedModel:
    source_language: str
    target_language: str
    tokenizers: Tokenizers
    lengths: Lengths
    members: tuple[tuple[ModelSettings, Model], ...]
    # The tokens that a translation needs, where the vocabulary also holds the source language's.
    shortlist: tuple[int, ...] = ()

    def as_one(self) -> Model:
        models = [model for _, model in self.members]
        return Ensemble(models) if len(models) > 1 else models[0]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.tokenizers.save(folder)
        for number, (_, model) in enumerate(self.members):
            try:
                # On a GPU, cuDNN makes an LSTM's weights views of one buffer, which safetensors refuses.
                save_model(model.cpu(), str(folder / f"weights-{number}.safetensors"))
            except SafetensorError as error:  # which is how it reports a full disk
                raise OSError(str(error)) from error
        description = {
            "format": FORMAT,
            "source_language": self.source_language,
            "target_language": self.target_language,
            "lengths": asdict(self.lengths),
            "members": [asdict(settings) for settings, _ in self.members],
            "shortlist": self.shortlist,
        }
        write_json(folder / DESCRIPTION, description)

    @classmethod
    def load(cls, *folders: Path) -> "TrainedModel":
        """Several folders give an ensemble."""
        first, *others = map(_load, folders)
        for folder, other in zip(folders[1:], others, strict=True):
            if other.tokenizers != first.tokenizers:
                raise UserError(
                    f"{folders[0]} and {folder} have different vocabularies. "
                    "An ensemble's models are trained with the same data and text settings."
                )
        shortlist = first.shortlist if all(other.shortlist == first.shortlist for other in others) else ()
        return replace(first, members=sum((other.members for other in others), first.members), shortlist=shortlist)


def find_model(folder: Path) -> Path:
    """The model folder itself, given it or the run folder around it."""
    for candidate in (folder, folder / MODEL):
        if (candidate / DESCRIPTION).is_file():
            return candidate
    raise UserError(f"{folder} is no model folder: it has no {DESCRIPTION}. `dvc repro` writes outputs/evaluate/model.")


def member_settings(folder: Path) -> list[ModelSettings]:
    return [ModelSettings(**fields) for fields in read_json(folder / DESCRIPTION)["members"]]


def _load(given: Path) -> TrainedModel:
    folder = find_model(given)
    try:
        description = read_json(folder / DESCRIPTION)
        if description["format"] > FORMAT:
            raise UserError(
                f"{folder} has format {description['format']}, and this metaphrase reads up to {FORMAT}. Upgrade it."
            )
        tokenizers = Tokenizers.load(folder)
        members = []
        for number, settings in enumerate(member_settings(folder)):
            with torch.random.fork_rng(devices=[]):
                model = build_model(settings, tokenizers)
            load_model(model, folder / f"weights-{number}.safetensors")
            members.append((settings, model))
        languages = description["source_language"], description["target_language"]
        lengths, shortlist = Lengths(**description["lengths"]), tuple(description.get("shortlist", ()))
        return TrainedModel(*languages, tokenizers, lengths, tuple(members), shortlist)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
        raise UserError(f"The model in {folder} is damaged or incomplete: {error}") from error
