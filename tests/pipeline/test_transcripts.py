import random

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_distparse.model.inputs import Words
from spacy_distparse.model.marks import read_gaps
from spacy_distparse.model.transcripts import LONGEST_WINDOW, rescore_transcripts
from spacy_distparse.networks.engine import TorchEngine
from spacy_distparse.pipeline.training.noise import add_noise
from spacy_distparse.pipeline.training.transcripts import transcribe
from spacy_distparse.runtime.engine import FastEngine
from spacy_distparse.treebank.sentence import Sentence


def words_of(*paragraphs):
    forms = [form for each in paragraphs for form in each.split()]
    starts = np.array([place == 0 for each in paragraphs for place, _ in enumerate(each.split())])
    return Words(np.arange(len(forms), dtype=np.uint64), forms, np.ones(len(forms), bool), starts)


@pytest.mark.parametrize(
    ("text", "is_transcript"),
    [
        ("we rowed out the tide had turned", True),
        ("I rowed out " + "and the tide had turned " * 3, True),
        ("We rowed out " + "and the tide had turned " * 8, True),
        ("We rowed out " + "and the tide had turned " * 3, False),
        ("we rowed out " * 30 + ", and back", True),
        ("我们 划 船 出海 " * 4, True),
        ("we rowed out", False),
        ("Ferry firm says it will add a second sailing", False),
        ("we rowed out , and the tide had turned", False),
        ("We rowed out " * 30 + ".", False),
        ("x = y + 2 * z - 1", False),
    ],
)
def test_what_counts_as_a_transcript(text, is_transcript):
    found = read_gaps(words_of("It rained .", text, "We left .")).transcripts()
    assert found == [(3, 3 + len(text.split()))] * is_transcript


@pytest.mark.parametrize("size", [6, 80, 81, 128, 129, 7000])
def test_each_word_of_a_long_transcript_is_scored_with_context(size):
    def score_windows(batch):
        assert batch.lengths.max() <= LONGEST_WINDOW
        places = batch.positions[:, 1:]
        starts, ends = batch.starts[:, None], (batch.starts + batch.lengths)[:, None]
        has_before = (places - starts >= 16) | (starts == 3)
        has_after = (ends - places >= 16) | (ends == 3 + size)
        return np.where(has_before & has_after & (places % 5 == 0), 9, -9)

    scores = np.full(3 + size, -7, dtype=np.float32)
    rescore_transcripts(scores, read_gaps(words_of("It rained .", "row " * size)), score_windows)
    assert scores[:3].tolist() == [-7] * 3
    assert (scores[4:] > 0).tolist() == [place % 5 == 0 for place in range(4, 3 + size)]


def test_a_transcript_is_cut_once_for_two_rivals_and_never_inside_a_word():
    words = words_of("we rowed out early the tide has n't turned")
    words.spaces[6] = False
    scores, rivals = np.zeros(9, dtype=np.float32), np.array([[-9, -9, -9, 2, 3, -9, -9, 5, -9]])
    rescore_transcripts(scores, read_gaps(words), lambda batch: rivals)
    assert np.flatnonzero(scores > 0).tolist() == [4]


def test_a_stripped_copy_keeps_the_boundaries():
    words = words_of('It rained . " Row ! "', "We paid $ 5 .")
    boundaries = np.array([-1, 0, 0, 1, 0, 0, 0, -1, 0, 0, 0, 0], dtype=np.float32)
    sizes = set()
    for seed in range(200):
        generator = np.random.default_rng(seed)
        heard, passages, known = transcribe(words, boundaries, np.arange(12), generator)
        assert (
            " ".join(heard.strings[key] for key in heard.ids).lower() == "it rained row we paid $ 5"
        )
        assert np.flatnonzero(known).tolist() == [0, 2, 3]
        assert np.flatnonzero(known < 0).tolist() == passages.starts.tolist()
        sizes.add(len(passages))
    assert sizes > {1}


def test_a_script_without_spaces_gains_none():
    upos = ["VERB", "PUNCT", "PRON", "VERB", "PUNCT"]
    sentence = Sentence(
        [*"走，我来。"], upos=upos, heads=[0, 1, 4, 1, 1], misc=["SpaceAfter=No"] * 5
    )
    ((found, _),) = add_noise([(sentence, None)], 0, random.Random(0), transcripts=1)
    assert (found.forms, found.spaces) == ([*"走我来"], [False] * 3)


@pytest.fixture(scope="module")
def nlp(tiny_model, fit):
    """It has seen only punctuated text."""
    nlp = spacy.blank("en")
    segmenter = {"@architectures": "distparse.Segmenter.v3", "transcript_width": 20}
    nlp.add_pipe("fog_parser", config={"model": tiny_model | {"segmenter": segmenter}})
    generator, examples = random.Random(0), []
    for _ in range(10):
        words = []
        for _ in range(6):
            words += [
                *map(generator.choice, [["We", "They"], ["row", "sail"], ["home", "out"]]),
                ".",
            ]
        heads = [place // 4 * 4 + 1 for place in range(24)]
        deps = ["nsubj", "ROOT", "advmod", "punct"] * 6
        examples.append(
            Example(Doc(nlp.vocab, words), Doc(nlp.vocab, words, heads=heads, deps=deps))
        )
    return fit(nlp, examples, steps=30)


def test_punctuated_text_teaches_transcripts(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    sentences = ["we row home", "they sail out", "we sail home"] * 12
    assert [each.text for each in spacy.load(tmp_path)(" ".join(sentences)).sents] == sentences


def test_the_engines_agree(nlp):
    network = nlp.get_pipe("fog_parser").network
    words = words_of(
        "They row out .", "we row home they sail out " * 20, "we sail home they row out"
    )
    found, expected = (
        kind(network).embed(words).boundary_scores() for kind in (FastEngine, TorchEngine)
    )
    assert np.array_equal(found > 0, expected > 0)
    np.testing.assert_allclose(found[found > 0], expected[found > 0], atol=0.3)
