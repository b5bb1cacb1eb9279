"""Comparing what a user annotated with what a pipeline predicts for the same words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from spacy.language import Language

from ...errors import DistparseError
from ...pipeline.components.fog_parser import FogParser
from ...pipeline.doc_io.conllu.docs import sentences_to_word_doc
from ...pipeline.doc_io.conllu.export import Exporter
from ...pipeline.doc_io.multiwords import word_forms
from ...pipeline.doc_io.uncut.word_docs import word_doc
from ...treebank.conllu import paragraphs
from ...treebank.sentence import Sentence, merge_misc
from ...words.lemmatization.rows import believed_rows
from ...words.lemmatization.rules import build_lexicon, lexicon_key


def given_columns(nlp: Language) -> list[str]:
    """What the pipeline needs as input beside the words."""
    parsers = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, FogParser))
    reads_tags = any(parser.description.vocabulary.tags for parser in parsers)
    return ["TAG"] if reads_tags else []


def predict(
    nlp: Language, sentences: Sequence[Sentence], shown: Sequence[str] = ()
) -> list[Sentence]:
    """The pipeline's own annotation of the sentences' words, given the columns that are `shown`."""
    given, export = ["SENT_START", *given_columns(nlp), *shown], Exporter(nlp.vocab)
    docs = nlp.pipe(sentences_to_word_doc(nlp.vocab, [s], annotations=given) for s in sentences)
    predicted = []
    for sentence, doc in zip(sentences, docs, strict=True):
        found = export(doc, one_sentence=True)
        if not found or len(found[0][0]) != len(sentence):
            raise DistparseError(f"{sentence.place}: the pipeline merges, splits or skips a word.")
        own = found[0][0]
        predicted.append(replace(own, forms=sentence.forms, multiwords=sentence.multiwords))
    return predicted


def entity_tags(sentence: Sentence) -> list[str]:
    """Each word's `NE=` entry in MISC, or "_"."""
    entries = (misc.split("|") for misc in sentence.misc)
    return [next((entry for entry in own if entry.startswith("NE=")), "_") for own in entries]


def entity_spans(sentence: Sentence) -> set[tuple[str, int, int]]:
    """The type, first word and last word of each entity."""
    spans: list[list] = []
    for word, tag in enumerate(entity_tags(sentence)):
        place, _, kind = tag.removeprefix("NE=").partition("-")
        if place in ("I", "L", "E") and spans and spans[-1][::2] == [kind, word - 1]:
            spans[-1][2] = word
        elif kind:
            spans.append([kind, word, word])
    return {(kind, first, last) for kind, first, last in spans}


def wrong_arcs(sentence: Sentence, predicted: Sentence) -> set[int]:
    """The indices of the words whose given head or label is not the predicted one."""
    arcs = zip(sentence.heads, sentence.deprels, predicted.heads, predicted.deprels, strict=True)
    return {
        index
        for index, (head, label, own_head, own_label) in enumerate(arcs)
        if head >= 0 and (head != own_head or (head and label not in ("_", own_label)))
    }


def unlearned(nlp: Language, passage: Sequence[Sentence]) -> list[bool]:
    """For each sentence, whether the pipeline differs from it in a boundary, arc, tag or entity."""
    doc = nlp(sentences_to_word_doc(nlp.vocab, passage, annotations=given_columns(nlp)))
    found = [bool(token.is_sent_start) for token in doc]
    starts = accumulate(map(len, passage), initial=0)
    return [
        found[start : start + len(sentence)] != [True] + [False] * (len(sentence) - 1)
        or bool(wrong_arcs(sentence, own))
        or (sentence.upos, sentence.xpos, sentence.feats) != (own.upos, own.xpos, own.feats)
        or entity_spans(sentence) != entity_spans(own)
        for sentence, own, start in zip(passage, predict(nlp, passage), starts, strict=False)
    ]


def in_context(nlp: Language, sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    """The paragraphs, with the words before and after them as sentences without annotation.

    The review page writes those as comments, since a boundary is learned from both its sides.
    """

    def words(sentence: Sentence, key: str) -> list[Sentence]:
        doc = word_doc(nlp.make_doc(sentence.metadata(key) or ""))
        tokens, forms = [t for t in doc if not t.is_space], word_forms(doc)
        misc = ["_" if t.whitespace_ or t == tokens[-1] else "SpaceAfter=No" for t in tokens]
        return [Sentence([forms[t.i] for t in tokens], misc=misc)] if tokens else []

    return [
        [*words(group[0], "preceded_by"), *group, *words(group[-1], "followed_by")]
        for group in paragraphs(sentences)
    ]


def has_features(sentences: Iterable[Sentence]) -> bool:
    """Whether "_" in FEATS means that a word has none, and not that nobody looked."""
    return any(value != "_" for sentence in sentences for value in sentence.feats)


def fill_blanks(sentences: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[Sentence]:
    """Take the tags, features, lemmas and entities that the sentences lack from `predicted`.

    Without them, the encoder would be free to lose whatever the corrections do not annotate.
    """

    def fill(given: list[str], own: list[str]) -> list[str]:
        return [b if a == "_" else a for a, b in zip(given, own, strict=True)]

    with_features, filled = has_features(sentences), []
    # If the pipeline finds no entities yet, the user marked all that there are.
    unmarked = "NE=O" if any(map(entity_spans, sentences)) else "_"
    for sentence, own in zip(sentences, predicted, strict=True):
        new = replace(
            sentence,
            upos=fill(sentence.upos, own.upos),
            xpos=fill(sentence.xpos, own.xpos),
            lemmas=fill(sentence.lemmas, own.lemmas),
        )
        if not with_features or {*sentence.upos, *sentence.feats} == {"_"}:
            new.feats = own.feats
        if set(entity_tags(sentence)) == {"_"}:
            tags = fill(entity_tags(own), [unmarked] * len(own))
            pairs = zip(sentence.misc, tags, strict=True)
            new.misc = [misc if tag == "_" else merge_misc(misc, [tag]) for misc, tag in pairs]
        filled.append(new)
    return filled


def corrected_lexicon(
    lexicon: dict[str, str],
    sentences: Sequence[Sentence],
    predicted: Sequence[Sentence],
    general: Iterable[Sentence],
) -> dict[str, str]:
    """The lexicon with the lemmas in which `sentences` differ from `predicted`.

    A word that takes several lemmas, here or in the `general` text, is left to the network.
    """
    rows = Counter(row for sentence in sentences for row in _lemma_rows(sentence))
    known = {row for sentence in predicted for row in _lemma_rows(sentence)}
    changed = {lexicon_key(word, upos) for word, upos, _ in rows.keys() - known}
    for sentence in general:
        rows.update(row for row in _lemma_rows(sentence) if lexicon_key(*row[:2]) not in lexicon)
    return lexicon | {key: lemma for key, lemma in build_lexicon(rows).items() if key in changed}


def _lemma_rows(sentence: Sentence) -> list[tuple[str, str, str]]:
    return [(word, upos, lemma) for word, upos, _, lemma in believed_rows(sentence)]
