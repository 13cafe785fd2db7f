import pytest
import torch
from toys import CPU, NETWORKS, random_model, train_toy

from metaphrase.corpus.pairs import Pair
from metaphrase.hardware import Hardware
from metaphrase.models import int8
from metaphrase.models.cells import LAYERS
from metaphrase.models.ensemble import Ensemble
from metaphrase.models.interface import reversal, shifted
from metaphrase.models.stepping import repeated_product
from metaphrase.search.settings import SearchSettings
from metaphrase.text.tokenizer import END, PAD
from metaphrase.training.batches import Examples
from metaphrase.training.loss import cross_entropy, token_features
from metaphrase.translator import Translator

SOURCE = torch.tensor([[4, 5, 6, END], [7, END, PAD, PAD]])
TARGET = torch.tensor([[8, END, PAD], [9, 10, END]])


def predict(model):
    return model.predict(model.encode(SOURCE), shifted(TARGET))


def test_reversal_turns_the_words_and_leaves_the_end_and_padding():
    source = torch.tensor([[4, 5, 6, END], [7, 8, END, PAD]])
    assert source.gather(1, reversal(source)).tolist() == [[6, 5, 4, END], [8, 7, END, PAD]]


def test_attention_sums_to_one_and_gives_padding_nothing():
    weights = predict(random_model("attn")).attention()
    assert torch.allclose(weights.sum(-1), torch.ones(2, 3))
    assert not weights[1, :, 2:].any()


def test_an_ensemble_averages_probabilities():
    members = [random_model("attn"), random_model("seq2seq")]
    mean = sum(predict(member).output.exp() for member in members) / 2
    assert torch.allclose(predict(Ensemble(members)).output.exp(), mean, atol=1e-6)


@pytest.mark.parametrize("cell", LAYERS)
def test_one_step_by_hand_equals_the_fused_call(cell):
    layer, inputs = LAYERS[cell](3, 4), torch.randn(2, 1, 3)
    carry = tuple(torch.randn(2, 4) for _ in range(layer.carried))
    input_weight, hidden_weight, input_bias, hidden_bias = layer.parameters()
    by_hand = layer.update(inputs[:, 0] @ input_weight.T + input_bias, carry[0] @ hidden_weight.T + hidden_bias, carry)
    torch.testing.assert_close(by_hand, layer(inputs, carry)[1])


def test_a_repeated_product_has_the_plain_products_gradient():
    weight, start = torch.randn(4, 4, requires_grad=True), torch.randn(2, 4, requires_grad=True)

    def gradients(product):
        return torch.autograd.grad(product(product(product(start).tanh()).tanh()).sum(), (weight, start))

    torch.testing.assert_close(gradients(repeated_product(weight, torch.float32)), gradients(lambda x: x @ weight.T))


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("training", [False, True])
def test_padding_changes_no_gradient(name, training):
    network, examples = (
        random_model(name).train(training),
        Examples([[4, 5, 6, END], [7, END]], [[8, END], [9, 10, 11, END]]),
    )

    def gradients(*batches):
        found = (token_features(network, examples.batch(each, CPU.device)) for each in batches)
        loss = sum(cross_entropy(network.output, *each) for each in found)
        return torch.autograd.grad(loss, list(network.parameters()))

    torch.testing.assert_close(gradients([0, 1]), gradients([0], [1]), atol=1e-4, rtol=1e-3)


def test_memory_answers_with_the_nearest_sentence_and_weighs_rare_words_most(tmp_path):
    pairs = [Pair("the cat is here", "Γάτα."), Pair("the dog is here", "Σκύλος."), Pair("a zebra", "Μια ζέβρα!")]
    trained, _ = train_toy(pairs, model={"architecture": "memory"})
    trained.save(tmp_path / "model")
    translator = Translator.load(tmp_path / "model")
    for search in (SearchSettings(), SearchSettings(beam=3)):
        assert translator.translate(["my dog", "the zebra", "the cat is here"], search) == [
            "Σκύλος.",
            "Μια ζέβρα!",
            "Γάτα.",
        ]


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("order", [range(60), range(59, -1, -1)], ids=["longest first", "longest last"])
def test_leaving_out_the_padding_changes_no_loss_or_gradient(name, order):
    network = random_model(name).double()
    examples = Examples([[5] * 9] + [[4, END]] * 59, [[7] * 9, [8] * 4] + [[6, END]] * 58)
    batch = examples.batch(list(order), CPU.device)
    everywhere = network.output(network.decode(network.encode(batch.source), shifted(batch.target)).output)
    losses = (
        torch.nn.functional.cross_entropy(everywhere.mT, batch.target, ignore_index=PAD, reduction="sum").float(),
        cross_entropy(network.output, *token_features(network, batch)),
    )
    torch.testing.assert_close(*((each, torch.autograd.grad(each, [*network.parameters()])) for each in losses))


@pytest.mark.skipif(not Hardware.choose("cpu").searches_in_int8, reason="needs FBGEMM")
def test_int8_is_close_to_fp32_and_a_row_does_not_depend_on_its_neighbours():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(256, 512), torch.randn(3, 256) * torch.tensor([[1], [1000], [0]])
    with torch.inference_mode():
        exact = layer(inputs)
        int8.use_int8(layer, "forward", layer.weight, layer.bias)
        assert 0 < (layer(inputs) - exact)[0].norm() < 0.02 * exact[0].norm()
        assert torch.equal(layer(inputs)[:1], layer(inputs[:1]))
        torch.testing.assert_close(layer(inputs)[2], layer.bias)
