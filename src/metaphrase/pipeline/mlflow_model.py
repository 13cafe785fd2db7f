"""A model folder as an MLflow model, which can be registered, loaded by `mlflow.pyfunc` and served."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import requires
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from metaphrase.model_folder import MODEL, member_settings
from metaphrase.pipeline.project import PACKAGE
from metaphrase.pipeline.store import connect, set_environment, store_errors, tracking_uri
from metaphrase.translator import Translator


class PyfuncTranslator:
    def __init__(self, folder: str) -> None:
        self.translator = Translator.load(folder)

    def predict(self, model_input: Any, params: Any = None) -> list[str]:
        """Sentences, as a list or as a table of one column."""
        return self.translator.translate(np.asarray(model_input, dtype=object).ravel().tolist())


def _load_pyfunc(path: str) -> PyfuncTranslator:
    """MLflow calls this by its name, which stored models hold together with this module's."""
    return PyfuncTranslator(path)


@contextmanager
def packaged(model: Path) -> Iterator[Path]:
    from mlflow import pyfunc
    from mlflow.models import ModelSignature
    from mlflow.types import ColSpec, Schema

    text = Schema([ColSpec("string")])
    with TemporaryDirectory() as scratch:
        # An example would make MLflow load the model, only to check the signature.
        warnings.filterwarnings("ignore", ".*An input example was not provided")
        pyfunc.save_model(
            scratch,
            loader_module=__name__,
            data_path=str(model),
            signature=ModelSignature(text, text),
            code_paths=[str(PACKAGE)],
            pip_requirements=_requirements(model),
        )
        yield Path(scratch)


def _requirements(model: Path) -> list[str]:
    """The code travels with the model, so these are metaphrase's own."""
    is_pretrained = any(each.checkpoint for each in member_settings(model))
    declared = (each.partition(";") for each in requires("metaphrase") or ())
    return [name for name, _, extra in declared if not extra or (is_pretrained and "pretrained" in extra)]


def download(reference: str, root: Path, folder: Path) -> Path:
    """The model folder of a run's id, `runs:/ID` or `models:/NAME/VERSION`."""
    if not reference.startswith("models:"):
        reference = f"runs:/{reference.removeprefix('runs:/').split('/')[0]}/{MODEL}"
    with store_errors():
        set_environment()
        if not os.environ.get("MLFLOW_TRACKING_URI"):
            connect(root)  # which follows a project that has moved
        import mlflow

        mlflow.set_tracking_uri(tracking_uri(root))
        return Path(mlflow.artifacts.download_artifacts(reference, dst_path=str(folder))) / "data" / MODEL
