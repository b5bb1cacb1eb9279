"""A student's lemmatizer, taken over from a teacher whose own reads only words, tags and features.

That one holds all that the teacher's treebanks and word lists taught, of which labelled text shows
only a part.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language

from ...catalogue.languages import ANY
from ...model.saved import SavedModel
from ...model.weights import Weights
from ...pipeline.components.lemmatizer import Lemmatizer
from ...treebank.textfiles import read_lines
from ...words.lemmatization.closed_classes import CLOSED_TAGS, pronoun_entries
from ...words.lemmatization.lemmatizer import Lemmas
from ...words.lemmatization.offers import CASE_MATTERS
from ...words.lemmatization.rules import lexicon_key

_MOST_WORDS = 30_000  # They take about 0.7 MB.
_RARE_READING = 0.05  # of a word's uses

_Word = tuple[str, str]  # form, UPOS


def teachers_lemmas(teacher: Language, shards: Iterable[Path]) -> dict[str, Any] | None:
    """The description of its lemmatizer, made ready for a student, if that fits any parser."""
    pipes = (pipe for _, pipe in teacher.pipeline if isinstance(pipe, Lemmatizer))
    if (pipe := next(pipes, None)) is None or pipe.has_layer or teacher.lang == ANY:
        return None
    lexicon = pipe.description["lexicon"] | pronoun_entries(teacher.lang)
    description = pipe.description | {"lexicon": lexicon, "closed": CLOSED_TAGS}
    return description | {"lexicon": lexicon | _common_words(Lemmas(description), shards)}


def add_lemmatizer(student: Language, description: dict[str, Any]) -> None:
    """After the components whose tags and features it reads."""
    before = "fog_ner" if "fog_ner" in student.pipe_names else None
    pipe: Any = student.add_pipe(Lemmatizer.factory, before=before)
    pipe.shim.saved = SavedModel(description, Weights({}))


def _common_words(lemmas: Lemmas, shards: Iterable[Path]) -> dict[str, str]:
    """Entries for the text's commonest words, with the lemmas that the teacher's features give.

    An entry is far quicker than the rules, and holds where the student mistakes a feature.
    """
    entries = {}
    for (word, upos), readings in _readings(shards):
        key, least = lexicon_key(word, upos), _RARE_READING * readings.total()
        if key in lemmas.description["lexicon"] or key in lemmas.description["ambiguous"]:
            continue
        # The capitalised word would fall back on this entry.
        falls_back = word.islower() and upos not in CASE_MATTERS
        forms = (word, word.capitalize()) if falls_back else (word,)
        usual = [feats for feats, count in readings.items() if count >= least]
        found = {lemmas.look_up(form, upos, feats) for form in forms for feats in usual}
        if len(found) == 1 and isinstance(lemma := found.pop(), str):
            entries[key] = lemma
    return entries


def _readings(shards: Iterable[Path]) -> list[tuple[_Word, Counter[str]]]:
    """The commonest words that occur more than once, with the counts of their features."""
    rows: Counter[tuple[str, str, str]] = Counter()
    for shard in shards:
        cells = (line.split("\t", 6) for line in read_lines(shard))
        rows.update((row[1], row[3], row[5]) for row in cells if row[0].isdigit())
    readings: dict[_Word, Counter[str]] = defaultdict(Counter)
    for (word, upos, feats), count in rows.items():
        readings[word, upos][feats] = count
    repeated = [item for item in readings.items() if item[1].total() > 1]
    return sorted(repeated, key=lambda item: -item[1].total())[:_MOST_WORDS]
