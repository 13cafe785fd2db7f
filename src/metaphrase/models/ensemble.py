"""Several models with one vocabulary, as one model."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.models.interface import Model, State, Step


class Ensemble(Model):
    """A token's probability is the mean of the members' probabilities."""

    def __init__(self, members: Sequence[Model]) -> None:
        super().__init__()
        self.members: Any = nn.ModuleList(members)

    def encode(self, source: Tensor, lengths: Tensor | None = None) -> State:
        return State(members=tuple(member.encode(source, lengths) for member in self.members))

    def predict(self, state: State, tokens: Tensor) -> Step:
        steps = [member.predict(own, tokens) for member, own in zip(self.members, state.members, strict=True)]
        # A floor, since a probability that underflows would leave a reference no finite score.
        total = sum((step.output.exp() for step in steps), start=torch.tensor(torch.finfo(torch.float32).tiny))
        maps = [step.attention for step in steps if step.attention is not None]
        attention = (lambda: torch.stack([each() for each in maps]).mean(0)) if maps else None
        return Step(total.log_() - math.log(len(steps)), State(members=tuple(step.state for step in steps)), attention)

    def sentence_vectors(self, source: Tensor) -> Tensor | None:
        return self.members[0].sentence_vectors(source)

    def narrow_to(self, tokens: Tensor) -> None:
        for member in self.members:
            member.narrow_to(tokens)

    def quantize(self) -> None:
        for member in self.members:
            member.quantize()
