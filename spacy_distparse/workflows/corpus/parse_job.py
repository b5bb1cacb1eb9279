"""One job of corpus parsing: passages in, finished output out. It runs in a worker."""

import gc
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

import spacy_distparse

from ...catalogue import pipelines
from ...errors import DistparseError, needs_train
from ...pipeline.doc_io.conllu.docs import ANNOTATIONS, sentences_to_doc, sentences_to_word_doc
from ...pipeline.doc_io.conllu.export import Exporter
from ...pipeline.doc_io.uncut.rows import WordRows
from ...treebank.conllu import parse_block
from .formats import Parsed, render
from .parse_settings import Outcome, ParseSettings
from .passages import Passage
from .wrong_language import language_warning

MAX_NEW_WORDS = 95_000
"""spaCy's vocabulary only grows, so a worker reloads its pipeline after this many new words.

A memory zone would free them too, but spaCy's tokenizer caches nothing inside one.
"""


def load_pipeline(model: str | None, device: str = "cpu", keep_heads: bool = False) -> Language:
    """A ready, saved or installed pipeline, by default the English one, set up for this run."""
    if device != "cpu":
        check_device(device)
    try:
        nlp = spacy_distparse.load() if model is None else pipelines.load_pipeline(model)
    except DistparseError:
        raise
    except Exception as error:  # Each component fails in a way of its own.
        raise DistparseError(f"{model} cannot be loaded as a spaCy pipeline: {error}") from None
    placed = [component for _, component in nlp.pipeline if hasattr(component, "device")]
    if device != "cpu" and not placed:
        raise DistparseError(f"No component of {model} takes --device. Leave it out.")
    for component in placed:
        component.device = device
    for name, component in nlp.pipeline:
        if keep_heads and "token.head" in nlp.get_pipe_meta(name).assigns:
            if not hasattr(component, "overwrite"):
                raise DistparseError(f"The component {name!r} cannot keep heads; fog_parser can.")
            component.overwrite = False
    return nlp


def _set_line_ends(nlp: Language, line_ends: str) -> None:
    readers = [component for _, component in nlp.pipeline if hasattr(component, "line_ends")]
    if not readers:
        raise DistparseError("No component of this pipeline takes --line-ends; fog_parser does.")
    for component in readers:
        component.line_ends = line_ends


def check_device(name: str) -> None:
    needs_train(f"--device {name}")
    import torch

    try:
        device = torch.device(name)
    except RuntimeError:
        raise DistparseError(f"{name!r} is not a device. Examples: cpu, cuda, cuda:1.") from None
    if device.type == "cpu":
        return
    backend = getattr(torch, device.type, None)
    if (device.index or 0) >= getattr(backend, "device_count", lambda: 0)():
        raise DistparseError(
            f"PyTorch {torch.__version__} finds no device {name!r}. "
            "Install a build of it for your GPU, or use --device cpu."
        )


class PassageParser:
    """A loaded pipeline and the settings of a run."""

    def __init__(self, settings: ParseSettings) -> None:
        self.settings = settings
        self.nlp = load_pipeline(settings.model, settings.device, settings.keep_heads)
        if settings.line_ends:
            _set_line_ends(self.nlp, settings.line_ends)
        if settings.second_opinion and "second_opinion" not in self.nlp.pipe_factories.values():
            self.nlp.add_pipe("second_opinion")
        self.export = Exporter(self.nlp.vocab)
        # A pipeline that cannot parse at all must stop the run, not have every passage skipped.
        try:
            self.export(self.nlp("Try it."), confidence=settings.confidence)
        except DistparseError:
            raise
        except Exception as error:
            raise DistparseError(f"The pipeline {settings.model} does not run: {error}") from None
        self.max_words = len(self.nlp.vocab) + MAX_NEW_WORDS

    def __call__(self, passages: list[Passage]) -> Outcome:
        parsed: list[Parsed] = []
        failures = []
        for passage, result in zip(passages, self._parse(passages), strict=True):
            if isinstance(result, Parsed):
                parsed.append(result)
            elif self.settings.skip_errors:
                failures.append(passage.skipped(result))
                parsed.append(Parsed(replace(passage, error=result), Doc(self.nlp.vocab)))
            else:
                raise DistparseError(result)
        output = render(parsed, self.export, self.settings)
        size = sum(passage.size_in_file for passage in passages)
        tokens = sum(len(item.doc) for item in parsed)
        return Outcome(output, failures, tokens, size, self._language_warning(parsed))

    def _language_warning(self, parsed: list[Parsed]) -> str | None:
        spread = parsed[:: len(parsed) // 10 + 1]
        texts = (" ".join(p.given.forms) if p.given else p.passage.text for p in spread if p.doc)
        text = " ".join(text[: 3000 // len(spread)] for text in texts)
        return language_warning(text, self.nlp.lang, self.nlp.Defaults.stop_words)

    def _parse(self, passages: list[Passage]) -> Iterator[Parsed | str]:
        """A result or an error message for each passage. A failing batch is halved."""
        try:
            prepared = [passage.error or self._prepare(passage) for passage in passages]
            ready = [item for item in prepared if isinstance(item, Parsed)]
            for item, doc in zip(ready, self.nlp.pipe(item.doc for item in ready), strict=True):
                item.doc = doc
                if item.given is not None and len(WordRows([doc])) != len(item.given):
                    raise DistparseError("the pipeline merges or splits the given words.")
        except ValueError as error:
            if len(passages) == 1:
                yield f"{passages[0].place}: {error}"
            else:
                yield from self._parse(passages[: len(passages) // 2])
                yield from self._parse(passages[len(passages) // 2 :])
        else:
            yield from prepared

    def _prepare(self, passage: Passage) -> Parsed | str:
        if passage.kind == "conllu":
            return self._prepare_conllu(passage)
        if len(passage.text) > self.nlp.max_length:
            return (
                f"{passage.place}: {len(passage.text):,} characters is past spaCy's limit of "
                f"{self.nlp.max_length:,} for a Doc. Split it, or parse it with --input text."
            )
        text = passage.text
        if self.settings.format != "spacy":  # A Doc's text must be the one that was given.
            text = unicodedata.normalize("NFC", text)
        doc = self.nlp.make_doc(text)
        if passage.kind == "lines":
            _make_one_sentence(doc)
        return Parsed(passage, doc, is_recomposed=text != passage.text)

    def _prepare_conllu(self, passage: Passage) -> Parsed | str:
        keep = self.settings.keep_heads
        text = unicodedata.normalize("NFC", passage.text)
        try:
            given = parse_block(text, passage.file, passage.line, check_trees=keep)
        except DistparseError as error:
            return str(error)
        annotations = set(ANNOTATIONS) if keep else set(ANNOTATIONS) - {"HEAD", "DEP"}
        if not passage.fills_features(given):
            annotations.remove("MORPH")
        to_doc = sentences_to_doc if self.settings.format == "spacy" else sentences_to_word_doc
        return Parsed(passage, to_doc(self.nlp.vocab, [given], annotations=annotations), given)


def _make_one_sentence(doc: Doc) -> None:
    starts = np.full(len(doc), -1, dtype=np.int64)
    starts[:1] = 1
    doc.from_array(["SENT_START"], starts.view(np.uint64))


_parser_for = lru_cache(maxsize=1)(PassageParser)


def parse_passages(settings: ParseSettings, passages: list[Passage]) -> Outcome:
    """Parse with this process's pipeline, which is loaded on first use."""
    parser = _parser_for(settings)
    if len(parser.nlp.vocab) > parser.max_words:
        del parser
        _parser_for.cache_clear()
        gc.collect()
        parser = _parser_for(settings)
    # A job makes many containers, and each full collection would walk all of torch's objects.
    gc.freeze()
    try:
        return parser(passages)
    finally:
        gc.collect()  # Only the job's own objects. The next freeze would keep its cycles for good.
        gc.unfreeze()
