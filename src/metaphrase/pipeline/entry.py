"""What the scripts in stages/ call: under DVC one stage, and by hand or in a sweep all that the stage needs."""

import math
import os
import re
import signal
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from metaphrase.console import say
from metaphrase.errors import UserError, clear_exit
from metaphrase.files import read_json, replacing, write_text
from metaphrase.pipeline.job import DERIVED, RESOLVED, DvcJob, Job
from metaphrase.pipeline.project import CACHE
from metaphrase.pipeline.settings import Settings, checked, read_yaml, to_yaml

TRACKED = ("train", "decode", "evaluate")
TORCHRUN = "TORCHELASTIC_RUN_ID"


def main(script: str) -> None:
    """Run the stage that the script is named after."""
    stage, root = Path(script).stem, Path(script).resolve().parent.parent
    # A container that is stopped takes the watcher of killed.py with it, so the run must end itself.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with clear_exit():
        if sys.argv[1:] == ["--dvc"]:
            _run_for_dvc(stage, root)
        elif TORCHRUN in os.environ:
            _run_under_torchrun(stage, root)
        else:
            _run_with_hydra(stage, root)


def configure(script: str) -> None:
    """Write the settings that params.yaml selects, so that each of DVC's stages can depend on its own keys."""
    from metaphrase.pipeline.compose import compose

    root = Path(script).resolve().parent.parent
    with clear_exit():
        job = Job(root, compose(root))
        _check(job.settings, job.settings.run_dir)
        if row := job.settings.row:
            say(f"A row overrides params.yaml. To change one: python stages/train.py row={row} vectors=corpus")
        text = "# Written by `dvc repro` from conf/ and params.yaml. Edit those.\n" + to_yaml(job.resolved)
        with replacing(root / RESOLVED) as draft:
            write_text(draft, text)


def _run_for_dvc(stage: str, root: Path) -> None:
    resolved = {key: value for key, value in read_yaml(root / RESOLVED).items() if key not in DERIVED}
    job = DvcJob(root, checked(resolved))
    if stage not in TRACKED:
        job.run(stage, job.folder(stage))
        return
    from metaphrase.pipeline.finish import finish, tracked

    with tracked(job) as run:
        job.run(stage, job.folder(stage))
        if stage == "evaluate":
            finish(job, run, Path(job.settings.run_dir) if job.settings.run_dir else None)
        else:
            run.end("SCHEDULED")  # for the stages still to come


def _run_under_torchrun(stage: str, root: Path) -> None:
    from metaphrase.pipeline.train import follow_leader
    from metaphrase.training import processes

    processes.join()
    if processes.rank():
        follow_leader()
    else:
        _run_with_hydra(stage, root)
        processes.from_leader(None)
    processes.leave()


def _run_with_hydra(stage: str, root: Path) -> None:
    import hydra
    from hydra.core.hydra_config import HydraConfig
    from omegaconf import DictConfig

    from metaphrase.pipeline.compose import clear_errors, register_layers, settings_from

    started_in = Path.cwd()

    def task(config: DictConfig) -> float:
        os.chdir(started_in)  # a cluster's worker starts elsewhere
        in_sweep = HydraConfig.get().mode == hydra.types.RunMode.MULTIRUN
        try:
            with ExitStack() as stack:
                if HydraConfig.get().runtime.choices["hydra/launcher"] == "joblib":
                    from metaphrase.pipeline.gpus import own_gpu

                    stack.enter_context(own_gpu(root / CACHE))
                return _run_job(stage, Job(root, settings_from(config)), in_sweep)
        except UserError as error:
            # Hydra goes on with the other jobs, and raises only the first failure at the end.
            if in_sweep:
                say(f"This job failed: {error}")
            raise

    os.environ["HYDRA_FULL_ERROR"] = "1"  # errors come here instead of being printed as tracebacks
    # Hydra wants its flags apart from the overrides, which users mix freely.
    sys.argv[1:] = sorted(sys.argv[1:], key=lambda argument: argument not in ("-m", "--multirun"))
    if label := re.search(r"(?m)^\+*(\w+)\.name=(.*)", "\n".join(sys.argv[1:])):
        raise UserError(f"{label[1]}.name is only a label. Write {label[1]}={label[2]}.")
    register_layers(root)
    with clear_errors():
        hydra.main(str(root / "conf"), "config", "1.3")(task)()


def _run_job(stage: str, job: Job, in_sweep: bool) -> float:
    """The validation BLEU, for Hydra's sweepers to maximise; NaN where there is none."""
    chosen = job.settings.run_dir
    if in_sweep and TORCHRUN in os.environ:
        raise UserError("torchrun trains one job. To spread a sweep's jobs, choose a launcher.")
    _check(job.settings, None if in_sweep else chosen)
    if stage not in TRACKED:
        print(job.folder(stage))
        return math.nan
    from metaphrase.pipeline.finish import finish, tracked
    from metaphrase.run_folder import METRICS

    own_name = f"{job.name}-{job.identity[:8]}"
    folder = Path(chosen or job.root / "runs").expanduser() / (own_name if in_sweep or not chosen else "")
    job.folder("embed")  # bad input fails here, and leaves no run behind
    import_module("metaphrase.pipeline.evaluate")  # all code now, so that an edit during a sweep reaches none of it
    with tracked(job) as run:
        finish(job, run, folder)
    return read_json(folder / METRICS).get("valid_bleu", math.nan)


def _check(settings: Settings, run_dir: str | None) -> None:
    """Refuse now what would otherwise fail after minutes of work."""
    if settings.device.startswith("cuda"):
        from metaphrase.hardware import Hardware

        Hardware.choose(settings.device)
    if run_dir:
        from metaphrase.run_folder import require_replaceable

        require_replaceable(Path(run_dir).expanduser())
