"""One step of training, in one process or shared among several. Nothing in it waits for a GPU."""

import numpy as np
import torch
from torch import Tensor, nn

from metaphrase.hardware import Hardware
from metaphrase.models.interface import Network
from metaphrase.training import processes
from metaphrase.training.batches import Batch, Examples
from metaphrase.training.graphs import Graphs
from metaphrase.training.loss import add_penalty_gradients, clip_gradients, cross_entropy, token_features
from metaphrase.training.optimizers import build_optimizers
from metaphrase.training.settings import TrainSettings


class Objective(nn.Module):
    """A batch's summed loss, as one call for DistributedDataParallel to wrap."""

    def __init__(self, network: Network, settings: TrainSettings, hardware: Hardware) -> None:
        super().__init__()
        self.network, self.settings, self.hardware = network, settings, hardware
        can_capture = hardware.device.type == "cuda" and processes.count() == 1
        self.graphs = Graphs() if settings.cuda_graphs and can_capture else None

    def forward(self, batch: Batch) -> Tensor:
        settings = self.settings
        with self.hardware.autocast(cache=not self.graphs):
            features, labels = token_features(self.network, batch, settings.teacher_forcing, self.graphs)
        options = settings.label_smoothing, settings.consistency, self.hardware.dtype
        return cross_entropy(self.network.output, features, labels, *options)


class Update:
    def __init__(self, network: Network, settings: TrainSettings, hardware: Hardware) -> None:
        self.network, self.settings, self.device = network, settings, hardware.device
        self.optimizers = build_optimizers(network, settings, hardware.dtype)
        self.objective: nn.Module = Objective(network, settings, hardware)
        if processes.count() > 1:
            processes.require_own_gpus(self.device)
            # A pretrained network has weights that no loss reaches.
            self.objective = nn.parallel.DistributedDataParallel(self.objective, find_unused_parameters=True)

    def __call__(self, examples: Examples, indices: np.ndarray, rate: float, seed: tuple[int, ...]) -> Tensor:
        """Learn from these pairs, and give their mean loss for a token. `seed` decides the step's dropout."""
        settings, shares = self.settings, processes.count()
        self._seed((*seed, processes.rank()))
        own = indices[processes.rank() :: shares]
        # A process that is left with no pair must still take part, with a loss of no weight.
        rows = np.tile(own if len(own) else indices[:1], settings.copies)
        loss = self.objective(examples.batch(rows, self.device, settings.unmasked_padding)) * bool(len(own))
        tokens = int(examples.target_lengths[indices].clip(settings.unmasked_padding).sum()) * settings.copies
        self.network.zero_grad()
        # DistributedDataParallel takes the mean of the processes' gradients.
        (loss * (shares / (tokens if settings.loss_per == "token" else len(indices) * settings.copies))).backward()
        add_penalty_gradients(self.network, settings)
        if settings.clip_norm:
            clip_gradients(self.network, settings.clip_norm)
        for optimizer in self.optimizers:
            optimizer.param_groups[0]["lr"] = rate
            optimizer.step()
        return processes.summed(loss.detach() / tokens)

    def _seed(self, parts: tuple[int, ...]) -> None:
        """Anew for each step, so that a checkpoint needs no random state."""
        seed = int(np.random.SeedSequence(parts).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.default_generators[self.device.index or torch.cuda.current_device()].manual_seed(seed)
