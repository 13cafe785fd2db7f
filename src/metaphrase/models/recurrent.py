"""The recurrent encoder–decoder: LSTM or GRU, one way or both, stacked, with or without attention."""

from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.models.attention import ATTENTIONS
from metaphrase.models.cells import LAYERS, Carry, RecurrentLayer, repeated_product
from metaphrase.models.interface import Network, State, Step, reversal
from metaphrase.models.settings import ModelSettings
from metaphrase.text.tokenizer import PAD
from metaphrase.text.vectors import VECTOR_SCALE


class RecurrentNetwork(Network):
    """The state's rows hold each decoder layer's carry and, if the decoder is fed it, the last context."""

    def __init__(self, settings: ModelSettings, source_tokens: int, target_tokens: int) -> None:
        super().__init__()
        self.settings = settings
        units, sizes, layer = settings.units, settings.embedding_sizes, LAYERS[settings.cell]
        self.attention = ATTENTIONS[settings.attention](units) if settings.attention in ATTENTIONS else None
        self.is_fed = self.attention is not None and settings.feed_attention
        self.dropout = nn.Dropout(settings.dropout or 0)
        self.source_embedding = nn.Embedding(source_tokens, sizes["source"])
        self.target_embedding = nn.Embedding(target_tokens, sizes["target"])
        upper = [units] * (settings.layers - 1)
        each_way = units // 2 if settings.bidirectional else units
        self.encoder: Any = nn.ModuleList(layer(n, each_way, settings.bidirectional) for n in [sizes["source"], *upper])
        self.decoder: Any = nn.ModuleList(layer(n, units) for n in [sizes["target"] + units * self.is_fed, *upper])
        self.output = nn.Linear(sizes["target"] if settings.tie_embeddings else units, target_tokens)
        for embedding in (self.source_embedding, self.target_embedding):
            nn.init.normal_(embedding.weight, std=VECTOR_SCALE)
        # A tied table is as small as an output layer needs it, and is scaled up on the way in.
        self.narrow = nn.Sequential()
        if settings.tie_embeddings:
            self.tie_embeddings()
            self.embedding_scale = settings.embedding**0.5
            self.narrow.extend([nn.Linear(units, settings.embedding), nn.LayerNorm(settings.embedding)])
            nn.init.normal_(self.output.weight, std=0.5 / self.embedding_scale)
        # With one table, an attended token's own vector can go straight to the output, which copies it.
        self.copy_gate = (
            nn.Linear(units, 1) if settings.copy_gate and settings.tie_embeddings and self.attention else None
        )
        if settings.uniform_init:
            for parameter in self.parameters():
                nn.init.uniform_(parameter, -settings.uniform_init, settings.uniform_init)

    def encode(self, source: Tensor) -> State:
        order = reversal(source) if self.settings.reverse_source else None
        read = source if order is None else source.gather(1, order)
        lengths = (source != PAD).sum(1).clamp(min=self.settings.unmasked_padding).cpu()
        read = nn.functional.pad(read, (0, max(0, self.settings.unmasked_padding - read.size(1))), value=PAD)
        # Packing is two to three times slower than the fused call, so only a padded batch is packed.
        is_padded = int(lengths.min()) < read.size(1)
        memory = self.source_embedding(read) * self.embedding_scale
        carries: Carry = ()
        for layer in self.encoder:
            memory, carry = layer(self.dropout(memory), lengths=lengths if is_padded else None)
            carries += carry
        if self.attention is None:
            return State(per_row=carries)
        # Back in the source's order, so that attention weights point at the right words.
        memory = memory[:, : source.size(1)] if order is None else memory.take_along_dim(order[..., None], 1)
        context = (torch.zeros_like(carries[0]),) if self.is_fed else ()
        copyable = (self.source_embedding(source) * self.embedding_scale,) if self.copy_gate else ()
        return State((self.attention.keys(memory), memory, source == PAD, *copyable), carries + context)

    def decode(self, state: State, tokens: Tensor) -> Step:
        outputs = self.target_embedding(tokens) * self.embedding_scale
        contexts = weights = None
        carries: Carry = ()
        for layer in self.decoder:
            carry = state.per_row[len(carries) : len(carries) + layer.carried]
            if self.is_fed and not carries:
                outputs, carry, contexts, weights = self._run_fed(layer, self.dropout(outputs), carry, state)
            else:
                outputs, carry = layer(self.dropout(outputs), carry)
            carries += carry
        if contexts is not None:
            carries += (contexts[:, -1],)
        elif self.attention is not None:
            contexts, weights = self.attention(outputs, *state.per_sentence[:3])
        features = outputs if contexts is None else outputs + contexts
        narrowed = self.narrow(self.dropout(features))
        if self.copy_gate and weights is not None:
            vectors = state.per_sentence[3]
            attended = (weights.reshape(len(vectors), -1, vectors.size(1)) @ vectors).view_as(narrowed)
            narrowed = narrowed + 2 * self.copy_gate(features).sigmoid() * attended
        return Step(narrowed, State(state.per_sentence, carries), weights)

    def _run_fed(
        self, layer: RecurrentLayer, inputs: Tensor, carry: Carry, state: State
    ) -> tuple[Tensor, Carry, Tensor, Tensor]:
        """Each step takes in the context of the step before, so this layer cannot be one fused call."""
        assert self.attention is not None
        input_weight, hidden_weight, input_bias, hidden_bias = layer.rnn.parameters()
        word_weight, context_weight = input_weight.split([inputs.size(-1), self.settings.units], 1)
        from_words = nn.functional.linear(inputs, word_weight, input_bias)  # [R, T, gates]
        dtype = from_words.dtype
        of_context, of_hidden = repeated_product(context_weight, dtype), repeated_product(hidden_weight, dtype)
        bias, context = hidden_bias.to(dtype), state.per_row[-1]
        steps = []
        for from_word in from_words.unbind(1):
            carry = layer.update(from_word + of_context(context), of_hidden(carry[0]) + bias, carry)
            context, weights = (each[:, 0] for each in self.attention(carry[0][:, None], *state.per_sentence[:3]))
            steps.append((carry[0], context, weights))
        outputs, contexts, weights = (torch.stack(each, 1) for each in zip(*steps, strict=True))
        return outputs, carry, contexts, weights

    def sentence_vectors(self, source: Tensor) -> Tensor:
        return self.encode(source).per_row[(self.settings.layers - 1) * self.encoder[0].carried]

    def penalised(self) -> tuple[list[Tensor], list[Tensor]]:
        named = list(self.named_parameters())
        return [each for name, each in named if "weight_ih" in name], [
            each for name, each in named if "bias_ih" in name
        ]
