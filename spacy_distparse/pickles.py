"""What keeps pickles opening when code moves.

A pickle names each class and function by its module. Those marked `@stable_name` give this module
as theirs, and `_HOMES` says where they are defined. So moving one changes a line of that table.
"""

from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeVar

_PACKAGE = "spacy_distparse."
_HOMES = {
    "networks.transition.inputs": "ParserNetwork TaggerNetwork WordReader",
    "networks.transition.layers": "Composer ForestLSTM",
    "networks.transition.network": "StackLSTM",
    "model.update_rule": "UpdateRule",
    "pipeline.backbone.backbone": "Backbone",
    "pipeline.backbone.options": "Options",
    "pipeline.backbone.ready": "ReadyWeights",
    "pipeline.components.arc_filter": "ArcFilter",
    "pipeline.components.attribute_ruler": "OnDemandRuler",
    "pipeline.components.bilstm_tagger": "BiLSTMTagger",
    "pipeline.components.boundary_teacher": "BoundaryTeacher",
    "pipeline.components.entities": "EntityRecognizer",
    "pipeline.components.fog_parser": "FogParser",
    "pipeline.components.lemmatizer": "Lemmatizer",
    "pipeline.components.mbr_ensemble": "MBREnsemble",
    "pipeline.components.stack_lstm_parser": "StackLSTMParser",
    "pipeline.components.second_opinion": "SecondOpinion",
    "pipeline.components.senter": "SentenceRecognizer",
    "pipeline.components.morphologizer": "Morphologizer",
    "pipeline.components.tagger": "Tagger",
    "pipeline.components.tok2vec": "TensorWriter",
    "pipeline.doc_io.extensions.noun_chunks": "SchemeChunker",
    "pipeline.heads.kbest": "Tree",
    "pipeline.heads.label_rules": "LabelRules",
    "pipeline.threads.pipe": "pipe_in_threads",
    "pipeline.threads.zones": "SharedZones",
    "pipeline.tokenizers.spacy_tokenizer": "SpacyTokenizer",
    "pipeline.tokenizers.treebank_tokenizer": "unpickle_tokenizer",
    "pipeline.training.architectures": "_look_up_vectors",
    "pipeline.training.attachment_scores": "attachment_scores",
    "pipeline.training.deferred": "Deferred",
    "pipeline.training.optimizer": "Progress ScheduledOptimizer",
    "pipeline.training.torch_model": "NetworkShim _forward",
    "treebank.scores": "Evaluation Score",
    "treebank.sentence": "EmptyNode Multiword Sentence",
    "trees.decoders": "Decoder",
}

# Pickles of version 0.1 name modules that are gone. Each answers from `_HOMES`, but for the names
# that it lists here, which are "module:name" today. None is for what only cached a result.
_GONE: dict[str, dict[str, str | None]] = {
    "networks.stack_lstm": {},
    "networks.stack_lstm_inputs": {},
    "networks.stack_lstm_layers": {},
    "pipeline.arc_filter": {"_unpickle": "pipeline.components.arc_filter:_unpickle"},
    "pipeline.architectures": {},
    "pipeline.attachment_scores": {},
    "pipeline.bilstm_tagger": {},
    "pipeline.components.encoding_pipes": {},
    "pipeline.components.kbest": {},
    "pipeline.components.label_rules": {},
    "pipeline.components.spare_parts": {"IdleRuler": "pickles:OnDemandRuler"},
    "pipeline.components.summaries": {"Summaries": None},
    "pipeline.components.tokenizer": {"_unpickle": "pickles:unpickle_tokenizer"},
    "pipeline.doc_io.noun_chunks": {},
    "pipeline.fog_parser": {"_unpickle": "pipeline.components.fog_parser:_unpickle"},
    "pipeline.kbest": {},
    "pipeline.lemmatizer": {"_Memory": None},
    "pipeline.mbr_ensemble": {},
    "pipeline.noun_chunks": {},
    "pipeline.optimizer": {},
    "pipeline.stack_lstm_parser": {},
    "pipeline.summaries": {"Summaries": None},
    "pipeline.tokenizer": {"_unpickle": "pickles:unpickle_tokenizer"},
    "pipeline.torch_model": {},
    "pipeline.training.byte_adapters": {"_rounded": None},
    "pipeline.word_columns": {"_Prepared": None},
    "words.lemmas": {"Lemmas": None},
}

Pickled = TypeVar("Pickled")


def stable_name(pickled: Pickled) -> Pickled:
    """Mark a class or function that users' pickles hold. Enter it in `_HOMES` too."""
    pickled.__module__ = __name__
    return pickled


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            if module.startswith("pipeline."):
                # Unpickling builds no `Language`, so spaCy would not register our extensions.
                import_module(_PACKAGE + "registry")
            return getattr(import_module(_PACKAGE + module), name)
    raise AttributeError(f"No pickle of spacy-distparse holds a {name!r}.")


def _nothing(*_: Any) -> None:
    return None


class GoneModules(MetaPathFinder, Loader):
    """Gives `pickle` a stand-in for each module in `_GONE`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_gone = name.startswith(_PACKAGE) and name.removeprefix(_PACKAGE) in _GONE
        return ModuleSpec(name, self) if is_gone else None

    def exec_module(self, module: ModuleType) -> None:
        renamed = _GONE[module.__name__.removeprefix(_PACKAGE)]

        def find(name: str) -> Any:
            if (place := renamed.get(name, f"pickles:{name}")) is None:
                return _nothing
            path, name = place.split(":")
            return getattr(import_module(_PACKAGE + path), name)

        vars(module)["__getattr__"] = find
