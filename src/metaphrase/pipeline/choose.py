"""`python -m metaphrase.pipeline.choose data tatoeba` writes a choice into params.yaml, keeping its comments."""

import sys
from pathlib import Path

from dvc.utils.serialize import modify_yaml

from metaphrase.errors import clear_exit
from metaphrase.pipeline.compose import PARAMS, compose

if __name__ == "__main__":
    _, group, choice = sys.argv
    with clear_exit():
        compose(Path.cwd(), [f"{group}={choice}"], with_params=False)
        with modify_yaml(PARAMS) as params:
            params[group] = choice
