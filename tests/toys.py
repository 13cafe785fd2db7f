"""Tiny models and corpora for the tests."""

import itertools

import torch

from metaphrase.corpus.pairs import Pair
from metaphrase.hardware import Hardware
from metaphrase.model_folder import Lengths, TrainedModel
from metaphrase.models.build import ARCHITECTURES, build_model
from metaphrase.models.ensemble import Ensemble
from metaphrase.models.settings import ModelSettings
from metaphrase.text.settings import TextSettings
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.training.batches import Examples
from metaphrase.training.fit import fit
from metaphrase.training.settings import TrainSettings
from metaphrase.training.variation import Variation

CPU = Hardware.choose("cpu", "fp32")

NETWORKS = {
    "seq2seq": {},
    "bilstm": {"bidirectional": True},
    "attn": {"bidirectional": True, "attention": "dot"},
    "unfed additive": {"attention": "additive", "feed_attention": False},
    "stacked reversed gru": {"cell": "gru", "layers": 2, "attention": "dot", "reverse_source": True},
    "fed additive": {"attention": "additive", "context_layer": True},
    "deep": {"layers": 3, "reverse_source": True},
    "tied attn": {"bidirectional": True, "attention": "dot", "tie_embeddings": True, "copy_gate": True},
    "transformer": {"architecture": "transformer", "layers": 2, "heads": 2, "feed_forward": 16},
    "reversed transformer": {"architecture": "transformer", "feed_forward": 16, "reverse_source": True},
    "unmasked padding": {"unmasked_padding": 5},
}
MODELS = [*NETWORKS, "ensemble"]

NUMBERS = {"one": "ένα", "two": "δύο", "three": "τρία", "four": "τέσσερα"}
COUNTING = [
    Pair(" ".join(words).capitalize() + ".", " ".join(map(NUMBERS.get, words)).capitalize() + ".")
    for length in (1, 2, 3)
    for words in itertools.product(NUMBERS, repeat=length)
]


def random_model(name, tokens=12, seed=0):
    """With large weights, so that its choices are far from ties."""
    if name == "ensemble":
        return Ensemble([random_model("attn", tokens, seed), random_model("transformer", tokens, seed + 1)])
    torch.manual_seed(seed)
    settings = ModelSettings(units=8, embedding=8, **NETWORKS[name])
    model = ARCHITECTURES[settings.architecture](settings, tokens, tokens)
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.7)
    return model.eval()


def train_toy(pairs=COUNTING, valid=(), model=None, text=None, hardware=CPU, seed=1, vectors=None, **options):
    """A trained model and its record. Options are train settings, and `fit`'s checkpoint and on_epoch."""
    hooks = {name: options.pop(name) for name in ("checkpoint", "on_epoch") if name in options}
    tokenizers = Tokenizers.learn(pairs, TextSettings(**text or {}))
    settings = ModelSettings(**{"units": 32, "embedding": 16, **NETWORKS["attn"], **(model or {})})
    training = TrainSettings(**{"epochs": 25, "batch_size": 16, **options})
    train = Variation(pairs, tokenizers, training, seed)
    tokenizers = train.tokenizers
    torch.manual_seed(seed)
    network = build_model(settings, tokenizers).to(hardware.device)
    record = fit(network, train, Examples(*tokenizers.encode(valid)), vectors or {}, training, hardware, seed, **hooks)
    lengths = Lengths.measure(train.plain.sources, train.plain.targets)
    return TrainedModel("en", "el", tokenizers, lengths, ((settings, network),)), record


def same_weights(first, second):
    ours, theirs = first.as_one().state_dict(), second.as_one().state_dict()
    return all(torch.equal(ours[name], theirs[name]) for name in ours)
