"""A new network for a corpus: its words, labels and decoder, and any weights to start from."""

import hashlib
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from spacy.attrs import DEP, POS, TAG
from spacy.training import Example
from spacy.util import minibatch

from ...model.spelling import vocabulary_key
from ...networks.fog import FogNetwork
from ...networks.transformer import fetch_pretrained
from ...parsing.seen import extend_record, sentence_hashes
from ...trees.decoders import CHU_LIU_EDMONDS, EISNER
from ...trees.structure import nonprojective_arcs
from .corpus import distinct
from .targets import Annotated

# Below this share of crossing arcs, forbidding them all fixes more errors than it causes.
NONPROJECTIVE_SHARE = 0.01


@dataclass
class Inventory:
    """Counts over a corpus."""

    words: Counter[str] = field(default_factory=Counter)
    tags: Counter[str] = field(default_factory=Counter)
    upos: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    hashes: list[np.ndarray] = field(default_factory=list)
    arcs: int = 0
    crossing_arcs: int = 0

    @classmethod
    def count(cls, examples: Iterable[Example]) -> "Inventory":
        found = cls()
        for group in minibatch(distinct(examples), 1000):
            annotated = Annotated.read(group)
            words, columns = annotated.packed.words, annotated.reference.columns
            assert words.tags is not None
            gold_tags = annotated.reference.columns[TAG]
            for counter, ids in (
                (found.words, words.ids),
                (found.tags, np.where(words.tags > 0, words.tags, gold_tags)),
                (found.upos, columns[POS]),
                (found.labels, columns[DEP][annotated.heads > 0]),
            ):
                for key, count in Counter(ids[ids > 0].tolist()).items():
                    counter[words.strings[key]] += count
            found.hashes.append(sentence_hashes(words, annotated.sentences))
            found.arcs += int((annotated.heads >= 0).sum())
            for heads in np.split(annotated.heads, annotated.sentences.starts[1:]):
                found.crossing_arcs += int(nonprojective_arcs(heads).sum())
        return found

    def vocabulary(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for word, count in self.words.items():
            counts[vocabulary_key(word)] += count
        return counts

    @property
    def decoder(self) -> str:
        crossing = self.crossing_arcs > NONPROJECTIVE_SHARE * self.arcs
        return (CHU_LIU_EDMONDS if crossing else EISNER).name


def _extended(old: list[str], found: Iterable[str]) -> list[str]:
    return old + sorted(set(found) - set(old))


def new_network(
    architecture: dict[str, Any], vector_input: int, found: Inventory, start: FogNetwork | None
) -> FogNetwork:
    """A fresh network, or a copy of `start` (in its own shape) with rows added for what is new."""
    pretrained = None
    old: dict[str, Any]
    if start is None:
        encoder = architecture["encoder"]
        if encoder["kind"] == "transformer":
            encoder = dict(encoder)
            parts, pretrained = fetch_pretrained(encoder["name"], encoder.pop("layers"))
            architecture = architecture | {"encoder": encoder | parts}
        old = {"architecture": architecture, "vector_input": vector_input, "words": {}}
        old |= {"tags": [], "upos": [], "labels": ["ROOT"]}
    else:
        old = start.description
        kinds = [part["encoder"]["kind"] for part in (old["architecture"], architecture)]
        if kinds[0] != kinds[1]:
            warnings.warn(
                f"start_from brings its own {kinds[0]} encoder, so the configured {kinds[1]} one "
                "is not used.",
                stacklevel=2,
            )
    embedding = old["architecture"]["embedding"]
    commonest = found.vocabulary().most_common(embedding["max_words"])
    network = FogNetwork(
        old
        | {
            "words": old["words"] | {w: n + old["words"].get(w, 0) for w, n in commonest},
            "tags": _extended(old["tags"], found.tags if embedding["tag_width"] else ()),
            "upos": _extended(old["upos"], found.upos.keys() - {"SPACE"}),
            "labels": _extended(old["labels"], found.labels or ["dep"]),
            "decoder": found.decoder,
            "seen": extend_record(old.get("seen", ""), found.hashes),
            "temperatures": [1.0, 1.0],
            "boundary_bias": 0.0,
        }
    )
    if pretrained is not None:
        network.encoder.pretrained.load_state_dict(pretrained)
    if start is not None:
        copy_rows(start, network)
    # Components that read this network's summaries check that they were trained with it.
    origin = (
        network.summary.weight.detach().numpy().tobytes() + network.description["seen"].encode()
    )
    network.description["identity"] = hashlib.sha256(origin).hexdigest()[:16]
    return network


@torch.no_grad()
def copy_rows(source: torch.nn.Module, target: torch.nn.Module) -> None:
    """Copy each weight into its twin, which may have more rows at its end."""
    weights = target.state_dict()
    for name, weight in source.state_dict().items():
        weights[name][: len(weight)] = weight
