"""Token vectors from a pretrained encoder such as BERT: the mean of its states where the token stands."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from metaphrase.errors import UserError
from metaphrase.text.hub import load
from metaphrase.text.padding import by_length
from metaphrase.text.tokenizer import Tokenizer

# The lower layers say most about a word itself, and the rest would triple the time.
LAYERS = 4
CONTEXTS = 8
BATCH_CHARACTERS = 6000

Span = tuple[str, int, int]  # a token, and its characters in a sentence


@torch.inference_mode()
def contextual_vectors(folder: Path, sentences: Sequence[str], tokenizer: Tokenizer) -> dict[str, np.ndarray]:
    theirs = load("AutoTokenizer", folder)
    config = load("AutoConfig", folder)
    if config.is_encoder_decoder or not theirs.is_fast:
        raise UserError(f"vectors.encoder is of the kind '{config.model_type}'. Use an encoder such as BERT or XLM-R.")
    config.num_hidden_layers = min(LAYERS, config.num_hidden_layers)
    encoder = load("AutoModel", folder, config=config, dtype=torch.float32)

    chosen = list(_with_new_contexts(sentences, tokenizer))
    totals: dict[str, np.ndarray] = {}
    for group in by_length([len(sentence) for sentence, _ in chosen], BATCH_CHARACTERS):
        texts = [chosen[index][0] for index in group]
        batch = theirs(texts, padding=True, truncation=True, return_offsets_mapping=True, return_tensors="pt")
        offsets = batch.pop("offset_mapping").numpy()
        for index, states, pieces in zip(group, encoder(**batch)[0].numpy(), offsets, strict=True):
            for token, start, end in chosen[index][1]:
                if (overlaps := (pieces[:, 0] < end) & (pieces[:, 1] > start)).any():
                    totals[token] = totals.get(token, 0) + states[overlaps].mean(0)
    return {token: total / np.linalg.norm(total) for token, total in totals.items()}


def _with_new_contexts(sentences: Sequence[str], tokenizer: Tokenizer) -> Iterator[tuple[str, list[Span]]]:
    """Sentences that hold a token which has had few contexts so far."""
    seen: Counter[str] = Counter()
    for sentence in sentences:
        spans, end = [], 0
        for token in tokenizer.split(sentence):
            word = tokenizer.word(token).lower()
            if word and token in tokenizer.ids and (start := sentence.lower().find(word, end)) >= 0:
                end = start + len(word)
                spans.append((token, start, end))
        if any(seen[token] < CONTEXTS for token, *_ in spans):
            seen.update(token for token, *_ in spans)
            yield sentence, spans
