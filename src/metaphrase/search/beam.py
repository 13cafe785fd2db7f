"""Batched beam search, for every model. Greedy search is its width 1, and sampling another way to extend it."""

from dataclasses import dataclass

import torch
from torch import Tensor

from metaphrase.models.interface import Model
from metaphrase.search.settings import SearchSettings
from metaphrase.text.tokenizer import END, PAD, START

# Label smoothing leaves a tenth of the probability on nonsense, so samples come from the likeliest tokens.
SAMPLED_FROM = 10


@dataclass(frozen=True)
class Hypotheses:
    """Each sentence's best, in order. A place that no hypothesis filled scores minus infinity."""

    tokens: Tensor  # [B, K, T]: closed by END, then padded
    scores: Tensor  # [B, K]


@torch.inference_mode()
def beam_search(model: Model, source: Tensor, limits: Tensor, settings: SearchSettings) -> Hypotheses:
    """Search `source` [B, S] for outputs of at most `limits` [B] tokens, END included.

    A sentence leaves the batch once no live hypothesis scores above its K finished ones. Under `sum` none of
    them could have won; under `mean` one might, by going on with likelier tokens than it has had.
    """
    width, device, longest = settings.width, source.device, int(limits.max())
    extend = _sample if settings.temperature else _extend
    best_tokens = torch.full((len(source), width, longest), PAD, device=device)
    best_scores = torch.full((len(source), width), -torch.inf, device=device)

    # For the A sentences still in the batch. The first step has one row a sentence.
    state = model.encode(source)
    sentences = torch.arange(len(source), device=device)
    prefixes = torch.full((len(source), 1), START, device=device)  # [A * K, length]
    totals = torch.zeros(len(source), 1, device=device)  # [A, K] log-probabilities

    for length in range(1, longest + 1):
        step = model.predict(state, prefixes[:, -1:])
        at_limit = (limits[sentences] == length).repeat_interleave(totals.size(1))
        # Tokens are banned after the softmax, so that a score stays the model's own. No output is empty.
        log_probabilities = step.output[:, 0]
        log_probabilities[:, : END if length > 1 else END + 1] = -torch.inf
        log_probabilities[at_limit, END + 1 :] = -torch.inf
        totals, rows, tokens = extend(totals, log_probabilities, settings)
        prefixes = torch.cat([prefixes[rows], tokens[..., None]], -1)  # [A, K, length + 1]

        ended, scores = tokens == END, totals / settings.divisor(length)
        pooled = torch.cat([best_scores[sentences], scores.masked_fill(~ended, -torch.inf)], 1)
        pooled, order = (each[:, :width] for each in pooled.sort(dim=1, descending=True, stable=True))
        candidates = torch.cat([best_tokens[sentences, :, :length], prefixes[..., 1:]], 1)
        best_scores[sentences] = pooled
        best_tokens[sentences, :, :length] = candidates.take_along_dim(order[..., None], 1)

        totals = totals.masked_fill(ended, -torch.inf)
        going_on = (scores.masked_fill(ended, -torch.inf).amax(1) > pooled[:, -1]).nonzero()[:, 0]
        if not len(going_on):
            break
        state = step.state.select(rows[going_on].flatten(), going_on if len(going_on) < len(sentences) else None)
        sentences, totals, prefixes = sentences[going_on], totals[going_on], prefixes[going_on].flatten(0, 1)
    return Hypotheses(best_tokens[..., :length], best_scores)


def _sample(totals: Tensor, log_probabilities: Tensor, settings: SearchSettings) -> tuple[Tensor, Tensor, Tensor]:
    """Like `_extend`, but each of a sentence's K rows goes on with a token drawn at random."""
    rows = torch.arange(totals.numel(), device=totals.device).view_as(totals).expand(-1, settings.width)
    likeliest, columns = _top(log_probabilities, min(SAMPLED_FROM, log_probabilities.size(1)))
    drawn = (likeliest / settings.temperature).softmax(-1)[rows.flatten()].multinomial(1).view_as(rows)
    return totals + likeliest[rows, drawn], rows, columns[rows, drawn]


def _extend(totals: Tensor, log_probabilities: Tensor, settings: SearchSettings) -> tuple[Tensor, Tensor, Tensor]:
    """Each sentence's K best continuations: their log-probabilities, the rows they extend and their tokens."""
    width = settings.width
    per_row, row_tokens = _top(log_probabilities, min(width, log_probabilities.size(1)))
    candidates = (totals.view(-1, 1) + per_row).view(len(totals), -1)
    shortfall = max(0, width - candidates.size(1))  # the beam may be wider than the vocabulary
    best, places = torch.nn.functional.pad(candidates, (0, shortfall), value=-torch.inf).topk(width)
    places = places.clamp(max=candidates.size(1) - 1)
    first_rows = torch.arange(len(totals), device=totals.device)[:, None] * totals.size(1)
    return best, first_rows + places // per_row.size(1), row_tokens.view(len(totals), -1).gather(1, places)


def _top(values: Tensor, count: int, block: int = 64) -> tuple[Tensor, Tensor]:
    """`topk` along rows. The best values lie in the blocks with the best maxima, and maxima are far cheaper."""
    rows, size = values.shape
    whole = size - size % block
    if whole < 4 * count * block:
        return values.topk(count)
    blocks = values[:, :whole].view(rows, -1, block).amax(-1).topk(count, sorted=False).indices
    inside = (blocks[..., None] * block + torch.arange(block, device=values.device)).flatten(1)
    columns = torch.cat([inside, torch.arange(whole, size, device=values.device).expand(rows, -1)], 1)
    best, places = values.gather(1, columns).topk(count)
    return best, columns.gather(1, places)
