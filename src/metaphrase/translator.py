"""Text in, text out: translating and scoring with a trained model."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from metaphrase.corpus.pairs import Pair, normalise
from metaphrase.errors import UserError
from metaphrase.files import read_json, write_json
from metaphrase.hardware import Hardware
from metaphrase.model_folder import TrainedModel, find_model
from metaphrase.models.interface import Model, shifted
from metaphrase.search.batching import in_batches
from metaphrase.search.beam import Hypothesis, beam_search
from metaphrase.search.forced import Forced, force
from metaphrase.search.minimum_risk import by_agreement
from metaphrase.search.n_best import Translation, ranked
from metaphrase.search.settings import SearchSettings
from metaphrase.text.glossary import HINT
from metaphrase.text.padding import padded
from metaphrase.text.placeholders import Masked
from metaphrase.text.segments import segments
from metaphrase.text.tokenizer import END, SPECIAL_TOKENS

SEARCH_FILE = "search.json"
# Hypotheses times source tokens in one batch.
BATCH_TOKENS = {"cpu": 4_000, "cuda": 60_000}
MOST_TOKENS_BY_VOCABULARY = 400_000_000  # which bounds the memory of the logits
ROWS_AFTER_PRUNING = 2  # of a sentence, on average


@dataclass(frozen=True)
class Alignment:
    source_tokens: list[str]
    target_tokens: list[str]
    weights: np.ndarray  # [target, source]


def save_search(folder: Path, search: SearchSettings) -> None:
    """Make `search` the default of the model in `folder`."""
    write_json(folder / SEARCH_FILE, asdict(replace(search, beam=search.width, n_best=1)))


class Translator:
    def __init__(self, trained: TrainedModel, search: SearchSettings, hardware: Hardware) -> None:
        self.tokenizers, self.lengths, self.search = trained.tokenizers, trained.lengths, search
        self.device, self.languages = hardware.device, (trained.source_language, trained.target_language)
        self.searches_in_int8, self._shortlist = hardware.searches_in_int8, trained.shortlist
        # Neither int8 nor cuDNN's LSTM takes bf16 weights.
        dtype = torch.float32 if self.searches_in_int8 or self.device.type == "cuda" else hardware.dtype
        self.model = trained.as_one().to(self.device, dtype).eval()

    @classmethod
    def load(cls, *folders: Path | str, device: str = "auto", precision: str = "auto") -> "Translator":
        """Load a model or run folder; several give an ensemble, which searches as the first did."""
        trained = TrainedModel.load(*map(Path, folders))
        saved = find_model(Path(folders[0])) / SEARCH_FILE
        try:
            search = SearchSettings(**read_json(saved)) if saved.exists() else SearchSettings()
        except (ValueError, TypeError) as error:
            raise UserError(f"{saved} is damaged: {error}") from error
        return cls(trained, search, Hardware.choose(device, precision))

    def translate(self, sentences: Sequence[str], search: SearchSettings | None = None) -> list[str]:
        return [best.text for best, *_ in self.n_best(sentences, search)]

    def n_best(self, sentences: Sequence[str], search: SearchSettings | None = None) -> list[list[Translation]]:
        """For each sentence, up to `search.n_best` different translations, best first."""
        if isinstance(sentences, str):
            raise TypeError("Expected a list of sentences, not one string.")
        search = search or self.search
        lines = [segments(line, self._fits) if line else [] for line in map(self._as_trained, sentences)]
        distinct = list(dict.fromkeys(piece for line in lines for piece in line))
        found = dict(zip(distinct, self._search(distinct, search), strict=True))
        return [_joined([found[piece] for piece in line], search) for line in lines]

    def force(self, pairs: Sequence[Pair]) -> list[Forced]:
        """The model's view of each given translation."""
        return force(self.model, *self.tokenizers.encode([self._masked(pair)[0] for pair in pairs]), self.device)

    def score(self, sources: Sequence[str], translations: Sequence[str]) -> list[float]:
        """Of each given translation, on the scale of the n-best lists' scores."""
        forced = self.force([Pair(*pair) for pair in zip(sources, translations, strict=True)])
        return [each.log_probability / self.search.divisor(each.tokens) for each in forced]

    def rescore(
        self, sources: Sequence[str], lists: Sequence[Sequence[Translation]], weight: float
    ) -> list[list[Translation]]:
        """Rank another system's lists by `weight` times this model's score, plus the rest times the system's."""
        pairs = [Pair(source, each.text) for source, listed in zip(sources, lists, strict=True) for each in listed]
        own = iter(self.score([pair.source for pair in pairs], [pair.target for pair in pairs]))
        return [
            ranked(
                replace(each, score=weight * score + (1 - weight) * each.score)
                for each, score in zip(listed, islice(own, len(listed)), strict=True)
            )
            for listed in lists
        ]

    @torch.inference_mode()
    def align(self, pair: Pair) -> Alignment | None:
        """Where the model looks for each target token, if it has attention."""
        pair, labels = self._masked(pair)
        source, target = (padded(ids).to(self.device) for ids in self.tokenizers.encode([pair]))
        attention = self.model.predict(self.model.encode(source), shifted(target)).attention
        if attention is None:
            return None
        source_tokens, target_tokens = (
            [labels.get(token, token).strip() or "␣" for token in tokenizer.split(text)] + [SPECIAL_TOKENS[END]]
            for tokenizer, text in ((self.tokenizers.source, pair.source), (self.tokenizers.target, pair.target))
        )
        return Alignment(source_tokens, target_tokens, attention()[0].float().cpu().numpy())

    @torch.inference_mode()
    def sentence_vectors(self, sentences: Sequence[str]) -> np.ndarray | None:
        sources = self.tokenizers.source.encode(self._masked(Pair(each, ""))[0].source for each in sentences)
        vectors = self.model.sentence_vectors(padded(sources).to(self.device))
        return None if vectors is None else vectors.float().cpu().numpy()

    def _as_trained(self, source: str) -> str:
        return self.tokenizers.source.with_usual_quotes(normalise(source))

    def _masked(self, pair: Pair) -> tuple[Pair, dict[str, str]]:
        """The pair as the model reads it, and what its reserved tokens stand for."""
        source = self.tokenizers.source.mask(self._as_trained(pair.source))
        labels = {each: "/".join(items) for each, items in source.by_placeholder().items()}
        return Pair(source.text, source.applied_to(normalise(pair.target))), labels | {HINT: "="}

    def _fits(self, text: str) -> bool:
        limit, source = self.lengths.input_limit, self.tokenizers.source
        return len(text.encode()) < limit or len(source.split(source.mask(text).text)) < limit

    @cached_property
    def _fast(self) -> tuple[Model, np.ndarray | None]:
        """The model in int8, and the tokens to which it is narrowed."""
        model = deepcopy(self.model, {id(each): each for each in self.model.parameters()})
        if self._shortlist:
            model.narrow_to(torch.tensor(self._shortlist))
        model.quantize()
        return model, np.array(self._shortlist) if self._shortlist else None

    def _search(self, sentences: Sequence[str], search: SearchSettings) -> list[list[Translation]]:
        model, shortlist = self._fast if self.searches_in_int8 and not search.exact else (self.model, None)
        masked = [self.tokenizers.source.mask(sentence) for sentence in sentences]
        sources = self.tokenizers.source.encode(each.text for each in masked)

        def translate(group: list[int]) -> list[list[Translation]]:
            source = padded([sources[index] for index in group]).to(self.device)
            limits = [self.lengths.output_limit(len(sources[index])) for index in group]
            found = beam_search(model, source, limits, search, shortlist)
            return [self._chosen(masked[index], own, search) for index, own in zip(group, found, strict=True)]

        rows = min(search.width, ROWS_AFTER_PRUNING) if search.prunes else search.width
        tokens = min(BATCH_TOKENS[self.device.type], MOST_TOKENS_BY_VOCABULARY // len(self.tokenizers.target))
        # Samples are drawn in turn, so that a seed decides them.
        side_by_side = self.device.type == "cpu" and not search.temperature
        return in_batches(translate, sources, tokens // rows, side_by_side)

    def _chosen(self, source: Masked, found: list[Hypothesis], search: SearchSettings) -> list[Translation]:
        if not found:
            raise UserError("The model gives no translation a finite score. Its weights are damaged.")
        # Decoding the rest is worth it only for a list, a vote, or a best that may lack a placeholder.
        found = found if search.n_best > 1 or search.select == "mbr" or source.items else found[:1]
        decoded = [(self.tokenizers.target.decode(ids), score, len(ids)) for ids, score in found]
        decoded = [each for each in decoded if source.is_complete(each[0])] or decoded
        beam = [Translation(source.restore(text), score) for text, score, _ in decoded]
        if search.select == "mbr":
            # Samples already occur as often as they are likely.
            totals = np.array([0 if search.temperature else score * search.divisor(n) for _, score, n in decoded])
            beam = by_agreement(beam, np.exp(totals - totals.max()))
        return ranked(beam)[: search.n_best]


def _joined(pieces: Sequence[list[Translation]], search: SearchSettings) -> list[Translation]:
    """The best combinations of the translations of a line's pieces. No pieces give the empty line."""
    if len(pieces) == 1:
        return pieces[0]
    combinations = [Translation("", 0.0)]
    for piece in pieces:
        longer = (
            Translation(f"{before.text} {each.text}".lstrip(), before.score + each.score / search.divisor(len(pieces)))
            for before in combinations
            for each in piece
        )
        combinations = ranked(longer)[: search.n_best]
    return combinations
