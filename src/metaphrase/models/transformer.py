"""The Transformer, with layer norm before each block and a key-value cache. A is the number of heads."""

from functools import lru_cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from metaphrase.models.dropout import PooledDropout
from metaphrase.models.interface import Network, State, Step, reversal
from metaphrase.models.packing import Packing
from metaphrase.models.settings import ModelSettings
from metaphrase.text.tokenizer import PAD


class Layer(nn.Module):
    """Works on packed tokens, and unpacks them for attention alone. A mask is added to the attention's scores."""

    def __init__(self, settings: ModelSettings, dropout: PooledDropout, reads_source: bool) -> None:
        super().__init__()
        units = settings.units
        self.heads, self.add, self.relu_ = settings.heads, dropout.add, dropout.relu_
        self.own_input = nn.Sequential(nn.LayerNorm(units), nn.Linear(units, 3 * units, bias=False))
        self.own_output = nn.Linear(units, units, bias=False)
        if reads_source:
            self.source_query = nn.Sequential(nn.LayerNorm(units), nn.Linear(units, units, bias=False))
            self.source_input = nn.Linear(units, 2 * units, bias=False)
            self.source_output = nn.Linear(units, units, bias=False)
        widen, narrow = nn.Linear(units, settings.feed_forward), nn.Linear(settings.feed_forward, units, bias=False)
        self.feed_forward = nn.ModuleDict({"0": nn.LayerNorm(units), "1": widen, "4": narrow})  # as stored

    def attend_to_self(
        self, tokens: Tensor, packing: Packing, mask: Tensor | None, past: tuple[Tensor, ...] = ()
    ) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Also the keys and values so far, each [R, A, positions, H / A]."""
        queries, keys, values = self._split(packing.unpack(self.own_input(tokens)), 3)
        if past:
            keys, values = torch.cat([past[0], keys], 2), torch.cat([past[1], values], 2)
        return self.add(tokens, self.own_output(packing.pack(_attention(queries, keys, values, mask)))), (keys, values)

    def read_source(self, memory: Tensor, packing: Packing) -> list[Tensor]:
        return self._split(packing.unpack(self.source_input(memory)), 2)

    def attend_to_source(self, tokens: Tensor, packing: Packing, state: State, number: int) -> tuple[Tensor, Tensor]:
        """Also the queries."""
        [queries] = self._split(state.by_sentence(packing.unpack(self.source_query(tokens))), 1)
        keys, values, mask = *state.per_sentence[2 * number : 2 * number + 2], state.per_sentence[-1]
        contexts = state.by_row(_attention(queries, keys, values, mask), packing.shape[1])
        return self.add(tokens, self.source_output(packing.pack(contexts))), queries

    def transform(self, tokens: Tensor) -> Tensor:
        norm, widen, narrow = self.feed_forward.values()
        return self.add(tokens, narrow(self.relu_(widen(norm(tokens)))))

    def _split(self, joined: Tensor, parts: int) -> list[Tensor]:
        by_head = joined.view(*joined.shape[:2], parts * self.heads, -1)
        return [each.transpose(1, 2) for each in (by_head.chunk(parts, 2) if parts > 1 else [by_head])]


def _attention(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    """Contexts [B, T, H]."""
    if queries.is_cpu and queries.dtype == torch.bfloat16:  # there, products this small are slower in bf16
        with torch.autocast("cpu", enabled=False):
            return _attention(queries.float(), keys.float(), values.float(), mask).to(queries.dtype)
    mask = mask if mask is None else mask.to(queries.dtype)
    return scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2).flatten(2)


def _mask(is_hidden: Tensor) -> Tensor:
    return torch.where(is_hidden, -torch.inf, 0.0)


@lru_cache
def sinusoids(positions: int, units: int, device: torch.device | None = None) -> Tensor:
    angles = torch.arange(positions, device=device)[:, None] * 10_000 ** -torch.linspace(
        0, 1, units // 2, device=device
    )
    return torch.cat([angles.sin(), angles.cos()], -1)


class Transformer(Network):
    """Per sentence, the state holds the source's keys and values, then its mask; per row, the target's so far."""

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

    def encode(self, source: Tensor, lengths: Tensor | None = None) -> State:
        packing, mask = Packing(source, lengths), _mask(source == PAD)[:, None, None]
        memory = self._read(source, packing, mask)
        return State((*(each for layer in self.decoder for each in layer.read_source(memory, packing)), mask))

    def decode(self, state: State, tokens: Tensor, lengths: Tensor | None = None) -> Step:
        before, steps = state.per_row[0].size(2) if state.per_row else 0, tokens.size(1)
        packing, future = Packing(tokens, lengths), None
        if steps > 1:
            positions = torch.arange(before + steps, device=tokens.device)
            future = _mask(positions > positions[before:, None])
        features = self._embed(self.target_embedding(tokens), self._places(before + steps, tokens)[before:], packing)
        cache: tuple[Tensor, ...] = ()
        for number, layer in enumerate(self.decoder):
            past = state.per_row[2 * number : 2 * number + 2]
            features, keys_and_values = layer.attend_to_self(features, packing, future, past)
            features, queries = layer.attend_to_source(features, packing, state, number)
            features, cache = layer.transform(features), cache + keys_and_values

        def attention() -> Tensor:
            keys, _, mask = state.per_sentence[-3:]
            return state.by_row((queries @ keys.mT * keys.size(3) ** -0.5 + mask).softmax(-1).mean(1), steps)

        return Step(packing.unpack(self.decoder_norm(features)), State(state.per_sentence, cache), attention)

    def sentence_vectors(self, source: Tensor) -> Tensor:
        is_real = (source != PAD)[..., None]
        memory = self._read(source, Packing(source, None), _mask(source == PAD)[:, None, None])
        return (memory * is_real).sum(1) / is_real.sum(1)

    def _read(self, source: Tensor, packing: Packing, mask: Tensor) -> Tensor:
        places = self._places(source.size(1), source)
        places = places[reversal(source)] if self.settings.reverse_source else places
        memory = self._embed(self.source_embedding(source), places, packing)
        for layer in self.encoder:
            memory = layer.transform(layer.attend_to_self(memory, packing, mask)[0])
        return self.encoder_norm(memory)

    def _places(self, count: int, tokens: Tensor) -> Tensor:
        return sinusoids(1 << count.bit_length(), self.settings.units, tokens.device)[:count]

    def _embed(self, vectors: Tensor, places: Tensor, packing: Packing) -> Tensor:
        return self.dropout(packing.pack(torch.add(places.to(vectors.dtype), vectors, alpha=self.embedding_scale)))
