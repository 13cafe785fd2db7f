"""Hugging Face checkpoints, by name or by folder. They need the `pretrained` extra, and none of their code is run."""

from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from safetensors import SafetensorError

from metaphrase.errors import UserError, require_extra

SMALL_FILES = ("*.json", "*.spm", "*.model", "*.txt")
# The second is read by torch's loader of plain tensors, and only where the first is missing.
WEIGHT_FILES = ("model*.safetensors", "pytorch_model*.bin")


def transformers() -> ModuleType:
    module = require_extra("transformers", "pretrained")
    module.logging.set_verbosity_error()
    module.logging.disable_progress_bar()
    return module


def load(kind: str, folder: Path, **options: Any) -> Any:
    """`from_pretrained` of one of the library's Auto classes."""
    try:
        return getattr(transformers(), kind).from_pretrained(folder, trust_remote_code=False, **options)
    except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
        raise UserError(f"The Hugging Face checkpoint cannot be read: {str(error).splitlines()[0]}") from error


@cache
def checkpoint_files(name: str) -> tuple[Path, ...]:
    """A name that is no folder is fetched into Hugging Face's own cache."""
    for weights in WEIGHT_FILES:
        folder = Path(name).expanduser()
        folder = folder if folder.is_dir() else _fetched(name, [*SMALL_FILES, weights])
        if any(folder.glob(weights)) and (folder / "config.json").is_file():
            return tuple(sorted(file for pattern in (*SMALL_FILES, weights) for file in folder.glob(pattern)))
    raise UserError(f"{name} is no Hugging Face checkpoint: it lacks config.json or weights.")


def _fetched(name: str, patterns: list[str]) -> Path:
    hub = require_extra("huggingface_hub", "pretrained")
    import_module("huggingface_hub.utils").disable_progress_bars()
    try:
        return Path(hub.snapshot_download(name, allow_patterns=patterns, ignore_patterns=["*/*"]))
    except Exception as error:  # the hub passes on the errors of its HTTP library
        reason = str(error).strip().partition("\n")[0]
        raise UserError(f"'{name}' is no folder, and could not be fetched from Hugging Face: {reason}") from error
