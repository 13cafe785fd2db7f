"""Where a model runs, and in which number format."""

import ctypes
import platform
import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import torch

from metaphrase.errors import UserError
from metaphrase.models.settings import DEVICES, PRECISIONS

# oneDNN compiles and keeps a kernel for every shape of product that it meets, so rows are rounded up to this.
ROW_MULTIPLE = 32


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    searches_in_int8: bool = False

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto") -> "Hardware":
        """By default CUDA where there is one, and bf16 where it is native: emulated, it is slower than fp32."""
        if not (re.fullmatch(DEVICES, device) and re.fullmatch(PRECISIONS, precision)):
            raise UserError("The device is auto, cpu, cuda or cuda:N, and the precision is auto, fp32 or bf16.")
        if device == "auto":
            device = "cuda" if torch.cuda.is_available() else "cpu"
        chosen = torch.device(device)
        if chosen.type == "cuda" and (chosen.index or 0) >= torch.cuda.device_count():
            raise UserError(f"device={device}, but torch {torch.__version__} finds no such GPU. Use device=cpu.")
        if chosen.index is not None:
            torch.cuda.set_device(chosen)
        wants_bf16 = _has_bf16(chosen) if precision == "auto" else precision == "bf16"
        in_int8 = precision == "auto" and chosen.type == "cpu" and _has_int8()
        return cls(chosen, torch.bfloat16 if wants_bf16 else torch.float32, in_int8)

    def autocast(self, cache: bool = True) -> AbstractContextManager[object]:
        if self.dtype != torch.bfloat16:
            return nullcontext()
        return torch.autocast(self.device.type, torch.bfloat16, cache_enabled=cache)

    def __str__(self) -> str:
        on_gpu = self.device.type == "cuda"
        name = torch.cuda.get_device_name(self.device) if on_gpu else f"{torch.get_num_threads()} CPU threads"
        return f"{name}, {str(self.dtype).removeprefix('torch.')}"


def keep_freed_memory() -> None:
    """Stop glibc from returning each step's large tensors to the kernel: faulting them in again slows the next."""
    if platform.libc_ver()[0] == "glibc":
        fast_bins, trim_threshold, mmap_threshold, arenas = 1, -1, -3, -8  # from malloc.h
        # Fast bins and more arenas would leave that memory in pieces that no tensor fits.
        for option, value in {mmap_threshold: 32 << 20, trim_threshold: 1 << 30, fast_bins: 0, arenas: 1}.items():
            ctypes.CDLL(None).mallopt(option, value)


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported())


def _has_int8() -> bool:
    """On x86, and for as long as torch keeps its quantised tensors, which it has deprecated."""
    return torch.backends.quantized.engine in ("x86", "fbgemm") and hasattr(torch, "quantize_per_channel")
