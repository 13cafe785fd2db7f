import io
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from metaphrase import cli

ROOT = Path(__file__).parent.parent
PROJECT = (
    "conf",
    "sample",
    "src",
    "stages",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvcignore",
    ".gitignore",
    ".gitattributes",
    "dvc.yaml",
    "pyproject.toml",
)
STORED = ROOT / "tests" / "stored" / "format-1"
TRAIN = "python stages/train.py"
TINY = """\
data: {name: sample, max_pairs: 200, max_test_sources: 40}
model: {units: 16, embedding: 8}
vectors: {epochs: 1}
train: {epochs: 2}
decode: {beam: null}
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Project:
    """A copy of the pipeline, set to a tiny model, in which commands run as a user's would."""

    def __init__(self, root):
        self.root = root
        for name in PROJECT:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, root / name)
        (root / "params.yaml").write_text(TINY)
        self.environment = {key: value for key, value in os.environ.items() if not key.startswith(("MLFLOW", "METAPH"))}
        self.environment |= {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": str(root / "src"),
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "OMP_NUM_THREADS": "1",
        }
        self.run("git init -q && git config user.name Test && git config user.email test@example.org")
        self.commit()

    def commit(self):
        self.run("git add -A && git commit -q --allow-empty -m state")

    def start(self, command):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.Popen(
            command, shell=True, cwd=self.root, env=self.environment, start_new_session=True, **options
        )

    def run(self, command, fails=False):
        process = self.start(command)
        printed = process.communicate(timeout=300)[0]
        assert (process.returncode != 0) == fails, printed
        assert "Traceback" not in printed, printed
        return printed

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), encoding="utf-8")

    def in_every_process(self, script):
        """Python runs it as each process starts."""
        shutil.copy(ROOT / "tests" / script, self.root / "src" / "sitecustomize.py")

    def mlflow(self):
        os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
        from mlflow import MlflowClient

        return MlflowClient(self.environment.get("MLFLOW_TRACKING_URI", f"sqlite:///{self.root / 'mlflow.db'}"))

    def tracked(self):
        client = self.mlflow()
        experiment = client.get_experiment_by_name("metaphrase").experiment_id
        return client.search_runs([experiment], order_by=["attributes.start_time ASC"])


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def page():
    """A page in a real browser."""
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if not executable:
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])
        yield browser.new_page(viewport={"width": 1600, "height": 900})
        browser.close()


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*arguments, given=b""):
        monkeypatch.setattr(sys, "argv", ["metaphrase", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(given)))
        cli.main()
        return capsys.readouterr()

    return run
