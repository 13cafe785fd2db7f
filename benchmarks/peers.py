"""Eole, in an environment of their own."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import sentencepiece
import torch
import yaml

from metaphrase.corpus.pairs import Pair
from metaphrase.files import remove, write_text
from metaphrase.hardware import Hardware

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / ".cache" / "benchmarks"
ENVIRONMENT = Path(os.environ.get("METAPHRASE_PEERS", WORK / "peers"))
EOLE = "eole==0.6.4"
# Eole's own list would bring spaCy and much else that it does not use here.
PACKAGES = f"""torch=={torch.__version__.split("+")[0]} ctranslate2 aiohttp configargparse fastapi
    huggingface_hub numpy pandas pyahocorasick pydantic pyonmttok pyyaml rapidfuzz requests rich sacrebleu safetensors
    sentencepiece six subword-nmt tensorboard tokenizers torch-optimi uvicorn waitress"""
REPORT_EVERY = 25

MODEL = {
    "architecture": "transformer",
    "hidden_size": 256,
    "heads": 4,
    "transformer_ff": 512,
    "share_embeddings": True,
    "share_decoder_embeddings": True,
    "embeddings": {"word_vec_size": 256, "position_encoding_type": "SinusoidalInterleaved"},
    "encoder": {"layers": 3},
    "decoder": {"layers": 2},
}
# Noam's schedule, with a peak of 0.0015.
OPTIMISER = {"decay_method": "noam", "learning_rate": 0.34, "warmup_steps": 200, "adam_beta2": 0.98, "max_grad_norm": 0}


def run(*command: object, folder: Path = ROOT) -> str:
    WORK.mkdir(parents=True, exist_ok=True)
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-3000:]}")
    return done.stdout + done.stderr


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
    """A Transformer, in a folder of its own."""

    def __init__(self, name: str) -> None:
        self.folder = WORK / name
        self.hardware = Hardware.choose()

    def train(self, train: Sequence[Pair], steps: int, subwords: int, batch_tokens: int) -> int:
        """Gives the seconds that Eole reports."""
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
        write_text(self.folder / "eole.yaml", yaml.safe_dump(self._config(steps, batch_tokens)))
        run(program("eole"), "build_vocab", "-config", "eole.yaml", "-n_sample", -1, folder=self.folder)
        printed = run(program("eole"), "train", "-config", "eole.yaml", folder=self.folder)
        return int(re.findall(r"tok/s;\s+(\d+) sec", printed)[-1])

    def translate(self, sentences: Sequence[str]) -> list[str]:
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
        run(program("eole"), "predict", *flags, *on_gpu, folder=self.folder)
        return (self.folder / "output.txt").read_text(encoding="utf-8").split("\n")[:-1]

    def _config(self, steps: int, batch_tokens: int) -> dict[str, Any]:
        """Eole is fastest with bf16 weights and no autocast where bf16 is native, and otherwise in fp32."""
        training = {
            "model_path": "model",
            "train_steps": steps,
            "save_checkpoint_steps": steps,
            "compute_dtype": "bf16" if self.hardware.dtype == torch.bfloat16 else "fp32",
            "gpu_ranks": [0] * (self.hardware.device.type == "cuda"),
            "batch_type": "tokens",
            "batch_size": batch_tokens,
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
            "model": MODEL,
            "training": training | OPTIMISER,
        }
