"""Eole and CTranslate2, in an environment of their own."""

import json
import os
import re
import statistics
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import yaml
from running import WORK, run, write_lines

from metaphrase.corpus.pairs import Pair
from metaphrase.export import export
from metaphrase.files import remove, write_json, write_text
from metaphrase.hardware import Hardware
from metaphrase.model_folder import TrainedModel

ENVIRONMENT = Path(os.environ.get("METAPHRASE_PEERS", WORK / "peers"))
EOLE = "eole==0.6.4"
# Eole's own list would bring spaCy and much else that it does not use here.
PACKAGES = f"""torch=={torch.__version__.split("+")[0]} ctranslate2==4.9.5 aiohttp configargparse fastapi
    huggingface_hub numpy pandas pyahocorasick pydantic pyonmttok pyyaml rapidfuzz requests rich sacrebleu safetensors
    sentencepiece six subword-nmt tensorboard tokenizers torch-optimi uvicorn waitress"""
HARDWARE = Hardware.choose()

# Eole's side of conf/row/eole_*.yaml.
MODELS = {
    "transformer": {
        "architecture": "transformer",
        "hidden_size": 256,
        "heads": 4,
        "transformer_ff": 512,
        "share_embeddings": True,
        "share_decoder_embeddings": True,
        "embeddings": {"word_vec_size": 256, "position_encoding_type": "SinusoidalInterleaved"},
        "encoder": {"layers": 3},
        "decoder": {"layers": 2},
    },
    "rnn": {
        "architecture": "custom",
        "hidden_size": 512,
        "input_feed": 1,
        "embeddings": {"word_vec_size": 100},
        "encoder": {"encoder_type": "brnn", "layers": 1},
        "decoder": {"decoder_type": "rnn", "layers": 1, "global_attention": "mlp"},
    },
}
NOAM = {"decay_method": "noam", "learning_rate": 0.48, "warmup_steps": 400, "adam_beta2": 0.98, "max_grad_norm": 0}
TRAINING = {
    "transformer": {"batch_type": "tokens", "batch_size": 2000, **NOAM},
    "rnn": {"batch_type": "sents", "batch_size": 64, "learning_rate": 0.002, "max_grad_norm": 5},
}


@dataclass(frozen=True)
class Training:
    tokens_per_second: float
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Decoding:
    translations: list[str]
    per_second: float
    milliseconds_for_one: float = 0


def program(name: str) -> Path:
    """One of the peers' commands. The first call installs them."""
    programs = ENVIRONMENT / "bin"
    if not (programs / "eole").exists():
        run(sys.executable, "-m", "venv", ENVIRONMENT)
        run(programs / "pip", "install", *PACKAGES.split())
        run(programs / "pip", "install", "--no-deps", EOLE)
    return programs / name


def ctranslate2(model: Path, sentences: Sequence[str], singles: Sequence[str]) -> Decoding:
    """With our model's weights. Its times leave out tokenising, which ours include."""
    trained, folder = TrainedModel.load(model), WORK / "ctranslate2"
    remove(folder)
    export(trained, folder, "int8")
    source, target = trained.tokenizers.source, trained.tokenizers.target
    masked, alone = ([source.mask(sentence) for sentence in part] for part in (sentences, singles))
    order: dict[str, Any] = {"threads": torch.get_num_threads(), "device": HARDWARE.device.type}
    order["sources"], order["singles"] = ([source.split(each.text) for each in part] for part in (masked, alone))
    # It has one limit for all outputs: ours for a source that is longer than nine in ten.
    order["limit"] = trained.lengths.output_limit(round(statistics.quantiles(map(len, order["sources"]), n=10)[-1]))
    write_json(folder / "order.json", order)
    done = run(program("python"), Path(__file__).with_name("ctranslate2_run.py"), folder, folder / "order.json")
    found, seconds, for_one = json.loads(done.lines[-1][1])
    translations = [each.restore(target.join(tokens)) for each, tokens in zip(masked, found, strict=True)]
    return Decoding(translations, len(sentences) / seconds, 1000 * for_one)


class Eole:
    """One model, in a folder of its own. Times are those that Eole reports, which leave out its start."""

    def __init__(self, name: str, architecture: str) -> None:
        self.folder, self.architecture = WORK / name, architecture

    def train(self, train: Sequence[Pair], steps: int, subwords: int = 4000, **changes: Any) -> Training:
        remove(self.folder)
        self.folder.mkdir(parents=True)
        files = [write_lines(self.folder / f"train.{n}", [pair[n] for pair in train]) for n in (0, 1)]
        sentencepiece.SentencePieceTrainer.train(
            input=files,
            model_prefix=self.folder / "subwords",
            vocab_size=subwords,
            model_type="bpe",
            character_coverage=1.0,
            normalization_rule_name="identity",
            minloglevel=2,
        )
        write_text(self.folder / "eole.yaml", yaml.safe_dump(self._config(steps, changes)))
        run(program("eole"), "build_vocab", "-config", "eole.yaml", "-n_sample", -1, folder=self.folder)
        done = run(program("eole"), "train", "-config", "eole.yaml", folder=self.folder)
        rates, seconds = zip(*re.findall(r"/\s*(\d+) tok/s;\s+(\d+) sec", done.printed), strict=True)
        return Training(statistics.median(map(int, rates[1:])), int(seconds[-1]), done.megabytes)

    def translate(self, sentences: Sequence[str]) -> Decoding:
        options = {
            "model_path": "model",
            "src": write_lines(self.folder / "input.txt", sentences),
            "output": "output.txt",
            "beam_size": 5,
            "max_length": 200,
            "batch_size": 128,
            "batch_type": "sents",
            "compute_dtype": "fp32",
            "self_attn_backend": "pytorch",
        }
        flags = [each for name, value in options.items() for each in (f"-{name}", value)]
        on_gpu = ["-gpu_ranks", 0] * (HARDWARE.device.type == "cuda")
        done = run(program("eole"), "predict", "-report_time", *flags, *on_gpu, folder=self.folder)
        seconds = sum(map(float, re.findall(r"time[\w ]* \(s\): ([\d.]+)", done.printed)))
        translations = (self.folder / "output.txt").read_text(encoding="utf-8").split("\n")[:-1]
        return Decoding(translations, len(sentences) / seconds)

    def _config(self, steps: int, changes: dict[str, Any]) -> dict[str, Any]:
        """Eole is fastest with bf16 weights and no autocast where bf16 is native, and otherwise in fp32."""
        training = {
            "model_path": "model",
            "train_steps": steps,
            "save_checkpoint_steps": steps,
            "compute_dtype": "bf16" if HARDWARE.dtype == torch.bfloat16 else "fp32",
            "gpu_ranks": [0] * (HARDWARE.device.type == "cuda"),
            "use_amp": False,
            "num_workers": 0,
            "bucket_size": 16384,
            "self_attn_backend": "pytorch",
            "optim": "adamw",
            "label_smoothing": 0.1,
            "param_init_method": "xavier_uniform",
            "normalization": "tokens",
            "dropout": [0.2],
            "attention_dropout": [0.0],
        }
        subwords = {f"{side}_subword_model": "subwords.model" for side in ("src", "tgt")}
        return {
            "seed": 1,
            "save_data": "data",
            "src_vocab": "vocabulary.txt",
            "share_vocab": True,
            "overwrite": True,
            "report_every": steps // (10 if steps % 10 == 0 else 3),
            "transforms": ["sentencepiece"],
            "transforms_configs": {"sentencepiece": subwords},
            "data": {"corpus_1": {"path_src": "train.0", "path_tgt": "train.1"}},
            "model": MODELS[self.architecture],
            "training": training | TRAINING[self.architecture] | changes,
        }
