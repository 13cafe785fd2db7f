"""All the settings of a run, and the check that refuses a wrong one before any work."""

from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from metaphrase.corpus.settings import DataSettings
from metaphrase.errors import UserError, suggestion
from metaphrase.models.settings import DEVICES, PRECISIONS, ModelSettings
from metaphrase.search.settings import RescoreSettings, SearchSettings
from metaphrase.text.settings import TextSettings, VectorSettings
from metaphrase.training.settings import AugmentSettings, TrainSettings


@dataclass(frozen=True)
class EvaluateSettings:
    # Sources to show with their five best translations, and sources for the map of sentence vectors.
    examples: tuple[str, ...] = ()
    map_sentences: tuple[str, ...] = ()


@dataclass(frozen=True)
class Published:
    """What a row's publication reports."""

    bleu: float | None = None
    accuracy: float | None = None


@dataclass(frozen=True)
class Settings:
    data: DataSettings
    text: TextSettings
    vectors: VectorSettings
    model: ModelSettings
    train: TrainSettings
    augment: AugmentSettings
    decode: SearchSettings
    rescore: RescoreSettings
    evaluate: EvaluateSettings
    published: Published
    recipe: str = "thesis"
    row: str | None = None
    sweep: str | None = None
    seed: int = field(default=1, metadata={"ge": 0, "lt": 2**31})
    device: str = field(default="auto", metadata={"pattern": DEVICES})
    precision: str = field(default="auto", metadata={"pattern": PRECISIONS})
    run_dir: str | None = None

    __pydantic_config__ = {"extra": "forbid", "allow_inf_nan": False, "coerce_numbers_to_str": True}  # noqa: RUF012

    def __post_init__(self) -> None:
        if self.model.tie_embeddings and self.text.tokens != "subwords":
            raise UserError("model.tie_embeddings needs one vocabulary for both languages: set text.tokens=subwords.")
        if self.model.checkpoint and (self.recipe, *self.vectors.sides.values()) != ("fine_tuning", "none", "none"):
            raise UserError("model=pretrained brings its own recipe and embeddings: choose no recipe and no vectors.")
        if self.model.checkpoint and self.augment.monolingual:
            raise UserError("model=pretrained translates one way only, and cannot use augment.monolingual.")

    def as_dict(self) -> dict[str, Any]:
        return _ADAPTER.dump_python(self, mode="json")


_ADAPTER = TypeAdapter(Settings)


def defaults(kind: Any = Settings) -> dict[str, Any]:
    """The lowest layer of settings, as the dataclasses declare it."""
    return {each.name: defaults(each.type) if each.default is MISSING else each.default for each in fields(kind)}


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def unknown_key(key: str) -> UserError:
    known = [name.removesuffix(".name") for name, _ in flattened(defaults())]
    return UserError(f"There is no setting '{key}'. {suggestion(key, known)}")


def checked(values: Any) -> Settings:
    try:
        return _ADAPTER.validate_python(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"][:2]))
        if problem["type"] == "unexpected_keyword_argument":
            raise unknown_key(key) from None
        message = f"{key} is {problem['input']!r}. {problem['msg'].replace('Input', 'It')}."
        if problem["type"] == "literal_error":
            message += " " + suggestion(str(problem["input"]), problem["ctx"]["expected"].split("'")[1::2])
        raise UserError(message) from None


def to_yaml(values: Mapping[str, Any]) -> str:
    return yaml.safe_dump(dict(values), sort_keys=False, allow_unicode=True)


class _Loader(yaml.SafeLoader):
    """As in YAML 1.2, which DVC reads, `no` is text: it is Norwegian's code. So is a date."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for place, (key, _) in enumerate(node.value):
            if key.value in names[:place]:
                raise yaml.YAMLError(f"'{key.value}' stands a second time on line {key.start_mark.line + 1}")
        return super().construct_mapping(node, deep)


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_Loader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value)
)


def read_yaml(path: Path) -> Any:
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read: {error}") from error
