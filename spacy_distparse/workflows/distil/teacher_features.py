"""Passing a morphologizer that learns by feature on to a student, or to another teacher."""

from typing import Any

from spacy.language import Language
from thinc.api import Config

from ...pipeline.components.morphologizer import Morphologizer
from ...words.feature_values import values_of

_RARE_SHARE = 0.07  # See `mixed_corpus`. It adds about a tenth to the text.
# A student's encoder learns from the labelled text what `clauses` told the teacher.
_TABLE = "classes", "tags", "table_classes", "counts", "listed", "external_tags"


def _morphologizers(nlp: Language) -> list[Morphologizer]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Morphologizer)]


def _teachers_table(teacher: Language) -> dict[str, Any]:
    """Empty unless it has learned features one by one."""
    for own in _morphologizers(teacher):
        if own.feature_values and values_of(own.classes):
            return {key: own.description[key] for key in _TABLE if key in own.description}
    return {}


def learn_by_feature(settings: Config, teacher: Language) -> None:
    """If the teacher does, so does the student of that config, and rare values are sampled up."""
    if _teachers_table(teacher):
        for block in settings["components"].values():
            if block.get("factory") == Morphologizer.factory:
                block["by_feature"] = True
        for block in settings["corpora"].values():
            if block.get("@readers") == "distparse.MixedCorpus.v1":
                block.setdefault("rare_share", _RARE_SHARE)


def take_table(student: Language, teacher: Language) -> None:
    """Give the initialized student the teacher's bundles and its table of readings."""
    table = _teachers_table(teacher)
    for own in _morphologizers(student) if table else ():
        earlier = own.network
        about = {key: own.description[key] for key in ("width", "parser")}
        values = sorted(values_of(table["classes"]))
        own.new_layer(table | about | {"values": values, "distilled": True}, keep_rows=False)
        copy_values(earlier, own)
        own.adds_combinations = False  # A treebank has some that UD's validator refuses.


def copy_values(source: Any, own: Morphologizer) -> None:
    """Each value, such as Case=Dat, starts with the weights of the network `source`, if any."""
    known, values = source.description.get("values", []), own.description.get("values", [])
    rows = [row for row, value in enumerate(values) if value in known]
    theirs = source.state_dict()
    for name, weights in own.network.state_dict().items():
        weights[rows] = theirs[name][[known.index(values[row]) for row in rows]]
    own.shim.weights_changed()
