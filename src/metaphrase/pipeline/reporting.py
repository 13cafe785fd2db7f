"""From MLflow's runs and conf/'s rows to the report."""

import tempfile
from pathlib import Path

from metaphrase import run_folder
from metaphrase.errors import UserError
from metaphrase.pipeline.compose import compose
from metaphrase.pipeline.store import connect, store_errors
from metaphrase.pipeline.tracking import parameters
from metaphrase.report.page import write_report
from metaphrase.report.runs import Run


def report(root: Path, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        runs = _tracked_runs(root, Path(scratch))
        if not runs:
            raise UserError("MLflow holds no finished run yet. Start with `dvc repro`.")
        names = sorted(path.stem for path in (root / "conf" / "row").glob("*.yaml"))
        wanted = names if any(run.settings["row"] in names for run in runs) else []
        rows = {name: parameters(compose(root, [f"row={name}"], with_params=False).as_dict()) for name in wanted}
        return write_report(runs, rows, folder)


def _tracked_runs(root: Path, scratch: Path) -> list[Run]:
    """Oldest first. A run gives way to a later one with the same settings and data, made with newer code."""
    with store_errors():
        client, experiment = connect(root)
        found = client.search_runs(
            [experiment], "attributes.status = 'FINISHED'", max_results=50_000, order_by=["attributes.start_time ASC"]
        )
        ours = (run for run in found if "identity" in run.data.tags)
        latest = {(run.data.tags["data_hash"], *sorted(run.data.params.items())): run for run in ours}
        runs = []
        for run in latest.values():
            (folder := scratch / run.info.run_id).mkdir()
            for name in (run_folder.TRANSLATIONS, run_folder.EXAMPLES, run_folder.FIGURES):
                client.download_artifacts(run.info.run_id, name, str(folder))
            settings = run.data.params | {"data_hash": run.data.tags["data_hash"][:8]}
            runs.append(Run(run.info.run_name, settings, run.data.metrics, folder))
    return runs
