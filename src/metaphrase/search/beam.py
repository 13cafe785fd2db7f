"""Batched beam search, for every model. Greedy search is its width 1, and sampling another way to extend it.

The bookkeeping is in numpy, whose calls cost a third of torch's and launch nothing on a GPU.
"""

from bisect import insort
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from metaphrase.models.interface import Model, Seating, State
from metaphrase.search.settings import SearchSettings
from metaphrase.text.tokenizer import END, START

# Label smoothing leaves a tenth of the probability on nonsense, so samples come from the likeliest tokens.
SAMPLED_FROM = 10
# Pruning drops a hypothesis whose log-probability is this far below its sentence's best,
PRUNING_MARGIN = 2.5
# or that trails the best finished one by more than this. Only a mean can still rise.
CATCHING_UP = {"mean": 1.0, "sum": 0.0}
# Finished sentences stay in the state until only this share goes on, since removing them copies the rest.
LEAST_OCCUPANCY = 0.7


class Hypothesis(NamedTuple):
    tokens: list[int]  # closed by END
    score: float


class Candidates(NamedTuple):
    """Each extends one row by one token. They are in the order of their sentences."""

    rows: np.ndarray
    tokens: np.ndarray
    totals: np.ndarray  # log-probabilities


@torch.inference_mode()
def beam_search(
    model: Model, source: Tensor, limits: Sequence[int], settings: SearchSettings, shortlist: np.ndarray | None = None
) -> list[list[Hypothesis]]:
    """For each row of `source`, the best outputs of at most `limits` tokens, END included, best first.

    `shortlist` holds the tokens to which the model is narrowed, if it is, with the special ones first.
    Without pruning a sentence ends once no live hypothesis scores above its K finished ones. Under `sum` none of
    them could have won; under `mean` one might, by going on with likelier tokens than it has had.
    """
    extend, wanted = _sample if settings.temperature else _extend, 1 if settings.prunes else settings.width
    finished: list[list[Hypothesis]] = [[] for _ in limits]
    to_beat, limit = np.full(len(limits), -np.inf), np.array(limits)
    state, held = model.encode(source), np.arange(len(limits))  # the sentences that the state holds
    # One entry for each live hypothesis.
    sentences, totals, prefixes = held, np.zeros(len(held), np.float32), np.full((len(held), 1), START)

    while True:
        length = prefixes.shape[1]
        step = model.predict(state, _tensor(prefixes[:, -1:], source))
        # Tokens are banned after the softmax, so that a score stays the model's own. No output is empty.
        log_probabilities = step.output[:, 0]
        log_probabilities[:, : END if length > 1 else END + 1] = -torch.inf
        if (at_limit := limit[sentences] == length).any():
            log_probabilities[_tensor(at_limit, source), END + 1 :] = -torch.inf
        rows, tokens, totals = extend(sentences, totals, log_probabilities, settings, length)
        tokens = tokens if shortlist is None else shortlist[tokens]
        sentences, prefixes = sentences[rows], np.concatenate([prefixes[rows], tokens[:, None]], 1)

        for each in (tokens == END).nonzero()[0].tolist():
            found = Hypothesis(prefixes[each, 1:].tolist(), float(totals[each]) / settings.divisor(length))
            insort(own := finished[sentences[each]], found, key=lambda hypothesis: -hypothesis.score)
            if len(own) >= wanted:
                to_beat[sentences[each]] = own[wanted - 1].score

        hope = (totals + CATCHING_UP[settings.score] * settings.prunes) / settings.divisor(length)
        goes_on = (tokens != END) & (hope > to_beat[sentences])
        if not settings.prunes:
            goes_on = (tokens != END) & (np.bincount(sentences, goes_on)[sentences] > 0)
        if not goes_on.any():
            return [own[: settings.width] for own in finished]
        sentences, totals, prefixes = sentences[goes_on], totals[goes_on], prefixes[goes_on]
        state, held = _select(step.state, held, rows[goes_on], sentences, source)


def _select(
    state: State, held: np.ndarray, rows: np.ndarray, sentences: np.ndarray, source: Tensor
) -> tuple[State, np.ndarray]:
    """The state of these rows, and the sentences that it then holds."""
    owners, kept, seating = held.searchsorted(sentences), None, None
    live = np.bincount(owners).nonzero()[0]
    if len(live) < LEAST_OCCUPANCY * len(held):
        held, owners, kept = held[live], live.searchsorted(owners), _tensor(live, source)
    ranks = _ranks(owners)
    each = int(ranks.max()) + 1  # seats for a sentence
    if len(rows) < each * len(held):
        seats, seated = owners * each + ranks, np.zeros(each * len(held), np.int64)
        seated[seats] = np.arange(len(rows))
        seating = Seating(_tensor(seated, source), _tensor(seats, source))
    return state.select(_tensor(rows, source), kept, seating), held


def _ranks(owners: np.ndarray) -> np.ndarray:
    """Each row's place among those of its sentence. `owners` is sorted."""
    return np.arange(len(owners)) - owners.searchsorted(owners)


def _extend(
    sentences: np.ndarray, totals: np.ndarray, log_probabilities: Tensor, settings: SearchSettings, length: int
) -> Candidates:
    """Each sentence's K best continuations."""
    values, tokens = (each.cpu().numpy() for each in _top(log_probabilities, settings.width))
    values += totals[:, None]
    floors = np.full(sentences[-1] + 1, -np.inf, np.float32)
    if settings.prunes:
        np.maximum.at(floors, sentences, values[:, 0] - PRUNING_MARGIN)
    elif values.shape[1] == settings.width:  # one row alone has K continuations that are as good as its last
        np.maximum.at(floors, sentences, np.nextafter(values[:, -1], -np.inf))
    rows, columns = (values > floors[sentences, None]).nonzero()
    order = np.lexsort((-values[rows, columns], owners := sentences[rows]))
    best = order[_ranks(owners) < settings.width]
    rows, columns = rows[best], columns[best]
    return Candidates(rows, tokens[rows, columns], values[rows, columns])


def _sample(
    sentences: np.ndarray, totals: np.ndarray, log_probabilities: Tensor, settings: SearchSettings, length: int
) -> Candidates:
    """A token drawn at random for each row; at the start, K for each."""
    rows = np.arange(len(totals)).repeat(settings.width if length == 1 else 1)
    values, tokens = (each.cpu()[rows] for each in _top(log_probabilities, SAMPLED_FROM))
    drawn = (values / settings.temperature).softmax(-1).multinomial(1)
    return Candidates(rows, tokens.gather(1, drawn)[:, 0].numpy(), totals[rows] + values.gather(1, drawn)[:, 0].numpy())


def _top(values: Tensor, count: int, block: int = 64) -> tuple[Tensor, Tensor]:
    """`topk` along rows. The best values lie in the blocks with the best maxima, and maxima are far cheaper."""
    rows, size = values.shape
    whole = size - size % block
    if whole < 4 * count * block or rows * size < 50_000:
        return values.topk(min(count, size))
    blocks = values[:, :whole].view(rows, -1, block).amax(-1).topk(count, sorted=False).indices
    inside = (blocks[..., None] * block + torch.arange(block, device=values.device)).flatten(1)
    columns = torch.cat([inside, torch.arange(whole, size, device=values.device).expand(rows, -1)], 1)
    best, places = values.gather(1, columns).topk(count)
    return best, columns.gather(1, places)


def _tensor(array: np.ndarray, beside: Tensor) -> Tensor:
    return torch.from_numpy(array).to(beside.device, non_blocking=True)
