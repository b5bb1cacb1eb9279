"""Hugging Face encoders as torch modules: fetching one, and building it from a description."""

import json
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from torch import nn

from ..errors import DistparseError
from ..model.encoders import has_bert_layout
from ..model.pieces import read_tokenizer
from ..model.public_encoder import (
    CONFIG,
    FILES,
    TOKENIZER,
    WEIGHTS,
    Checkpoint,
    PublicEncoder,
    needed_library,
    stand_in_folder,
)
from .adapters import add_adapters
from .bilstm import drop_values


def _transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise DistparseError(
            "The transformer encoder needs the extra spacy-distparse[transformers]. "
            "In the checkout: pip install '.[transformers]'"
        ) from error
    return transformers


@contextmanager
def _quiet(logging: Any) -> Iterator[None]:
    """Without transformers' bar for loading weights, and its report of a checkpoint's unused head.

    Its own switch for bars would also hide the download's.
    """
    with ExitStack() as stack:
        if logging.get_verbosity() == logging.WARNING:  # The user has not asked for more.
            logging.set_verbosity_error()
            stack.callback(logging.set_verbosity_warning)
        if hasattr(logging, "set_tqdm_hook"):  # Version 4 has neither this nor the bar.
            stack.callback(logging.set_tqdm_hook, logging.set_tqdm_hook(_hidden_bar))
        yield


def _hidden_bar(make: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    return make(*arguments, **options | {"disable": True})


def _load(name: str) -> tuple[Any, Any]:
    library = _transformers()
    place = name if Path(name).is_dir() else stand_in_folder(name) or name
    try:
        tokenizer = library.AutoTokenizer.from_pretrained(place)
        with _quiet(library.logging):
            model, report = library.AutoModel.from_pretrained(place, output_loading_info=True)
    except (OSError, ValueError, ImportError) as error:
        raise DistparseError(f"Cannot load the transformer {name!r}: {error}") from error
    if lack := _obstacle(tokenizer, model):
        raise DistparseError(f"The transformer {name!r} {lack}. Choose an encoder of BERT's kind.")
    if missing := sorted(key for key in report["missing_keys"] if "pooler." not in key):
        message = f"{name!r} lacks {len(missing)} of its weights, such as {missing[0]}."
        warnings.warn(f"{message} They start at random.", stacklevel=1)
    return tokenizer, model.float()  # Some are stored in 16 bits.


def _obstacle(tokenizer: Any, model: Any) -> str | None:
    if model.config.is_encoder_decoder:
        return "has a decoder"
    if not hasattr(tokenizer, "backend_tokenizer"):
        return "has no fast tokenizer (tokenizer.json)"
    marks = tokenizer.backend_tokenizer.encode("a").special_tokens_mask
    if not (len(marks) > 2 and marks[0] and marks[-1] and sum(marks) == 2):
        return "does not put one piece such as [CLS] before a text, and one such as [SEP] after it"
    return None


def word_piece_means(name: str, words: list[str]) -> torch.Tensor:
    """[words, width]: the mean of each word's rows in an encoder's table of pieces.

    A word is read with a capital where that takes fewer pieces, as it does for a name.
    """
    tokenizer, model = _load(name)
    space = tokenizer.backend_tokenizer.token_to_id("▁")

    def pieces_of(texts: list[str]) -> list[list[int]]:
        found = tokenizer([f" {text}" for text in texts], add_special_tokens=False)["input_ids"]
        return [[piece for piece in own if piece != space] for own in found]

    spellings = zip(pieces_of(words), pieces_of([w.capitalize() for w in words]), strict=True)
    pieces = [min(pair, key=len) for pair in spellings]
    flat = torch.tensor([piece for word in pieces for piece in word], dtype=torch.long)
    starts = torch.tensor([0, *map(len, pieces[:-1])]).cumsum(0)
    return nn.functional.embedding_bag(flat, model.get_input_embeddings().weight.detach(), starts)


def fetch_pretrained(name: str, layers: int = 0) -> tuple[dict[str, Any], dict[str, torch.Tensor]]:
    """Load an encoder by name or folder: all that rebuilds it offline, and its weights.

    Unless `layers` is 0, only so many of its lowest layers are kept.
    """
    tokenizer, model = _load(name)
    if not 0 <= layers <= model.config.num_hidden_layers:
        raise DistparseError(
            f"Cannot keep {layers} layers of {name!r}: it has {model.config.num_hidden_layers}."
        )
    weights = model.state_dict()
    if layers:
        if getattr(model.config, "layer_types", None):  # ModernBERT's, one for each layer
            model.config.layer_types = model.config.layer_types[:layers]
        model.config.num_hidden_layers = layers
        with torch.device("meta"):
            kept = _transformers().AutoModel.from_config(model.config).state_dict()
        weights = {key: weights[key] for key in kept}
    config = json.loads(model.config.to_json_string(use_diff=False))
    config.pop("_name_or_path", None)
    if "attention_probs_dropout_prob" in config:  # With it, a CPU has no fused attention.
        config["attention_probs_dropout_prob"] = 0.0
    return {"config": config, "tokenizer": tokenizer.backend_tokenizer.to_str()}, weights


def public_source(name: str) -> dict[str, Any] | None:
    """For an encoder that was just fetched: the `source` by which models can name it, if they can.

    A folder may be moved or deleted, so a model that was trained from one holds its weights.
    """
    if Path(name).is_dir():
        return None
    folder = stand_in_folder(name)
    if folder is None:
        cached = needed_library("huggingface_hub").try_to_load_from_cache(name, CONFIG)
        folder = Path(cached).parent if isinstance(cached, str) else None
    if folder is None or not all((folder / file).is_file() for file in FILES):
        return None
    config = json.loads((folder / CONFIG).read_bytes())
    if not (has_bert_layout(config) and Checkpoint(folder / WEIGHTS).fits_numpy):
        return None
    public = PublicEncoder.of_folder(name, folder)
    return {"revision": public.revision, "files": public.files}


class _QuickDropout(nn.Dropout):
    """With torch's own, a CPU spends a tenth of each step on random numbers."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return drop_values(values, self.p * self.training)


def build_pretrained(config: dict[str, Any], tokenizer: str, rank: int = 0) -> tuple[Any, Any]:
    """The encoder, without its weights, and the tokenizer that `fetch_pretrained` described.

    With a `rank`, only adapters of that rank will learn.
    """
    library = _transformers()
    model = library.AutoModel.from_config(library.AutoConfig.for_model(**config)).float()
    model.get_input_embeddings().requires_grad_(False)
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, _QuickDropout(module.p).train(module.training))
    if rank:
        add_adapters(model, rank)
    return model, read_tokenizer(tokenizer)


def build_public(encoder: PublicEncoder, config: dict[str, Any], rank: int) -> tuple[Any, Any]:
    """The same, with its fixed weights. They are buffers that `state_dict` leaves out."""
    _transformers()  # before any download
    files = encoder.fetch()
    model, tokenizer = build_pretrained(config, files[TOKENIZER].read_text("utf-8"), rank)
    model.pooler = None  # Nothing reads it, and not every checkpoint has one.
    read = Checkpoint(files[WEIGHTS])
    for name in [name for name, weight in model.named_parameters() if not weight.requires_grad]:
        owner, _, attribute = name.rpartition(".")
        module = model.get_submodule(owner)
        delattr(module, attribute)
        module.register_buffer(attribute, torch.from_numpy(read(name)), persistent=False)
    return model, tokenizer
