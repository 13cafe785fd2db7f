"""The one place where settings choose an architecture."""

from collections.abc import Callable

from metaphrase.models.interface import Model
from metaphrase.models.memory import TranslationMemory
from metaphrase.models.pretrained import PretrainedNetwork
from metaphrase.models.recurrent import RecurrentNetwork
from metaphrase.models.settings import ModelSettings
from metaphrase.models.transformer import Transformer
from metaphrase.text.pretrained import PretrainedTokenizer
from metaphrase.text.tokenizers import Tokenizers

ARCHITECTURES: dict[str, Callable[[ModelSettings, int, int], Model]] = {
    "recurrent": RecurrentNetwork,
    "transformer": Transformer,
    "memory": TranslationMemory,
}


def build_model(settings: ModelSettings, tokenizers: Tokenizers) -> Model:
    if isinstance(tokenizers.target, PretrainedTokenizer):
        return PretrainedNetwork(tokenizers.target)
    return ARCHITECTURES[settings.architecture](settings, len(tokenizers.source), len(tokenizers.target))
