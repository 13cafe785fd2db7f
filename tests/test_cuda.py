"""A GPU against the CPU. The first test needs none: torch's meta device fails wherever a value is read."""

import numpy as np
import pytest
import torch
from toys import COUNTING, CPU, NETWORKS, random_model, train_toy

from metaphrase import SearchSettings, Translator
from metaphrase.hardware import Hardware
from metaphrase.model_folder import TrainedModel
from metaphrase.text.tokenizer import END
from metaphrase.training.batches import Examples
from metaphrase.training.loss import clip_gradients
from metaphrase.training.settings import TrainSettings
from metaphrase.training.update import Objective, Update

EXAMPLES = Examples([[4, 5, END], [6, 7, END], [8, END]], [[9, 10, 11, END], [5, END], [6, END]])


def needs_cuda(test):
    return pytest.mark.cuda(pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")(test))


@pytest.mark.parametrize("rows", [[0, 1], [2, 0]], ids=["even", "padded"])
@pytest.mark.parametrize("name", NETWORKS)
def test_a_step_reads_no_value_from_the_device(name, rows):
    meta = Hardware(torch.device("meta"), torch.float32)
    network = random_model(name).to(meta.device).train()
    objective = Objective(network, TrainSettings(label_smoothing=0.1, consistency=1), meta)
    objective(EXAMPLES.batch(rows * 2, meta.device)).backward()
    clip_gradients(network, 1)
    assert all(each.grad.shape == each.shape for each in network.parameters())


@needs_cuda
@pytest.mark.parametrize("graphs", [False, True], ids=["eager", "graphs"])
@pytest.mark.parametrize("name", NETWORKS)
def test_steps_on_cuda_give_the_cpus_losses(name, graphs):
    def losses(hardware):
        settings = TrainSettings(optimizer="sgd", clip_norm=1, cuda_graphs=graphs)
        update = Update(random_model(name).to(hardware.device).train(), settings, hardware)
        return [float(update(EXAMPLES, np.array(rows), 0.01, (1,))) for rows in [[0, 1], [1, 0], [0, 2]] * 3]

    assert losses(Hardware.choose("cuda", "fp32")) == pytest.approx(losses(CPU), rel=0.01)


@needs_cuda
@pytest.mark.parametrize("graphs", [False, True], ids=["eager", "graphs"])
@pytest.mark.parametrize("name", ["attn", "transformer"])
def test_a_model_trained_on_cuda_translates_alike_there_and_on_the_cpu(name, graphs, tmp_path):
    cuda, sources = Hardware.choose("cuda"), [pair.source for pair in COUNTING]
    options = {"valid": COUNTING[:20], "patience": None, "epochs": 60, "learning_rate": 0.004, "cuda_graphs": graphs}
    train_toy(model=NETWORKS[name], hardware=cuda, **options)[0].save(tmp_path / "model")
    there, here = (
        np.array(Translator(TrainedModel.load(tmp_path / "model"), SearchSettings(3), each).translate(sources))
        for each in (cuda, CPU)
    )
    assert (there == here).mean() > 0.97
    assert (here == [pair.target for pair in COUNTING]).mean() > 0.85
