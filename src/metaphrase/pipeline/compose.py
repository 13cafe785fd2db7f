"""Hydra's layers, lowest first: the dataclasses' defaults, conf/, params.yaml, a row, the command line."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from metaphrase.errors import UserError, suggestion
from metaphrase.models.settings import TUNED_UNITS, ModelSettings
from metaphrase.pipeline.settings import Settings, checked, defaults, flattened, read_yaml, unknown_key

PARAMS = "params.yaml"
CHOICES = ("data", "model", "recipe", "vectors", "row")


def _gpus_or(otherwise: int) -> int:
    import torch

    return torch.cuda.device_count() or otherwise


OmegaConf.register_new_resolver("gpus_or", _gpus_or)


def register_layers(root: Path, with_params: bool = True) -> None:
    """Give Hydra the two layers that conf/config.yaml names and conf/ does not hold."""
    store = ConfigStore.instance()
    store.store("schema", defaults())
    choices, values = _read_params(root / PARAMS) if with_params else ({}, {})
    # Keys under a named choice count only while it is chosen: an attn's layers must not shape a row's seq2seq.
    for group in ("data", "model", "vectors"):
        store.repo.pop(f"params_{group}", None)
        if group in choices and group in values:
            store.store(choices[group], {group: values.pop(group)}, group=f"params_{group}", package="_global_")
    overrides = [{f"override /{group}": choice} for group, choice in choices.items() if group != "row"]
    store.store("params", {"defaults": ["_self_", *overrides], **values})
    # A row's own choices come after the file's, and Hydra takes the choice of a row only from a later layer.
    store.store("params_row", {"defaults": [{"override /row": choices["row"]}] if "row" in choices else []})


def _read_params(path: Path) -> tuple[dict[str, str], dict[str, Any]]:
    """A choice is written `model: attn`, or `model: {name: attn, units: 256}`. A null sets nothing."""
    written = read_yaml(path) or {}
    if not isinstance(written, dict):
        raise UserError(f"{path} should hold lines such as 'model: attn'.")
    known, choices, values = dict(flattened(defaults())), {}, OmegaConf.create()
    for key, value in flattened(written):
        if value is None and any(f"{name}.".startswith(f"{key}.") for name in known):
            continue
        if key.removesuffix(".name") in CHOICES:
            choices[key.removesuffix(".name")] = str(value)
        elif key == "sweep":
            raise UserError(f"A sweep is no setting of {path.name}. Run: python stages/train.py sweep={value}")
        elif key in known:
            OmegaConf.update(values, key, _as_text(value))
        else:
            raise UserError(f"{path.name}: {unknown_key(key)}")
    if "data" in values and "data" not in choices:
        # `dvc exp run -S data=tatoeba -S +data.target=fr` loses the first, which must not pass for the sample.
        raise UserError(f"{path.name} sets keys under data but names no corpus. Write data: {{name: files, ...}}.")
    return choices, OmegaConf.to_container(values)  # type: ignore[return-value]


def _as_text(value: Any) -> Any:
    """Keep OmegaConf from reading `${...}` in a path or a sentence as a reference."""
    if isinstance(value, list):
        return [_as_text(each) for each in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def settings_from(config: DictConfig) -> Settings:
    values: Any = OmegaConf.to_container(config, resolve=True)
    if isinstance(model := values.get("model"), dict) and model.get("units", 0) is None:
        model["units"] = TUNED_UNITS.get(model["architecture"], ModelSettings.units)
    return checked(values)


def compose(root: Path, overrides: Sequence[str] = (), with_params: bool = True) -> Settings:
    """The settings that a command line would give."""
    running = GlobalHydra.instance().is_initialized()
    layers = dict(ConfigStore.instance().repo)
    register_layers(root, with_params)
    try:
        with (
            clear_errors(),
            nullcontext() if running else hydra.initialize_config_dir(str(root / "conf"), "metaphrase", "1.3"),
        ):
            return settings_from(hydra.compose("config", list(overrides)))
    finally:
        # A sweep composes each of its jobs when that job's turn comes.
        ConfigStore.instance().repo = layers


@contextmanager
def clear_errors() -> Iterator[None]:
    """Turn Hydra's complaints about settings into messages that name the nearest valid choice."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        if isinstance(error, MissingConfigException) and error.options:
            group, _, choice = str(error.missing_cfg_file).rpartition("/")
            if group == "hydra/launcher":
                raise UserError(f"{choice} is not installed: add metaphrase's [slurm] or [ray] extra.") from None
            options = ", ".join(error.options)
            raise UserError(
                f"{group} is '{choice}'. It is one of {options}. {suggestion(choice, error.options)}"
            ) from None
        if unknown := re.match(r"Could not override '([^']+)'", str(error)):
            raise unknown_key(unknown[1]) from None
        raise UserError(str(error).strip()) from None
