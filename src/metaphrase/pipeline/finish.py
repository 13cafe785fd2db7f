"""Around the stages: a job's MLflow run, its folder and its scores on the screen."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from metaphrase import run_folder
from metaphrase.errors import UserError
from metaphrase.files import read_json
from metaphrase.pipeline.job import Job
from metaphrase.pipeline.killed import watched
from metaphrase.pipeline.settings import read_yaml
from metaphrase.pipeline.tracking import TrackedRun, run_tags


@contextmanager
def tracked(job: Job) -> Iterator[TrackedRun]:
    run = TrackedRun(job.root, job.name, job.settings.as_dict(), run_tags(job.identity, job.data_hash, job.commit))
    job.on_epoch = run.log_history
    # A second job with the same settings waits, and then finds the run finished.
    with FileLock(job.cache / "runs" / f"{job.identity}.lock"), watched(job.root), run.running():
        yield run


def finish(job: Job, run: TrackedRun, run_dir: Path | None) -> None:
    finished = job.folder("evaluate")
    if run_dir:
        run_folder.publish(finished, run_dir.expanduser())
    run.finish(finished)
    scores, place = read_json(finished / run_folder.METRICS), run_dir or finished
    place = place.relative_to(Path.cwd()) if Path.cwd() in place.parents else place
    print(
        f"{job.name}: BLEU {scores['bleu']:.1f} ± {scores['bleu_margin']:.1f}, chrF {scores['chrf']:.1f}, "
        f"accuracy {scores['accuracy']:.3f}  ({place})",
        flush=True,
    )


def log_folder(root: Path, folder: Path) -> None:
    """Log a finished run that MLflow has missed."""
    record = read_json(run_folder.require_run(folder) / run_folder.RECORD)
    tags = run_tags(record["identity"], record["data_hash"], record["commit"])
    run = TrackedRun(root, record["name"], read_yaml(folder / run_folder.CONFIG), tags)
    with run.running():
        run.finish(folder)
    if not run.is_reachable:
        raise UserError(f"{folder} was not logged.")
