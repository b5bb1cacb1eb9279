"""A new network for a corpus, with any weights that it starts from."""

import hashlib
from collections.abc import Iterable

import torch

from ...model.description import Description, Part, Vocabulary
from ...networks.fog import FogNetwork, untrained_network
from ...parsing.seen import extend_record
from ...runtime.transformer.training import train_quantised
from .inventory import Inventory


def _extended(old: list[str], found: Iterable[str]) -> list[str]:
    return old + sorted(set(found) - set(old))


def _extended_vocabulary(old: Description, found: Inventory) -> Vocabulary:
    embedding, counts = old.architecture["embedding"], old.vocabulary.word_counts()
    for word, count in found.vocabulary().most_common(embedding["max_words"]):
        counts[word] = counts.get(word, 0) + count
    return Vocabulary(
        list(counts),
        list(counts.values()),
        tags=_extended(old.vocabulary.tags, found.tags if embedding["tag_width"] else ()),
        labels=_extended(old.vocabulary.labels, found.labels or ["dep"]),
        upos=_extended(old.vocabulary.upos, found.upos.keys() - {"SPACE"}),
        treebanks=_extended(old.vocabulary.treebanks, found.treebanks),
    )


def new_network(
    architecture: Part, vector_input: int, found: Inventory, start: FogNetwork | None
) -> FogNetwork:
    """A fresh network, or a copy of `start` (in its own shape) with rows added for what is new."""
    if start is None:
        old = Description(architecture, Vocabulary([], [], [], ["ROOT"]), vector_input=vector_input)
    else:
        old = start.description
    description = Description(
        old.architecture,
        _extended_vocabulary(old, found),
        old.calibration,
        vector_input=old.vector_input,
        decoder=found.decoder,
        seen=extend_record(old.seen, found.hashes),
        ud_rules=old.ud_rules,
    )
    network = untrained_network(description) if start is None else FogNetwork(description)
    train_quantised(network)
    if start is not None:
        copy_rows(start, network)
        # A new word starts as the unknown word that it was, which is row 0.
        table = network.embedding.table.data
        table[len(start.embedding.table) :] = table[0]
    origin = network.summary.weight.detach().numpy().tobytes() + description.seen.encode()
    description.identity = hashlib.sha256(origin).hexdigest()[:16]
    return network


@torch.no_grad()
def copy_rows(source: torch.nn.Module, target: torch.nn.Module) -> None:
    """Copy each weight into its twin, which may have more rows at its end."""
    weights = target.state_dict()
    for name, weight in source.state_dict().items():
        weights[name][: len(weight)] = weight
