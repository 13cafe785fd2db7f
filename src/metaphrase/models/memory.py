"""The floor that a network has to beat: the translation of the nearest training sentence by TF-IDF."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.models.interface import Model, State, Step
from metaphrase.models.settings import ModelSettings
from metaphrase.text.tokenizer import END, PAD

# The probability that is left to all other tokens, so that any text has a finite score.
DOUBT = 1e-4


class TranslationMemory(Model):
    sources: Tensor
    targets: Tensor

    def __init__(self, settings: ModelSettings, source_tokens: int, target_tokens: int) -> None:
        super().__init__()
        self.source_tokens, self.target_tokens = source_tokens, target_tokens
        # Each side is its sentences end to end, told apart by END.
        self.register_buffer("sources", torch.empty(0, dtype=torch.long))
        self.register_buffer("targets", torch.empty(0, dtype=torch.long))
        self._index: tuple[Tensor, Tensor] | None = None

    def remember(self, sources: Sequence[list[int]], targets: Sequence[list[int]]) -> None:
        self.sources = torch.tensor([token for ids in sources for token in ids])
        self.targets = torch.tensor([token for ids in targets for token in ids])

    def _load_from_state_dict(self, state_dict: dict[str, Tensor], prefix: str, *_: Any, **__: Any) -> None:
        self.sources, self.targets = state_dict[f"{prefix}sources"], state_dict[f"{prefix}targets"]

    def encode(self, source: Tensor, lengths: Tensor | None = None) -> State:
        self._index = self._index or self._build_index()
        documents, idf = self._index
        counts = idf.new_zeros(len(source), self.source_tokens).scatter_add_(1, source, (source != PAD).float())
        # Rounded, so that equally near sentences tie exactly and the first wins in any batch.
        nearest = (documents @ (counts * idf).T).round(decimals=3).argmax(0)
        starts = nn.functional.pad((self.targets == END).nonzero()[:, 0] + 1, (1, 0))
        return State(per_row=(starts[nearest], starts[nearest + 1] - 1))

    def predict(self, state: State, tokens: Tensor) -> Step:
        position, last = state.per_row
        positions = (position[:, None] + torch.arange(tokens.size(1), device=tokens.device)).minimum(last[:, None])
        doubt = math.log(DOUBT / (self.target_tokens - 1))
        output = torch.full((*tokens.shape, self.target_tokens), doubt, device=tokens.device)
        output.scatter_(2, self.targets[positions][..., None], math.log1p(-DOUBT))
        return Step(output, State(per_row=(position + tokens.size(1), last)))

    def _build_index(self) -> tuple[Tensor, Tensor]:
        """Unit-length TF-IDF rows [sentences, source tokens], sparse, and each token's IDF."""
        ends = self.sources == END
        places = torch.stack([ends.cumsum(0), self.sources])[:, ~ends]
        shape = int(ends.sum()), self.source_tokens
        places, counts = places.unique(dim=1, return_counts=True)
        sentence, token = places
        idf = ((1 + shape[0]) / (1 + token.bincount(minlength=shape[1]))).log() + 1
        weights = counts * idf[token]
        weights /= sentence.bincount(weights.square()).sqrt()[sentence]
        return torch.sparse_coo_tensor(places, weights, shape, check_invariants=True).coalesce(), idf
