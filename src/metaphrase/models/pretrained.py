"""A Hugging Face translation model behind our interface, for the same loop and the same search."""

from copy import deepcopy
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.models.interface import NEVER, Network, State, Step
from metaphrase.text.hub import load, transformers
from metaphrase.text.pretrained import PretrainedTokenizer
from metaphrase.text.tokenizer import END, PAD, START


class PretrainedNetwork(Network):
    """Per sentence, the state holds the source's mask and states; per row, each layer's four cached tensors."""

    def __init__(self, tokenizer: PretrainedTokenizer) -> None:
        super().__init__()
        self.rows, config = tokenizer.rows, deepcopy(tokenizer.config)
        special = {"pad_token_id": PAD, "eos_token_id": END, "decoder_start_token_id": START}
        config.update({"vocab_size": len(tokenizer), "decoder_vocab_size": len(tokenizer), **special})
        # Eager attention is the one that gives its weights.
        self.inner: Any = transformers().AutoModelForSeq2SeqLM.from_config(
            config, attn_implementation="eager", dtype=torch.float32, trust_remote_code=False
        )
        self.source_embedding = self.target_embedding = self.inner.get_input_embeddings()
        # Training applies the output layer itself, so the inner model stops just before it.
        self.output = nn.Linear(config.d_model, len(tokenizer))
        self.inner.lm_head, self.inner.final_logits_bias = nn.Identity(), torch.zeros(1, 1)

    @torch.no_grad()
    def start_from_checkpoint(self, folder: Path) -> None:
        theirs = load("AutoModelForSeq2SeqLM", folder)
        weights, table = theirs.state_dict(), theirs.get_input_embeddings().weight
        for name, parameter in self.inner.named_parameters():
            parameter.copy_(weights[name][self.rows] if weights[name].shape == table.shape else weights[name])
        self.output.weight.copy_(theirs.lm_head.weight[self.rows])
        self.output.bias.copy_(weights.get("final_logits_bias", torch.zeros(1, len(table)))[0, self.rows])
        self.output.bias[START] = NEVER  # its row is a copy of another token's

    def encode(self, source: Tensor, lengths: Tensor | None = None) -> State:
        is_real = source != PAD
        return State((is_real, self.inner.get_encoder()(input_ids=source, attention_mask=is_real)[0]))

    def decode(self, state: State, tokens: Tensor, lengths: Tensor | None = None) -> Step:
        is_real, memory = (state.for_rows(each, len(tokens)) for each in state.per_sentence)
        layers = [state.per_row[first : first + 4] for first in range(0, len(state.per_row), 4)]
        found = self.inner(
            encoder_outputs=(memory,),
            attention_mask=is_real,
            decoder_input_ids=tokens,
            cache=transformers().EncoderDecoderCache(layers) if layers else None,
            use_cache=not self.training,
            output_attentions=not self.training,
        )
        if self.training:
            return Step(found.logits, state)
        caches = zip(found.cache.self_attention_cache, found.cache.cross_attention_cache, strict=True)
        cached = tuple(chain.from_iterable(own[:2] + source[:2] for own, source in caches))
        return Step(found.logits, State(state.per_sentence, cached), lambda: found.cross_attentions[-1].mean(1))

    def quantize(self) -> None:
        """Stays as it is: large models have a few huge activations, beside which int8 loses the rest."""
