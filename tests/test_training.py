import numpy as np
import pytest
import torch
from toys import COUNTING, CPU, random_model, same_weights, train_toy

from metaphrase.corpus.pairs import Pair
from metaphrase.errors import UserError
from metaphrase.hardware import Hardware
from metaphrase.search.settings import SearchSettings
from metaphrase.text.tokenizer import END, PAD
from metaphrase.training import checkpoint
from metaphrase.training.batches import Examples
from metaphrase.training.loss import add_penalty_gradients, cross_entropy
from metaphrase.training.muon import Muon
from metaphrase.training.optimizers import learning_rate
from metaphrase.training.settings import TrainSettings
from metaphrase.translator import Translator


def share_right(trained, hardware=CPU):
    translations = Translator(trained, SearchSettings(), hardware).translate([pair.source for pair in COUNTING])
    return np.mean([text == pair.target for text, pair in zip(translations, COUNTING, strict=True)])


@pytest.mark.parametrize(
    "options",
    [
        {"optimizer": "adam"},
        {"optimizer": "sgd", "learning_rate": 0.3, "clip_norm": 1, "epochs": 40},
        {"optimizer": "rmsprop", "learning_rate": 0.01},
        {"teacher_forcing": 0.7},
        {"text": {"tokens": "characters"}, "epochs": 60, "model": {"units": 64}},
        {"model": {"cell": "gru", "attention": "none", "reverse_source": True}, "epochs": 50},
    ],
    ids=str,
)
def test_a_model_learns_to_count(options):
    assert share_right(train_toy(**options)[0]) > 0.85


@pytest.mark.skipif(Hardware.choose("cpu").dtype != torch.bfloat16, reason="needs a processor with bf16")
def test_a_model_learns_in_bf16():
    hardware = Hardware.choose("cpu")
    assert share_right(train_toy(hardware=hardware, teacher_forcing=0.9)[0], hardware) > 0.85


def test_the_seed_decides_the_weights():
    first, again, other = (train_toy(epochs=2, seed=seed, model={"dropout": 0.2})[0] for seed in (1, 1, 2))
    assert same_weights(first, again)
    assert not same_weights(first, other)


def test_early_stopping_keeps_the_best_epochs_weights():
    contrary = [Pair("One two.", "Τρία τρία τέσσερα."), Pair("Four.", "Δύο ένα.")]
    stopped, record = train_toy(valid=contrary, patience=2)
    losses = [row["valid_loss"] for row in record.history]
    assert record.kept_epoch == np.argmin(losses) + 1 == len(losses) - 2
    assert same_weights(stopped, train_toy(epochs=record.kept_epoch)[0])


def test_averaging_gives_the_mean_of_the_last_steps_weights():
    third, fourth, averaged = (
        train_toy(batch_size=100, epochs=epochs, averaging=share, patience=0)[0].as_one().output.weight
        for epochs, share in ((3, 0), (4, 0), (4, 0.5))
    )
    torch.testing.assert_close(averaged, (third + fourth) / 2)


TUNED = {
    "text": {"tokens": "subwords"},
    "optimizer": "muon",
    "patience": 0,
    "averaging": 0.9,
    "word_swap": 0.3,
    "hints": 99,
}


@pytest.mark.parametrize("recipe", [{}, TUNED], ids=["thesis", "tuned"])
def test_an_interrupted_training_ends_with_an_unbroken_ones_weights(recipe, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    options = {"valid": COUNTING[:9], "epochs": 4, "model": {"dropout": 0.3}, **recipe}

    def interrupt(history):
        if len(history) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_toy(checkpoint=tmp_path / "checkpoint", on_epoch=interrupt, **options)
    epochs = []
    resumed, record = train_toy(checkpoint=tmp_path / "checkpoint", on_epoch=lambda h: epochs.append(len(h)), **options)
    unbroken, expected = train_toy(**options)
    assert epochs == [2, 3, 4]
    assert same_weights(resumed, unbroken)
    assert (record.history, record.tokens) == (expected.history, expected.tokens)


def test_a_loss_that_is_not_finite_is_a_clear_failure_and_the_last_good_checkpoint_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(UserError, match=r"Lower train\.learning_rate"):
        train_toy(optimizer="sgd", learning_rate=1e38, checkpoint=tmp_path / "checkpoint")
    assert all(each.isfinite().all() for each in torch.load(tmp_path / "checkpoint")["network"].values())


@pytest.mark.parametrize("freeze", [True, False])
def test_frozen_vectors_stay_while_tokens_without_one_still_learn(freeze):
    table = np.full((9, 16), np.nan, dtype=np.float32)
    table[5] = np.linspace(-1, 1, 16)
    short, long = (
        train_toy(vectors={"source": table}, freeze_vectors=freeze, epochs=epochs)[0].as_one().source_embedding.weight
        for epochs in (1, 2)
    )
    assert torch.equal(long[5], torch.tensor(table[5])) == freeze
    assert not torch.equal(short[6], long[6])


@pytest.mark.parametrize("rows", [5, 1000])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.02)])
def test_cross_entropy_and_its_gradients_equal_torchs(rows, dtype, tolerance):
    torch.manual_seed(0)
    output, features, labels = torch.nn.Linear(3, 7), torch.randn(rows, 3, requires_grad=True), torch.arange(rows) % 7
    ours = cross_entropy(output, features, labels, dtype=dtype) / rows
    theirs = torch.nn.functional.cross_entropy(output(features), labels)
    results = ((each, torch.autograd.grad(each, [features, *output.parameters()])) for each in (ours, theirs))
    torch.testing.assert_close(*results, atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize(("penalty", "of_weight", "of_bias"), [("l1", -0.1, -0.01), ("l2", -0.6, -0.06)])
def test_penalties_cover_the_input_weights_and_biases_alone(penalty, of_weight, of_bias):
    network = random_model("seq2seq")
    for parameter in network.parameters():
        parameter.data.fill_(-3)
        parameter.grad = torch.zeros_like(parameter)
    add_penalty_gradients(network, TrainSettings(penalty=penalty, weight_penalty=0.1, bias_penalty=0.01))
    touched = {name: each.grad.mean().item() for name, each in network.named_parameters() if each.grad.any()}
    expected = {"weight_ih_l0": of_weight, "bias_ih_l0": of_bias}
    assert touched == pytest.approx({f"{s}.0.rnn.{n}": v for s in ("encoder", "decoder") for n, v in expected.items()})


def test_the_halving_rate_is_sutskevers():
    settings = TrainSettings(optimizer="sgd", learning_rate=0.8, schedule="halving")
    assert [learning_rate(settings, epochs) for epochs in (0, 4.9, 5, 5.5, 6.2)] == [0.8, 0.8, 0.4, 0.2, 0.1]


def test_an_epoch_holds_every_pair_once_in_batches_of_one_source_length():
    examples = Examples([[END] * (1 + n % 3) for n in range(24)], [[END]] * 24)
    plan = examples.plan(TrainSettings(batch_size=4), 6, (1, 0))
    assert sorted(np.concatenate(plan)) == list(range(24))
    assert all(len(set(examples.source_lengths[batch])) == 1 for batch in plan)


def test_the_loss_covers_padding_only_on_request():
    examples = Examples([[END], [END]], [[4, END], [4, 5, END]])
    plain, as_thesis = (examples.batch([0, 1], CPU.device, padding) for padding in (0, 4))
    assert plain.target.flatten()[plain.counted].tolist() == [4, END, 4, 5, END]
    assert as_thesis.target.flatten()[as_thesis.counted].tolist() == [4, END, PAD, PAD, 4, 5, END, PAD]


def test_label_smoothing_has_torchs_gradient_and_consistency_pulls_two_halves_together():
    output, features = torch.nn.Linear(3, 7), torch.randn(4, 3, requires_grad=True)
    logits, labels = output(features), torch.tensor([0, 6, 0, 6])
    smoothed = torch.nn.functional.cross_entropy(logits, labels, reduction="sum", label_smoothing=0.1)
    pull = torch.nn.functional.cross_entropy(logits, logits.softmax(-1).roll(2, 0).detach(), reduction="sum")
    ours = cross_entropy(output, features, labels, 0.1, consistency=3)
    torch.testing.assert_close(torch.autograd.grad(ours, features), torch.autograd.grad(smoothed + 3 * pull, features))


@pytest.mark.parametrize("tokens", [1, 7, 30, 1000])
def test_batches_by_tokens_hold_every_pair_once_and_none_is_empty(tokens):
    examples, settings = Examples([[END]] * 12, [[END] * n for n in [1, 40, 2] * 4]), TrainSettings(batch_tokens=tokens)
    plan = examples.plan(settings, examples.batches_per_epoch(settings), (1,))
    assert sorted(np.concatenate(plan)) == list(range(12))
    assert all(map(len, plan))


@pytest.mark.parametrize("shape", [(4, 9), (9, 4)])
def test_muon_takes_the_steps_of_torchs_own(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.ones(shape, requires_grad=True) for _ in range(2))
    optimizers = (
        Muon([ours], 0.1, torch.float32),
        torch.optim.Muon([theirs], 0.1, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
    )
    optimizers[0].param_groups[0]["lr"] = 0.1
    for gradient in torch.randn(3, *shape):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, atol=0.005, rtol=0)  # torch's rounds to bf16
