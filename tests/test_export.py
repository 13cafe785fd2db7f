import ctranslate2
import pytest
from toys import COUNTING, CPU, train_toy

from metaphrase import SearchSettings, Translator, UserError
from metaphrase.export import export
from metaphrase.text.tokenizers import Tokenizers


def test_ctranslate2_gives_the_same_translations_and_scores(tmp_path):
    model = {
        "architecture": "transformer",
        "layers": 2,
        "decoder_layers": 1,
        "feed_forward": 32,
        "tie_embeddings": True,
    }
    trained, _ = train_toy(model=model, text={"tokens": "subwords"}, hints=100, epochs=15, learning_rate=0.005)
    export(trained, tmp_path / "exported", "float32")
    sources, tokenizers = [pair.source for pair in COUNTING], Tokenizers.load(tmp_path / "exported")
    found = ctranslate2.Translator(str(tmp_path / "exported")).translate_batch(
        list(map(tokenizers.source.split, sources)), beam_size=1, return_scores=True, length_penalty=0
    )
    ours = [best for [best] in Translator(trained, SearchSettings(score="sum"), CPU).n_best(sources)]
    assert [tokenizers.target.join(each.hypotheses[0]) for each in found] == [each.text for each in ours]
    # Its scores are a little higher, since the banned tokens take no share of its softmax.
    assert [each.scores[0] for each in found] == pytest.approx([each.score for each in ours], abs=0.05)
    with pytest.raises(UserError, match="Name a new folder"):
        export(trained, tmp_path / "exported", "int8")


def test_a_recurrent_model_is_refused(tmp_path):
    with pytest.raises(UserError, match="single model=transformer"):
        export(train_toy(epochs=1)[0], tmp_path / "exported", "float32")
