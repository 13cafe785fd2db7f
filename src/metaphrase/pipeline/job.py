"""One run's way through the stages. dvc.yaml says what each depends on, for DVC and for sweeps alike."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache, cached_property, reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock

from metaphrase.files import content_hash, remove, remove_drafts, replacing, value_hash
from metaphrase.models.settings import ModelSettings
from metaphrase.pipeline.inputs import inputs_of
from metaphrase.pipeline.project import CACHE, PACKAGE, SOURCE, STAGES, UNFINISHED
from metaphrase.pipeline.settings import Settings, read_yaml

RESOLVED = "resolved.yaml"
DERIVED = ("inputs", "list_maker", "partner", "installed_code")  # its keys that are no settings
OUTPUTS = "outputs"

# Once, since a process goes on with the code that it started with.
_code_hash = cache(content_hash)


class Job:
    """Builds stages on demand in a cache keyed by content, and never writes DVC's outputs."""

    def __init__(self, root: Path, settings: Settings) -> None:
        self.root, self.settings, self.cache = root, settings, root / CACHE
        self.on_epoch: Callable[[list[dict[str, float]]], None] = lambda history: None
        self._keys: dict[str, str] = {}

    @cached_property
    def resolved(self) -> dict[str, Any]:
        """All settings, and the fingerprints through which a changed file reruns `download`."""
        inputs = {each.slot: each.fingerprint() for each in inputs_of(self.settings, self.root)}
        system = self.list_maker and self.list_maker.as_dict()
        partner = self.partner and asdict(self.partner)
        code = None if (self.root / SOURCE).exists() else _code_hash(PACKAGE)
        return self.settings.as_dict() | dict(zip(DERIVED, (inputs, system, partner, code), strict=True))

    @cached_property
    def partner(self) -> ModelSettings | None:
        """The network of an ensemble's every second member, as conf/ defines it under the tuned recipe."""
        if not self.settings.train.partner:
            return None
        from metaphrase.pipeline.compose import compose

        theirs = compose(self.root, [f"model={self.settings.train.partner}", "recipe=tuned"], with_params=False)
        return replace(self.settings, model=theirs.model).model  # which checks that it suits the other settings

    @cached_property
    def list_maker(self) -> Settings | None:
        """The run whose lists this one rescores: another model as conf/ defines it, on the same data."""
        ours = self.settings
        if not ours.rescore.lists_from:
            return None
        from metaphrase.pipeline.compose import compose

        theirs = compose(self.root, [f"model={ours.rescore.lists_from}"], with_params=False)
        search = replace(theirs.decode, n_best=ours.rescore.n_best, score=ours.decode.score, exact=ours.decode.exact)
        return replace(theirs, data=ours.data, decode=search, device=ours.device, precision=ours.precision)

    def folder(self, stage: str) -> Path:
        """A finished stage's output."""
        folder = self.cache / stage / self.key(stage)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                self.run(stage, folder)
        return folder

    def run(self, stage: str, folder: Path) -> None:
        remove_drafts(folder)
        with replacing(folder) as draft:
            draft.mkdir()
            import_module(f"metaphrase.pipeline.{stage}").run(self, draft)
        remove(self.scratch(stage))

    def scratch(self, stage: str) -> Path:
        """What a stage keeps between a crash and the next try. DVC empties the outputs, so it lies elsewhere."""
        return self.cache / UNFINISHED / self.key(stage)

    def key(self, stage: str) -> str:
        if stage not in self._keys:
            declared = self._declared[stage]
            names = declared["params"][0][RESOLVED]
            values = {name: reduce(dict.__getitem__, name.split("."), self.resolved) for name in names}
            contents = {path: self._hash(path) for path in declared["deps"]}
            self._keys[stage] = value_hash([values, contents, self.identity if stage == STAGES[-1] else None])[:20]
        return self._keys[stage]

    @cached_property
    def identity(self) -> str:
        """Equal for runs with the same settings, data and code, and known before training starts."""
        paths = {path for stage in STAGES for path in self._declared[stage]["deps"] if not path.startswith(OUTPUTS)}
        code = {path: self._hash(path) for path in paths}
        return value_hash([self.resolved | {"run_dir": None}, code, self.data_hash])[:20]

    @cached_property
    def data_hash(self) -> str:
        return value_hash([content_hash(path) for path in sorted(self.folder("download").glob("*/*/"))])

    @cached_property
    def commit(self) -> str:
        """Empty outside a git repository."""
        if not shutil.which("git"):
            return ""
        command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True).stdout.strip()

    @property
    def name(self) -> str:
        settings = self.settings
        return settings.row or f"{settings.model.name}-{settings.data.name}"

    @cached_property
    def _declared(self) -> dict[str, Any]:
        return read_yaml(self.root / "dvc.yaml")["stages"]

    def _hash(self, dependency: str) -> str:
        if dependency.startswith(OUTPUTS):
            _, stage, *inside = dependency.split("/")
            return content_hash(self.folder(stage).joinpath(*inside))
        if dependency.startswith(SOURCE):
            return _code_hash(PACKAGE / Path(dependency).relative_to(SOURCE))
        return _code_hash(self.root / dependency)


class DvcJob(Job):
    """DVC has run the earlier stages already."""

    def folder(self, stage: str) -> Path:
        return self.root / OUTPUTS / stage

    def run(self, stage: str, folder: Path) -> None:
        with FileLock(self.cache / stage / "dvc.lock"):  # which tells `metaphrase clear` that a job runs
            super().run(stage, folder)
