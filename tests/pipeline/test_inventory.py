import numpy as np

from spacy_distparse.model.inputs import Batch
from spacy_distparse.pipeline.training.inventory import count_crossing_arcs
from spacy_distparse.trees.structure import nonprojective_arcs


def test_a_corpus_has_the_crossing_arcs_of_its_sentences():
    generator, trees = np.random.default_rng(0), []
    for length in generator.integers(1, 8, 300):
        order, heads = generator.permutation(length), np.zeros(length, dtype=int)
        for rank in range(1, length):
            heads[order[rank]] = 1 + order[generator.integers(rank)]
        trees.append(np.where(generator.random(length) < 0.1, -1, heads))
    lengths = np.array([*map(len, trees)])
    expected = sum(nonprojective_arcs(heads).sum() for heads in trees)
    sentences = Batch(lengths.cumsum() - lengths, lengths)
    assert count_crossing_arcs(np.concatenate(trees), sentences) == expected > 0
