"""A Transformer in CTranslate2's format."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from metaphrase.errors import UserError, require_extra
from metaphrase.files import replacing, require_empty
from metaphrase.model_folder import TrainedModel
from metaphrase.models.interface import NEVER
from metaphrase.models.transformer import Layer, Transformer, sinusoids
from metaphrase.text.tokenizer import END

POSITIONS = 2048


@torch.no_grad()
def export(trained: TrainedModel, folder: Path, quantization: str) -> None:
    model = trained.as_one()
    if not isinstance(model, Transformer) or model.settings.reverse_source:
        raise UserError("CTranslate2 takes a single model=transformer that reads its source forwards.")
    require_empty(folder)
    specs = require_extra("ctranslate2", "export").specs
    spec = specs.TransformerSpec.from_config((len(model.encoder), len(model.decoder)), model.settings.heads)
    spec.encoder.embeddings[0].weight = model.source_embedding.weight.numpy()
    spec.decoder.embeddings.weight = model.target_embedding.weight.numpy()
    for theirs, layers, norm in (
        (spec.encoder, model.encoder, model.encoder_norm),
        (spec.decoder, model.decoder, model.decoder_norm),
    ):
        theirs.position_encodings.encodings = sinusoids(POSITIONS, model.settings.units).numpy()
        _copy((theirs.layer_norm, norm))
        for their_layer, layer in zip(theirs.layer, layers, strict=True):
            _copy_layer(their_layer, layer)
    _copy((spec.decoder.projection, model.output))
    spec.decoder.projection.bias[:END] = NEVER  # as our search bans them
    spec.register_source_vocabulary(trained.tokenizers.source.tokens)
    spec.register_target_vocabulary(trained.tokenizers.target.tokens)
    spec.config.add_source_eos = True
    spec.validate()
    spec.optimize(quantization)
    with replacing(folder) as draft:
        draft.mkdir()
        spec.save(str(draft))
        trained.tokenizers.save(draft)


def _copy_layer(theirs: Any, ours: Layer) -> None:
    own, forward = theirs.self_attention, theirs.ffn
    _copy(*zip([own.layer_norm, *own.linear], [*ours.own_input, ours.own_output], strict=True))
    norm, widen, narrow = ours.feed_forward.values()
    _copy((forward.layer_norm, norm), (forward.linear_0, widen), (forward.linear_1, narrow))
    if source := getattr(theirs, "attention", None):
        modules = [*ours.source_query, ours.source_input, ours.source_output]
        _copy(*zip([source.layer_norm, *source.linear], modules, strict=True))


def _copy(*pairs: tuple[Any, nn.Module]) -> None:
    for theirs, ours in pairs:
        names = {"weight": "gamma", "bias": "beta"} if isinstance(ours, nn.LayerNorm) else {}
        for name, parameter in ours.named_parameters():
            setattr(theirs, names.get(name, name), parameter.numpy().copy())
