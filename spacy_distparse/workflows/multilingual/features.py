"""Each language's morphologizer: the joint layer, with a table of the language's readings."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from ...errors import DistparseError
from ...model.saved import SavedModel
from ...treebank.sentence import Sentence
from ...treebank.tagsets import UNIVERSAL_FEATURES, UPOS_TAGS
from ...words.feature_values import parsed, values_of, written
from ...words.readings.learning import count_words, learn_readings
from .sources import LanguageData, Treebank
from .validator import is_universal, permits

Table = dict[str, Any]  # plain data, which does not depend on the joint model

_FEWEST_UNIVERSAL = 5  # words with a bundle, in all languages


def feature_table(language: LanguageData) -> Table:
    """From its treebanks and word lists, without any value that UD's validator refuses."""

    def is_valid(tag: str, value: str) -> bool:
        return permits(language.lang, tag, value)

    first, *others = language.treebanks
    entries = language.listed_words()
    table = learn_readings([*_sentences([first])], [*_sentences(others)], entries, is_valid)
    external = {
        tag: [own for own in sorted(UPOS_TAGS) if is_valid(tag, f"ExtPos={own}")]
        for tag in sorted(UPOS_TAGS)
    }
    return table | {"external_tags": {tag: own for tag, own in external.items() if own}}


def universal_table(languages: Iterable[LanguageData]) -> Table:
    """For any other language: the combinations of universal values that these languages have."""

    @cache
    def universal(bundle: str) -> str:
        pairs = (pair for pair in parsed(bundle).items() if pair[0] in UNIVERSAL_FEATURES)
        return written(pair for pair in pairs if is_universal("=".join(pair)))

    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for (tag, _, bundle), count in count_words(
        _sentences(each.treebanks[0] for each in languages)
    ).items():
        seen[tag][universal(bundle)] += count
    allowed = {
        tag: sorted({"_", *(bundle for bundle, count in own.items() if count >= _FEWEST_UNIVERSAL)})
        for tag, own in sorted(seen.items())
    }
    classes = sorted({bundle for own in allowed.values() for bundle in own})
    places = {bundle: place for place, bundle in enumerate(classes)}
    tags = {
        tag: {"classes": [places[bundle] for bundle in own], "biases": [0] * len(own)}
        for tag, own in allowed.items()
    }
    return {"classes": classes, "tags": tags, "external_tags": {}}


def morphologizer_for(joint: SavedModel, table: Table) -> SavedModel:
    """The joint pipeline's morphologizer with that table. Its layer stays as it is."""
    if unknown := values_of(table["classes"]) - {*joint.description["values"]}:
        raise DistparseError(
            f"The joint model has not learned {', '.join(sorted(unknown))}. "
            "Train it on the treebanks that the table was made from."
        )
    return SavedModel(joint.description | table, joint.weights)


def _sentences(treebanks: Iterable[Treebank]) -> Iterator[Sentence]:
    for treebank in treebanks:
        yield from treebank.sentences() if treebank.features else []
