"""`python -m metaphrase.pipeline.choose data tatoeba` writes a choice into params.yaml, keeping its comments."""

import sys
from pathlib import Path

from dvc.utils.serialize import modify_yaml

from metaphrase.errors import clear_exit
from metaphrase.pipeline.compose import PARAMS, compose
from metaphrase.pipeline.job import Job

if __name__ == "__main__":
    _, group, choice = sys.argv
    with clear_exit():
        # Fetched first, so that a failure leaves a params.yaml that still runs.
        Job(Path.cwd(), compose(Path.cwd(), [f"{group}={choice}"], with_params=False)).folder("download")
        with modify_yaml(PARAMS) as params:
            params[group] = choice
        print(f"{PARAMS} now says {group}: {choice}")
