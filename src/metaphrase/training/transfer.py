"""Starting a network from another's weights, across vocabularies and language pairs."""

import torch
from torch import nn

from metaphrase.errors import UserError
from metaphrase.text.tokenizer import Tokenizer
from metaphrase.text.tokenizers import Tokenizers

TABLES = {
    "source_embedding.weight": "source",
    "target_embedding.weight": "target",
    "output.weight": "target",
    "output.bias": "target",
}


@torch.no_grad()
def start_from_parent(network: nn.Module, ours: Tokenizers, parent: nn.Module, theirs: Tokenizers) -> None:
    weights = parent.state_dict()
    for name, parameter in network.named_parameters():
        inherited = weights.get(name)
        if inherited is not None and name in TABLES and inherited.shape[1:] == parameter.shape[1:]:
            inherited = _mapped(inherited, getattr(theirs, TABLES[name]), parameter, getattr(ours, TABLES[name]))
        if inherited is None or inherited.shape != parameter.shape:
            raise UserError(
                f"The model in train.start_from has another shape, at {name}. "
                "Give this run the model settings in that folder's model.json."
            )
        parameter.copy_(inherited)


def _mapped(table: torch.Tensor, theirs: Tokenizer, fresh: torch.Tensor, ours: Tokenizer) -> torch.Tensor:
    """A shared token keeps its row. A new one starts afresh: another token's row would have to be unlearnt."""
    shared = [token for token in ours.tokens if token in theirs.ids]
    mapped = fresh.clone()
    mapped[[ours.ids[token] for token in shared]] = table[[theirs.ids[token] for token in shared]].to(fresh.device)
    return mapped
