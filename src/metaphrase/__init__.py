"""Train and compare translation models on a small corpus."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from metaphrase.translator import Translator

__all__ = ["Translator"]


def __getattr__(name: str) -> Any:
    # On first use, so that commands which need no model do not wait for torch.
    if name != "Translator":
        raise AttributeError(name)
    from metaphrase.translator import Translator

    return Translator
