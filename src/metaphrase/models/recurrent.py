"""The recurrent encoder–decoder: LSTM or GRU, one way or both, stacked, with or without attention."""

from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.models.attention import ATTENTIONS
from metaphrase.models.cells import LAYERS, Carry, RecurrentLayer
from metaphrase.models.dropout import PooledDropout
from metaphrase.models.interface import Network, State, Step, reversal
from metaphrase.models.packing import Packing
from metaphrase.models.settings import ModelSettings
from metaphrase.models.stepping import Product, Steps, repeated_product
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
        self.dropout = PooledDropout(settings.dropout or 0)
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
        has_layer = settings.context_layer and self.attention
        self.context_layer = nn.Linear(2 * units, units, bias=False) if has_layer else None
        if settings.uniform_init:
            for parameter in self.parameters():
                nn.init.uniform_(parameter, -settings.uniform_init, settings.uniform_init)

    def encode(self, source: Tensor, lengths: Tensor | None = None) -> State:
        order = reversal(source) if self.settings.reverse_source else None
        read = source if order is None else source.gather(1, order)
        lengths = ((source != PAD).sum(1).cpu() if lengths is None else lengths).clamp(self.settings.unmasked_padding)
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
        memory = memory.contiguous()
        context = (torch.zeros_like(carries[0]),) if self.is_fed else ()
        copyable = (self.source_embedding(source) * self.embedding_scale,) if self.copy_gate else ()
        return State((memory, source == PAD, *self.attention.keys(memory), *copyable), carries + context)

    def decode(self, state: State, tokens: Tensor, lengths: Tensor | None = None) -> Step:
        outputs, packing = self.target_embedding(tokens) * self.embedding_scale, Packing(tokens, lengths)
        contexts = weights = None
        carries: Carry = ()
        for layer in self.decoder:
            carry = state.per_row[len(carries) : len(carries) + layer.carried]
            if self.is_fed and not carries:
                outputs, carry, contexts, weights = self._run_fed(layer, self.dropout(outputs), carry, state, lengths)
            else:
                outputs, carry = layer.run(self.dropout(outputs), carry, lengths)
            carries += carry
        if contexts is not None:
            carries += (contexts[:, -1],)
        elif self.attention is not None:
            contexts, weights = self._attend(outputs, state, self.context_layer)
        if contexts is not None:
            outputs = contexts if self.context_layer and len(self.decoder) == 1 else outputs + contexts
        features = packing.pack(outputs)
        narrowed = self.narrow(self.dropout(features))
        if self.copy_gate and weights is not None:
            attended = state.by_row(state.by_sentence(weights) @ state.per_sentence[-1], tokens.size(1))
            narrowed = torch.addcmul(narrowed, self.copy_gate(features).sigmoid(), packing.pack(attended), value=2)
        attention = None if weights is None else weights.detach
        return Step(packing.unpack(narrowed), State(state.per_sentence, carries), attention)

    def _attend(self, outputs: Tensor, state: State, mix: Product | None) -> tuple[Tensor, Tensor]:
        assert self.attention is not None
        contexts, weights = self.attention(outputs, state)
        return mix(torch.cat([contexts, outputs], -1)) if mix else contexts, weights

    def _run_fed(
        self, layer: RecurrentLayer, inputs: Tensor, carry: Carry, state: State, lengths: Tensor | None
    ) -> tuple[Tensor, Carry, Tensor, Tensor]:
        """Each step takes in the context of the step before, so this layer cannot be one fused call."""
        if inputs.size(1) == 1:
            outputs, carry = layer.run(torch.cat([inputs, state.per_row[-1][:, None]], -1), carry)
            return outputs, carry, *self._attend(outputs, state, self.context_layer)
        input_weight, hidden_weight, input_bias, hidden_bias = layer.rnn.parameters()
        word_weight, context_weight = input_weight.split([inputs.size(-1), self.settings.units], 1)
        steps = Steps(inputs, lengths)
        from_words = nn.functional.linear(steps.joined(inputs), word_weight, input_bias)
        dtype, context = from_words.dtype, state.per_row[-1]
        of_context, of_hidden = repeated_product(context_weight, dtype), repeated_product(hidden_weight, dtype)
        mix = self.context_layer and repeated_product(self.context_layer.weight, dtype)
        bias, found = hidden_bias.to(dtype), []
        for from_word in from_words.split(steps.rows):
            if (rows := len(from_word)) < len(context):
                context, carry = context[:rows], tuple(each[:rows] for each in carry)
                state = State(tuple(each[:rows] for each in state.per_sentence))
            carry = layer.update(from_word + of_context(context), of_hidden(carry[0]) + bias, carry)
            context, weights = (each[:, 0] for each in self._attend(carry[0][:, None], state, mix))
            found.append((carry[0], context, weights))
        outputs, contexts, weights = (steps.padded(each) for each in zip(*found, strict=True))
        return outputs, carry, contexts, weights

    def quantize(self) -> None:
        super().quantize()
        for layer in self.decoder:
            layer.quantize()

    def sentence_vectors(self, source: Tensor) -> Tensor:
        return self.encode(source).per_row[(self.settings.layers - 1) * self.encoder[0].carried]

    def penalised(self) -> tuple[list[Tensor], list[Tensor]]:
        named = list(self.named_parameters())
        return [each for name, each in named if "weight_ih" in name], [
            each for name, each in named if "bias_ih" in name
        ]
