"""Train and compare translation models on a small corpus."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metaphrase.translator import Alignment, Pair, SearchSettings, Translation, Translator, UserError

__all__ = ["Alignment", "Pair", "SearchSettings", "Translation", "Translator", "UserError"]


def __getattr__(name: str) -> Any:
    # On first use, so that commands which need no model do not wait for torch.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("metaphrase.translator"), name)
