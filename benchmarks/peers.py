"""Eole and CTranslate2, in an environment of their own."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import sentencepiece
import torch
import yaml

from metaphrase.corpus.split import Parts
from metaphrase.files import remove, write_text
from metaphrase.hardware import Hardware

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / ".cache" / "benchmarks"
ENVIRONMENT = Path(os.environ.get("METAPHRASE_PEERS", WORK / "peers"))
EOLE = "eole==0.6.4"
# Eole's own list would bring spaCy and much else that it does not use here.
PACKAGES = f"""torch=={torch.__version__.split("+")[0]} ctranslate2==4.9.5 aiohttp configargparse fastapi
    huggingface_hub numpy pandas pyahocorasick pydantic pyonmttok pyyaml rapidfuzz requests rich sacrebleu safetensors
    sentencepiece six subword-nmt tensorboard tokenizers torch-optimi uvicorn waitress"""
REPORT_EVERY = 25

ARCHITECTURES: dict[str, dict[str, dict[str, Any]]] = {
    "transformer": {
        "model": {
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
        "training": {
            "batch_type": "tokens",
            "batch_size": 2000,
            "learning_rate": 0.48,
            "decay_method": "noam",
            "warmup_steps": 400,
            "adam_beta2": 0.98,
            "max_grad_norm": 0,
        },
    },
    "rnn": {
        "model": {
            "architecture": "custom",
            "hidden_size": 512,
            "input_feed": 1,
            "embeddings": {"word_vec_size": 100},
            "encoder": {"encoder_type": "brnn", "layers": 1},
            "decoder": {"decoder_type": "rnn", "layers": 1, "global_attention": "mlp"},
        },
        "training": {"batch_type": "sents", "batch_size": 64, "learning_rate": 0.002, "max_grad_norm": 5},
    },
}


@dataclass(frozen=True)
class Finished:
    printed: str
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Training:
    tokens_per_second: float
    seconds: float
    peak_bytes: int


def run(*command: object, folder: Path = ROOT) -> Finished:
    log, started, peak = WORK / "last.log", time.perf_counter(), 0
    WORK.mkdir(parents=True, exist_ok=True)
    with log.open("w") as file:
        process = psutil.Popen(list(map(str, command)), cwd=folder, stdout=file, stderr=subprocess.STDOUT)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{command[0]} failed:\n{log.read_text(encoding='utf-8')[-3000:]}")
    return Finished(log.read_text(encoding="utf-8"), time.perf_counter() - started, peak)


def program(name: str) -> Path:
    """One of the peers' commands. The first call installs them."""
    programs = ENVIRONMENT / "bin"
    if not (programs / "eole").exists():
        run(sys.executable, "-m", "venv", ENVIRONMENT)
        run(programs / "pip", "install", *PACKAGES.split())
        run(programs / "pip", "install", "--no-deps", EOLE)
    return programs / name


def write_lines(path: Path, lines: Sequence[str]) -> Path:
    write_text(path, "".join(f"{line}\n" for line in lines))
    return path


class Eole:
    """One model, in a folder of its own."""

    def __init__(self, name: str, architecture: str) -> None:
        self.folder, self.architecture = WORK / name, ARCHITECTURES[architecture]
        self.hardware = Hardware.choose()

    def train(self, parts: Parts, steps: int, subwords: int = 4000, **training: Any) -> Training:
        remove(self.folder)
        self.folder.mkdir(parents=True)
        files = [write_lines(self.folder / f"train.{n}", [pair[n] for pair in parts["train"]]) for n in (0, 1)]
        sentencepiece.SentencePieceTrainer.train(
            input=files,
            model_prefix=self.folder / "subwords",
            vocab_size=subwords,
            model_type="bpe",
            character_coverage=1.0,
            normalization_rule_name="identity",
            minloglevel=2,
        )
        write_text(self.folder / "eole.yaml", yaml.safe_dump(self._config(steps, training)))
        run(program("eole"), "build_vocab", "-config", "eole.yaml", "-n_sample", -1, folder=self.folder)
        done = run(program("eole"), "train", "-config", "eole.yaml", folder=self.folder)
        reports = [tuple(map(int, each)) for each in re.findall(r"/(\d+) tok/s;\s+(\d+) sec", done.printed)]
        return Training(statistics.median(rate for rate, _ in reports[1:]), reports[-1][1], done.peak_bytes)

    def translate(self, sentences: Sequence[str]) -> tuple[list[str], float]:
        """At beam 5, with the seconds that Eole reports, which leave out its start."""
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
        on_gpu = ["-gpu_ranks", 0] * (self.hardware.device.type == "cuda")
        done = run(program("eole"), "predict", "-report_time", *flags, *on_gpu, folder=self.folder)
        seconds = sum(map(float, re.findall(r"time[\w ]* \(s\): ([\d.]+)", done.printed)))
        return (self.folder / "output.txt").read_text(encoding="utf-8").split("\n")[:-1], seconds

    def _config(self, steps: int, changes: dict[str, Any]) -> dict[str, Any]:
        """Eole is fastest with bf16 weights and no autocast where bf16 is native, and otherwise in fp32."""
        training = {
            "model_path": "model",
            "train_steps": steps,
            "save_checkpoint_steps": steps,
            "compute_dtype": "bf16" if self.hardware.dtype == torch.bfloat16 else "fp32",
            "gpu_ranks": [0] * (self.hardware.device.type == "cuda"),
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
            "report_every": REPORT_EVERY,
            "transforms": ["sentencepiece"],
            "transforms_configs": {"sentencepiece": subwords},
            "data": {"corpus_1": {"path_src": "train.0", "path_tgt": "train.1"}},
            "model": self.architecture["model"],
            "training": training | self.architecture["training"] | changes,
        }
