"""The commands that the manual shows. Those that would train for minutes are composed, job by job, and not run."""

import itertools
import re
import shlex
import sys
from contextlib import ExitStack

import pytest
from conftest import ROOT, Project, free_port
from toys import NETWORKS, train_toy

from metaphrase import cli
from metaphrase.pipeline.compose import compose

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands(*pages):
    return [line for page in pages for block in blocks(page, "sh") for line in block.splitlines()]


def choices(argument):
    key, _, values = argument.partition("=")
    if pattern := re.fullmatch(r"glob\((.*)\)", values):
        return [f"{key}={path.stem}" for path in (ROOT / "conf" / key).glob(pattern[1])]
    return [f"{key}={value}" for value in values.split(",")]


@pytest.mark.parametrize("line", [line for line in commands(*PAGES) if "stages/train.py" in line])
def test_every_job_of_a_training_command_has_valid_settings(line):
    arguments = shlex.split(line.partition("stages/train.py")[2], comments=True)
    jobs = list(itertools.product(*(choices(each) for each in arguments if each not in ("-m", "launcher=ray"))))
    assert jobs and all(compose(ROOT, job) for job in jobs)


@pytest.mark.parametrize("line", [line for line in commands(*PAGES) if re.search(r"(^|\| )metaphrase ", line)])
def test_every_metaphrase_command_has_valid_arguments(line):
    arguments = shlex.split(re.split("[<>]", line.partition("metaphrase ")[2])[0], comments=True)
    assert cli._parser().parse_args(arguments).run.__name__ == arguments[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], target


def run_in_turn(project, lines):
    """A server stays up for the commands after it."""
    port, printed = free_port(), ""
    with ExitStack() as servers:
        for line in (line.replace("8000", str(port)) for line in lines):
            if line.startswith("metaphrase serve"):
                server = servers.enter_context(project.start(f"exec {line}"))
                servers.callback(server.terminate)
                printed += server.stdout.readline()
            else:
                printed += project.run(line)
    return printed


@pytest.fixture(scope="module")
def walked(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("manual"))
    pairs = [line.split("\t") for line in (ROOT / "sample/phrasebook.tsv").read_text("utf-8").splitlines()[::20]]
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="el"><seg>{}</seg></tuv></tu>'
    (project.root / "memory.tmx").write_text(f"<tmx>{''.join(unit.format(*pair) for pair in pairs)}</tmx>", "utf-8")
    return project, run_in_turn(project, blocks(ROOT / "docs/own-corpus.md", "sh")[1].splitlines())


def test_the_way_from_a_tmx_file_to_a_served_model(walked):
    project, printed = walked
    assert re.search(r'pairs.*attn-files: BLEU.*"bleu".*http://127.0.0.1', printed, re.DOTALL)
    (project.root / "params.yaml").write_text(blocks(ROOT / "docs/own-corpus.md", "yaml")[0])
    assert compose(project.root).data.train == "memory.tmx"


def test_the_page_of_commands_runs_from_top_to_bottom(walked):
    (project, _), page = walked, ROOT / "docs/commands.md"
    train_toy(model=NETWORKS["transformer"], text={"tokens": "subwords"})[0].save(project.root / "runs/mine")
    project.run("mkdir outputs && cp -r out outputs/evaluate && cp -r out runs/other")
    project.run("head -5 pairs.tsv | cut -f1 > test.en && head -5 pairs.tsv | cut -f2 > test.el")
    assert re.search("BLEU oracle.*translatedText", run_in_turn(project, commands(page)), re.DOTALL)
    script = "\n".join(blocks(page, "python")).replace("RUN_ID", project.tracked()[0].info.run_id)
    (project.root / "script.py").write_text(script, encoding="utf-8")
    assert "25" in project.run(f"{sys.executable} script.py").splitlines()[-1]
