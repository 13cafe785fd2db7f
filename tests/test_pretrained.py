"""Hugging Face models, on tiny checkpoints with random weights that the tests make themselves."""

import json
import shutil

import numpy as np
import pytest
import sentencepiece
import tokenizers
import torch
import transformers
from toys import COUNTING, CPU

from metaphrase.corpus.pairs import Pair
from metaphrase.errors import UserError
from metaphrase.models.interface import shifted
from metaphrase.models.pretrained import PretrainedNetwork
from metaphrase.run_folder import read_outputs
from metaphrase.search.beam import beam_search
from metaphrase.search.forced import force
from metaphrase.search.settings import SearchSettings
from metaphrase.text.hub import checkpoint_files
from metaphrase.text.padding import padded
from metaphrase.text.pretrained import PretrainedTokenizer
from metaphrase.text.settings import TextSettings
from metaphrase.text.tokenizer import END
from metaphrase.text.tokenizers import Tokenizers
from metaphrase.text.vectors import vectors_from_encoder
from metaphrase.translator import Translator

TEXTS = [side for pair in COUNTING for side in pair[:2]]
LAYERS = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 16, "decoder_ffn_dim": 16}
BART_SHAPE = LAYERS | {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "init_std": 0.5}


def fast_tokenizer(template):
    inner = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    inner.pre_tokenizer, inner.decoder = tokenizers.pre_tokenizers.Metaspace(), tokenizers.decoders.Metaspace()
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    inner.train_from_iterator(TEXTS, tokenizers.trainers.BpeTrainer(special_tokens=list(special.values())))
    inner.post_processor = tokenizers.processors.TemplateProcessing(template, special_tokens=[("<s>", 0), ("</s>", 2)])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=inner, **special)


def marian(folder):
    options = {"vocab_size": 60, "hard_vocab_limit": False, "minloglevel": 2}
    sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(TEXTS), model_prefix=folder / "made", **options)
    pieces = [line.split("\t")[0] for line in (folder / "made.vocab").read_text(encoding="utf-8").splitlines()[3:]]
    (folder / "vocab.json").write_text(
        json.dumps({each: n for n, each in enumerate(["</s>", "<unk>", *pieces, "<pad>"])})
    )
    tokenizer = transformers.MarianTokenizer(*(str(folder / name) for name in ("made.model",) * 2 + ("vocab.json",)))
    special = {"pad_token_id": len(tokenizer) - 1, "decoder_start_token_id": len(tokenizer) - 1, "eos_token_id": 0}
    return tokenizer, transformers.MarianConfig(
        vocab_size=len(tokenizer), scale_embedding=True, max_position_embeddings=32, **special, **BART_SHAPE
    )


def t5(folder):
    tokenizer, shape = fast_tokenizer("$A </s>"), {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2}
    special = {"pad_token_id": 1, "decoder_start_token_id": 1, "eos_token_id": 2}
    prompts = {"translation_en_to_el": {"prefix": "four four "}}
    return tokenizer, transformers.T5Config(vocab_size=len(tokenizer), task_specific_params=prompts, **special, **shape)


def bart(folder):
    tokenizer = fast_tokenizer("<s> $A </s>")
    return tokenizer, transformers.BartConfig(vocab_size=len(tokenizer), **BART_SHAPE)


def checkpoint(family, folder):
    folder.mkdir()
    tokenizer, config = family(folder)
    torch.manual_seed(0)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias.normal_()
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return tokenizer, model


@pytest.mark.parametrize("family", [marian, t5, bart])
def test_a_checkpoint_gives_the_probabilities_that_transformers_gives_also_step_by_step(family, tmp_path):
    theirs, model = checkpoint(family, tmp_path / "given")
    ours = Tokenizers(*PretrainedTokenizer.read(tmp_path / "given", ("en", "el"), None))
    network = PretrainedNetwork(ours.target).eval()
    network.start_from_checkpoint(tmp_path / "given")
    pairs, prompt = [COUNTING[0], COUNTING[-2]], "four four " * (family is t5)
    sources, targets = ours.encode(pairs)
    assert [ours.target.decode(ids) for ids in targets] == [pair.target for pair in pairs]
    assert ours.target.encode(["</s> one"])[0].count(END) == 1
    for pair, forced in zip(pairs, force(network, sources, targets, CPU.device), strict=True):
        loss = model(**theirs(prompt + pair.source, text_target=pair.target, return_tensors="pt")).loss
        assert -forced.log_probability / forced.tokens == pytest.approx(loss.item(), abs=1e-4)

    found = beam_search(network, padded(sources), [5, 7], SearchSettings(3, score="sum"))
    best = [own[0].tokens for own in found]
    forced = [each.log_probability for each in force(network, sources, best, CPU.device)]
    assert [own[0].score for own in found] == pytest.approx(forced, abs=1e-3)
    assert network.predict(network.encode(padded(sources)), shifted(padded(targets))).attention().ndim == 3


def test_fine_tuning_is_a_run_like_any_other_and_its_folder_needs_no_checkpoint(project):
    checkpoint(marian, project.root / "given")
    (project.root / "own.tsv").write_text("".join(f"{pair.source}\t{pair.target}\n" for pair in COUNTING), "utf-8")
    (project.root / "params.yaml").write_text("data: {name: files, train: own.tsv}")
    options = "model=pretrained model.checkpoint=given train.learning_rate=0.01 run_dir=out"
    project.run(f"python stages/train.py -m {options} train.epochs=0,20")
    before, after = (run.data.metrics["perplexity"] for run in project.tracked())
    assert after < before / 5
    shutil.rmtree(project.root / "given")
    for folder in (project.root / "out").iterdir():
        outputs = read_outputs(folder)
        assert Translator.load(folder).translate(outputs.sources) == outputs.hypotheses
    assert (
        Translator.load(next((project.root / "out").iterdir())).force([Pair("one " * 99, "δύο " * 99)])[0].tokens == 32
    )


def test_a_language_that_the_checkpoint_cannot_spell_is_refused(tmp_path):
    checkpoint(t5, tmp_path / "given")
    _, target = PretrainedTokenizer.read(tmp_path / "given", ("en", "fa"), None)
    with pytest.raises(UserError, match="cannot spell 'fa'"):
        target.require_coverage(["یک دو سه"], "fa")
    with pytest.raises(UserError, match="no Hugging Face checkpoint"):
        checkpoint_files(str(tmp_path))


def test_a_tokens_vector_comes_from_the_encoders_states_where_it_stands(tmp_path):
    theirs = fast_tokenizer("<s> $A </s>")
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    encoder = transformers.BertModel(transformers.BertConfig(vocab_size=len(theirs), **shape))
    with torch.no_grad():
        encoder.embeddings.position_embeddings.weight.zero_()
        table = encoder.embeddings.word_embeddings.weight
        table[theirs.vocab["▁two"]] = table[theirs.vocab["▁one"]]
    theirs.save_pretrained(tmp_path)
    encoder.save_pretrained(tmp_path)
    ours = Tokenizers.learn(COUNTING, TextSettings()).source
    vectors = vectors_from_encoder(tmp_path, ["one three two", "three two one", "three"], ours, 1)
    one, two, three, four = (vectors[ours.ids[word]] for word in ("one", "two", "three", "four"))
    assert one == pytest.approx(two) == -three
    assert np.isnan(four).all()
