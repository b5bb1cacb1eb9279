"""A student's entities: learning them from an annotated set too, and fitting their confidence."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from thinc.api import Config

from ...catalogue.pipelines import saved_component
from ...errors import DistparseError
from ...pipeline.components.entities import EntityRecognizer
from ...pipeline.training.corpus import dev_corpus, make_example
from ...pipeline.training.noise import with_usual_spaces
from ...treebank.conllu import read_conllu, write_conllu
from ...treebank.sentence import Sentence, merge_misc
from ..multilingual.entity_sets import contractions, entity_sentence, read_iob
from ..train.annotation import entity_spans, entity_tags

_NEW_LOSS_WEIGHT = 3.0
_SAMPLE = 5000  # sentences that show how the student's text is written
_TEACHER_WORDS = 12_000  # have a few hundred entities, and take a teacher seconds
_UNKNOWN_FEATURES = "?"  # "_" would teach that a word has none.


def learn_entities(
    settings: Config, shards: Sequence[Path], entities: Path | None, scratch: Path
) -> None:
    """Add `fog_ner` to a student's config, if the labelled text has entities or a file is given.

    The sentences of the IOB file `entities` join each pass over the labelled text.
    """
    if not (entities or any(map(_has_entities, shards))):
        return
    starts = settings["initialize"]["components"]
    if not has_recognizer(settings):
        settings["nlp"]["pipeline"].append("fog_ner")
        settings["components"]["fog_ner"] = {"factory": "fog_ner"}
        starts["fog_ner"] = {"corpus": dict(starts["fog_parser"]["corpus"])}
    if entities:
        write_conllu(path := scratch / "entities.conllu", read_entities(entities, shards))
        settings["paths"]["entities"] = str(path)
        readers = [starts[name]["corpus"] for name in ("fog_parser", "fog_ner")]
        for reader in settings["corpora"]["train"], *readers:
            reader["entities"] = "${paths.entities}"


def has_recognizer(settings: Config) -> bool:
    return any(block.get("factory") == "fog_ner" for block in settings["components"].values())


def favour_new_entities(student: Language, start_from: str | None) -> None:
    """Few words are in an entity, so a recogniser that starts afresh needs a larger share."""
    if (recognizer := _recognizer(student)) and not (
        start_from and saved_component(start_from, recognizer.factory)
    ):
        recognizer.loss_weight = _NEW_LOSS_WEIGHT


def hide_entity_scores(student: Language) -> None:
    """If the dev data has no entities, they would show as 0 and halve the overall score."""
    if _recognizer(student) and not _has_gold_entities(_dev(student, student.config["paths"])):
        hidden = dict.fromkeys(("ents_f", "ents_p", "ents_r"))
        student.config["training"]["score_weights"] |= hidden


def _dev(student: Language, paths: Config) -> list[Example]:
    return list(dev_corpus(paths["dev"], paths["train"])(student))


def _has_gold_entities(examples: Iterable[Example]) -> bool:
    return any(example.reference.has_annotation("ENT_IOB") for example in examples)


def _recognizer(nlp: Language) -> EntityRecognizer | None:
    return next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, EntityRecognizer)), None)


def _has_entities(shard: Path) -> bool:
    """A pipeline that finds entities marks every word, so the first sentence tells."""
    first = next(read_conllu(shard), None)
    return first is not None and set(entity_tags(first)) != {"_"}


def read_entities(path: Path | None, shards: Sequence[Path]) -> list[Sentence]:
    """An IOB file's sentences, without trees, and with words and spaces as the shards have them."""
    if path is None:
        return []
    each = 1 + _SAMPLE // len(shards)
    sample = [sentence for shard in shards for sentence in islice(read_conllu(shard), each)]
    split = contractions(sample)
    has_spaces = sum(sum(s.spaces) for s in sample) > sum(map(len, sample)) / 4
    spaced = with_usual_spaces if has_spaces else _without_spaces
    rows = (tagged for tagged in read_iob(path) if tagged[0] != (".",))  # Noise would empty it.
    sentences = [spaced(entity_sentence(tagged, split)) for tagged in rows]
    own, taught = _labels(sentences), _labels(sample)
    if not own:
        raise DistparseError(f"{path} holds no entities.")
    if taught and own.isdisjoint(taught):
        raise DistparseError(
            f"{path} has the labels {', '.join(sorted(own))}, and the labelled text has "
            f"{', '.join(sorted(taught))}. Rename the file's, or the two contradict each other."
        )
    return [replace(s, feats=[_UNKNOWN_FEATURES] * len(s)) for s in sentences]


def _labels(sentences: Iterable[Sentence]) -> set[str]:
    return {label for sentence in sentences for label, _, _ in entity_spans(sentence)}


def _without_spaces(sentence: Sentence) -> Sentence:
    return replace(sentence, misc=[merge_misc(own, ["SpaceAfter=No"]) for own in sentence.misc])


def calibrate_entities(
    student: Language, held_out: Sequence[Sentence], teacher: Language | None, paths: Config
) -> None:
    """Fit `entity_confidence` to `held_out`, or else to the teacher's entities in the dev data.

    Training has done so already if that data has entities. `paths` are the config's in training.
    """
    if (recognizer := _recognizer(student)) is None:
        return
    if held_out:
        passage = [(sentence, None) for sentence in held_out]
        parts = (slice(first, first + 1) for first in range(len(passage)))
        recognizer.calibrate(make_example(student.vocab, passage, part, ()) for part in parts)
        return
    if _has_gold_entities(dev := _dev(student, paths)):
        return
    if teacher:
        recognizer.calibrate(_as_judged_by(teacher, dev))
    else:
        message = "The dev data has no entities, so their confidence is not calibrated."
        print(message, "Give --dev-entities or --teacher.", file=sys.stderr)


def _as_judged_by(teacher: Language, examples: Sequence[Example]) -> Iterator[Example]:
    step = 1 + sum(map(len, examples)) // _TEACHER_WORDS
    docs = [example.predicted for example in examples[::step]]
    return map(Example, docs, teacher.pipe(doc.text for doc in docs))
