"""The Transformer, with layer norm before each block and a key-value cache. A is the number of heads."""

from typing import Any

import torch
from torch import Tensor, nn

from metaphrase.models.dropout import PooledDropout
from metaphrase.models.interface import Network, State, Step, reversal
from metaphrase.models.packing import Packing
from metaphrase.models.settings import ModelSettings
from metaphrase.text.tokenizer import END, PAD

KeysAndValues = tuple[Tensor, Tensor]  # each [B or R, A, positions, H / A]


class Layer(nn.Module):
    """Works on packed tokens [N, H], and unpacks them for attention alone."""

    def __init__(self, settings: ModelSettings, dropout: nn.Module, reads_source: bool) -> None:
        super().__init__()
        units = settings.units
        self.heads, self.dropout = settings.heads, dropout
        self.own_input = nn.Sequential(nn.LayerNorm(units), nn.Linear(units, 3 * units, bias=False))
        self.own_output = nn.Linear(units, units, bias=False)
        if reads_source:
            self.source_query = nn.Sequential(nn.LayerNorm(units), nn.Linear(units, units, bias=False))
            self.source_input = nn.Linear(units, 2 * units, bias=False)
            self.source_output = nn.Linear(units, units, bias=False)
        widen, narrow = nn.Linear(units, settings.feed_forward), nn.Linear(settings.feed_forward, units, bias=False)
        self.feed_forward = nn.Sequential(nn.LayerNorm(units), widen, nn.ReLU(), dropout, narrow)

    def attend_to_self(
        self, tokens: Tensor, packing: Packing, hidden: Tensor, past: tuple[Tensor, ...] = ()
    ) -> tuple[Tensor, KeysAndValues]:
        queries, keys, values = self._split(packing.unpack(self.own_input(tokens)), 3)
        if past:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        contexts, _ = _attention(queries, keys, values, hidden)
        return tokens + self.dropout(self.own_output(packing.pack(contexts.to(keys.dtype)))), (keys, values)

    def read_source(self, memory: Tensor, packing: Packing) -> tuple[Tensor, ...]:
        return tuple(each.float().contiguous() for each in self._split(packing.unpack(self.source_input(memory)), 2))

    def attend_to_source(
        self, tokens: Tensor, packing: Packing, keys: Tensor, values: Tensor, hidden: Tensor
    ) -> tuple[Tensor, Tensor]:
        """A sentence's rows are one long run of queries on its one copy of the source."""
        queries = packing.unpack(self.source_query(tokens))
        [grouped] = self._split(queries.view(len(keys), -1, queries.size(2)), 1)
        contexts, weights = _attention(grouped, keys, values, hidden)
        return tokens + self.dropout(
            self.source_output(packing.pack(contexts.to(queries.dtype).view_as(queries)))
        ), weights

    def transform(self, tokens: Tensor) -> Tensor:
        return tokens + self.dropout(self.feed_forward(tokens))

    def _split(self, joined: Tensor, parts: int) -> tuple[Tensor, ...]:
        return joined.unflatten(2, (parts, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()


def _attention(queries: Tensor, keys: Tensor, values: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
    """Contexts [B, T, H] and weights [B, A, T, S]. In fp32: products this small are slower in bf16."""
    with torch.autocast(queries.device.type, enabled=False):
        queries, keys, values = (
            each.to(torch.float32, memory_format=torch.contiguous_format) for each in (queries, keys, values)
        )
        weights = (queries @ keys.mT * queries.size(-1) ** -0.5).masked_fill(hidden, -torch.inf).softmax(-1)
        return (weights @ values).transpose(1, 2).flatten(2), weights


def sinusoids(positions: Tensor, units: int) -> Tensor:
    angles = positions[..., None] * 10_000 ** -torch.linspace(0, 1, units // 2, device=positions.device)
    return torch.cat([angles.sin(), angles.cos()], -1)


class Transformer(Network):
    """Per sentence, the state holds the source's padding and keys and values; per row, the target's so far."""

    def __init__(self, settings: ModelSettings, source_tokens: int, target_tokens: int) -> None:
        super().__init__()
        self.settings, self.dropout = settings, PooledDropout(settings.dropout or 0)
        units, decoder_layers = settings.units, settings.decoder_layers or settings.layers
        self.source_embedding = nn.Embedding(source_tokens, units)
        self.target_embedding = nn.Embedding(target_tokens, units)
        self.encoder: Any = nn.ModuleList(Layer(settings, self.dropout, False) for _ in range(settings.layers))
        self.decoder: Any = nn.ModuleList(Layer(settings, self.dropout, True) for _ in range(decoder_layers))
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(units), nn.LayerNorm(units)
        self.output = nn.Linear(units, target_tokens)
        self.embedding_scale = units**0.5
        for embedding in (self.source_embedding, self.target_embedding):
            nn.init.normal_(embedding.weight, std=0.5 / self.embedding_scale)
        if settings.tie_embeddings:
            self.tie_embeddings()

    def encode(self, source: Tensor) -> State:
        memory, packing = self._read(source)
        cached = (each for layer in self.decoder for each in layer.read_source(memory, packing))
        return State(((source == PAD)[:, None, None], *cached))

    def decode(self, state: State, tokens: Tensor) -> Step:
        padding, *source = state.per_sentence
        before = state.per_row[0].size(2) if state.per_row else 0
        positions = torch.arange(before + tokens.size(1), device=tokens.device)
        future = positions > positions[before:, None]
        packing = Packing((tokens != PAD) & (tokens != END), self.training)
        features = self._embed(self.target_embedding, tokens, positions[before:], packing)
        cache: tuple[Tensor, ...] = ()
        for number, layer in enumerate(self.decoder):
            own = slice(2 * number, 2 * number + 2)
            features, keys_and_values = layer.attend_to_self(features, packing, future, state.per_row[own])
            features, weights = layer.attend_to_source(features, packing, *source[own], padding)
            features, cache = layer.transform(features), cache + keys_and_values
        attention = weights.detach().mean(1).view(*tokens.shape, -1)
        return Step(packing.unpack(self.decoder_norm(features)), State(state.per_sentence, cache), attention)

    def sentence_vectors(self, source: Tensor) -> Tensor:
        memory, packing = self._read(source)
        is_real = (source != PAD)[..., None]
        return (packing.unpack(memory) * is_real).sum(1) / is_real.sum(1)

    def _read(self, source: Tensor) -> tuple[Tensor, Packing]:
        packing = Packing(source != PAD, self.training)
        in_order = torch.arange(source.size(1), device=source.device)
        positions = reversal(source) if self.settings.reverse_source else in_order
        memory = self._embed(self.source_embedding, source, positions, packing)
        for layer in self.encoder:
            memory = layer.transform(layer.attend_to_self(memory, packing, (source == PAD)[:, None, None])[0])
        return self.encoder_norm(memory), packing

    def _embed(self, embedding: nn.Embedding, tokens: Tensor, positions: Tensor, packing: Packing) -> Tensor:
        places = sinusoids(positions, self.settings.units).to(embedding.weight.dtype)
        return self.dropout(packing.pack(torch.add(places, embedding(tokens), alpha=self.embedding_scale)))
