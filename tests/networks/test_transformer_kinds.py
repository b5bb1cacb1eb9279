"""Each kind of Hugging Face model either serves as an encoder or is refused with the reason."""

import shutil

import pytest
import torch

from spacy_distparse.errors import DistparseError
from spacy_distparse.networks.pretrained import (
    build_pretrained,
    fetch_pretrained,
    word_piece_means,
)

transformers = pytest.importorskip("transformers", reason="needs the transformers extra")


@pytest.fixture
def folder(tiny_encoder, tmp_path):
    return shutil.copytree(tiny_encoder, tmp_path / "encoder")


def states(folder, layers=0):
    parts, weights = fetch_pretrained(str(folder), layers)
    model, tokenizer = build_pretrained(**parts)
    model.load_state_dict(weights)
    return model, model(torch.tensor([tokenizer.encode("a b").ids])).last_hidden_state


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_half_precision_is_loaded_as_float32(folder, precision):
    transformers.AutoModel.from_pretrained(folder).to(precision).save_pretrained(folder)
    assert states(folder)[1].dtype == word_piece_means(str(folder), ["ab"]).dtype == torch.float32


@pytest.mark.skipif(not hasattr(transformers, "ModernBertModel"), reason="needs transformers 4.48")
def test_modernbert_keeps_its_lowest_layers(folder):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    marks = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
    config = transformers.ModernBertConfig(vocab_size=64, num_hidden_layers=4, **sizes, **marks)
    transformers.ModernBertModel(config).save_pretrained(folder)
    model, found = states(folder, layers=2)
    assert len(model.layers) == 2 and found.shape == (1, 4, 16)


def test_t5_is_refused(folder):
    config = transformers.T5Config(vocab_size=64, d_model=8, d_kv=4, d_ff=8, num_layers=1)
    transformers.T5Model(config).save_pretrained(folder)
    with pytest.raises(DistparseError, match="has a decoder"):
        states(folder)


def test_a_tokenizer_without_cls_and_sep_is_refused(folder):
    bare = transformers.AutoTokenizer.from_pretrained(folder).backend_tokenizer
    bare.post_processor = pytest.importorskip("tokenizers.processors").ByteLevel()
    transformers.PreTrainedTokenizerFast(tokenizer_object=bare).save_pretrained(folder)
    with pytest.raises(DistparseError, match="CLS"):
        states(folder)


def test_a_slow_tokenizer_is_refused(folder):
    for path in folder.glob("*token*"):
        path.unlink()
    transformers.CanineTokenizer().save_pretrained(folder)
    with pytest.raises(DistparseError, match="no fast tokenizer"):
        states(folder)


@pytest.mark.filterwarnings("error:.*start at random")
def test_loading_speaks_only_of_weights_that_are_missing(folder, capfd, caplog, monkeypatch):
    config = transformers.AutoConfig.from_pretrained(folder)
    transformers.BertForMaskedLM(config).save_pretrained(folder)  # with a head, and no pooler
    monkeypatch.setattr(transformers.logging.get_logger(), "propagate", True)
    capfd.readouterr()
    word_piece_means(str(folder), ["ab"])
    assert not caplog.records and not capfd.readouterr().err
    assert transformers.logging.get_verbosity() == transformers.logging.WARNING
    config.num_hidden_layers += 1
    config.save_pretrained(folder)
    with pytest.warns(UserWarning, match="16 of its weights, such as encoder.layer.2"):
        word_piece_means(str(folder), ["ab"])
