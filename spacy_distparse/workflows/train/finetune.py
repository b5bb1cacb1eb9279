"""`distparse finetune`: from a file of corrections to a saved pipeline and its scores."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path

from spacy.language import Language
from tqdm import tqdm

from ...catalogue.pipelines import locate
from ...errors import DistparseError
from ...pipeline.components.fog_parser import FogParser
from ...pipeline.training.corpus import Voted
from ...treebank.conllu import read_conllu
from ...treebank.sentence import Sentence
from ..corpus.parse_job import load_pipeline
from .adapt import LONGEST_SENTENCE, Recipe, Text, Tuner
from .annotation import entity_spans, predict, wrong_arcs
from .replay import own_parses, read_paragraphs, replay_of, shipped_text
from .run import Run, origin_of, training_run
from .scores import Comparison, compare
from .unlabelled import accurate_twin, labelled_by, read_unlabelled
from .words import teach_tokenizer

Note = Callable[[str], None]

_FEWEST_TO_SCORE = 5  # sentences
_TRIALS = 2
_MOST_FOLDS = 5
_LISTED = 10
_ENOUGH_TO_SCORE = 1000  # words
_UNREPLAYED_EVERY = 10  # paragraphs
_FOREIGN_SHARE = 0.1  # of arcs with a new label


def finetune_pipeline(
    corrected: Path,
    output: Path,
    *,
    model: str = "en_ud",
    dev: Path | None = None,
    replay: Path | bool = True,
    text: Path | None = None,
    accurate_model: str | None = None,
    recipe: Recipe = Recipe(),  # noqa: B008 (it is frozen)
    encoding: str = "utf-8",
    device: str = "cpu",
    overwrite: bool = False,
    note: Note = print,
) -> list[Comparison]:
    """Save `model`, adapted to the corrections, as `output`.

    `replay` is a file of general text, True for the text that ships, or False for none. `text` is
    unlabelled text of the corrections' kind, which `accurate_model` labels once it has learned
    them. By default that is the ready one with the model's language and labels.
    """
    if output.exists() and output.samefile(locate(model)):
        raise DistparseError(f"{output} is the model to start from. Name a new folder.")
    if accurate_model and not text:
        raise DistparseError("--accurate-model labels the --text. Give both, or neither.")
    files = {"corrected": corrected, "dev": dev, "replay": replay, "text": text}
    models = {"model": model, "accurate_model": accurate_model}
    origin = origin_of(None, **files, **models, **asdict(recipe), encoding=encoding)
    with training_run(output, origin, overwrite=overwrite) as run:
        sentences = _trainable(_read(corrected, encoding), corrected, note)
        dev_sentences = _read(dev, encoding) if dev else []
        unlabelled = read_unlabelled(text, encoding) if text else []
        nlp = load_pipeline(model, device)
        accurate = accurate_twin(nlp, accurate_model, device) if text else None
        disabled = list(nlp.disabled)
        for name in disabled:  # A head that sat out would not fit the new encoder.
            nlp.enable_pipe(name)
        for key in ("performance", "scores"):  # They describe the starting model.
            nlp.meta.pop(key, None)
        tuner = Tuner(nlp, entities=any(map(entity_spans, sentences)))
        _note_new_labels(tuner.parser.labels, sentences, note)
        replayed, general = _general_text(nlp, tuner.parser, replay, encoding, note)
        start, dev_before = predict(nlp, sentences), predict(nlp, dev_sentences)
        usual = [sentence for passage in replayed for sentence, _ in passage]
        wrongly_split = teach_tokenizer(nlp, sentences, usual)

        def keep_latest() -> None:
            with nlp.select_pipes(disable=disabled):
                run.keep_best(nlp)

        def trial(part: Sequence[Sentence], title: str) -> None:
            with _Bar(run, title) as bar:  # Drills only help the sentences that they repeat.
                tuner.tune(part, replayed, replace(recipe, drills=0), watcher=bar)

        comparisons: list[Comparison] = []
        labelled: Text = []
        if accurate:
            with _Bar(run, "Teaching the accurate model") as bar:
                labelled = labelled_by(accurate, sentences, unlabelled, recipe, bar)
            if not dev:
                note("The accurate model has seen every correction. Give --dev for scores.")
        elif not dev:
            comparisons += _cross_validate(nlp, sentences, start, trial, note)
        with _Bar(run, "Fine-tuning", keep_latest) as bar:
            tuner.tune(sentences, replayed, recipe, labelled, bar)
        _note_what_stuck(tuner, sentences, start, wrongly_split, note)
        if dev:
            comparisons.append(
                compare(dev.name, dev_sentences, dev_before, predict(nlp, dev_sentences))
            )
        if general:
            title = "Agreement with the starting model on general text"
            comparisons.append(compare(title, general, general, predict(nlp, general)))
        keep_latest()  # A run that goes on from its checkpoints may have had no step left to take.
        run.finish()
    return comparisons


class _Bar(tqdm):
    """The `Watcher` of one tuning."""

    def __init__(self, run: Run, title: str, keep: Callable[[], None] = lambda: None) -> None:
        super().__init__(desc=title, unit=" steps", disable=None, leave=False)
        self._run, self._title, self._stage, self.keep_latest = run, title, -1, keep

    def checkpoint(self, stage: int) -> Path:
        return self._run.checkpoint(f"{self._title} {stage}" if stage else self._title)

    def on_step(self, stage: int, steps: int) -> None:
        if stage != self._stage:
            self._stage, self.total = stage, self.n + steps
        self.update()


def _read(path: Path, encoding: str) -> list[Sentence]:
    sentences = list(read_conllu(path, check_trees=True, encoding=encoding))
    if not sentences:
        raise DistparseError(f"{path} holds no sentences.")
    if all(max(sentence.heads) < 0 for sentence in sentences):
        raise DistparseError(
            f"No word in {path} has a head. Correct and check some sentences on the page of "
            "`distparse review`, and save them from there."
        )
    return sentences


def _trainable(sentences: list[Sentence], path: Path, note: Note) -> list[Sentence]:
    kept = [sentence for sentence in sentences if len(sentence) <= LONGEST_SENTENCE]
    if all(max(sentence.heads) < 0 for sentence in kept):
        raise DistparseError(f"{path} has no parsed sentence of up to {LONGEST_SENTENCE} words.")
    if left_out := len(sentences) - len(kept):
        note(f"Leaving out {left_out} sentence(s) of more than {LONGEST_SENTENCE} words.")
    return kept


def _note_new_labels(known: Sequence[str], sentences: list[Sentence], note: Note) -> None:
    """So that a misspelt label, or a file in another scheme, does not pass unseen."""
    labels = [d for s in sentences for head, d in zip(s.heads, s.deprels, strict=True) if head > 0]
    if new := Counter(label for label in labels if label not in known and label != "_"):
        note(f"New labels: {', '.join(f'{label} ({n})' for label, n in new.most_common())}.")
    if new.total() > _FOREIGN_SHARE * len(labels):
        note(
            f"Warning: {new.total() / len(labels):.0%} of the arcs have a label that the model "
            "lacks. If they follow another scheme, start from a --model that has it."
        )


def _note_what_stuck(
    tuner: Tuner,
    sentences: list[Sentence],
    start: list[Sentence],
    wrongly_split: list[str],
    note: Note,
) -> None:
    """`start` are the starting model's parses. An arc is corrected if it differs from those."""
    corrected = list(map(wrong_arcs, sentences, start))
    wrong = map(wrong_arcs, sentences, predict(tuner.nlp, sentences))
    left, overruled = list(map(set.intersection, corrected, wrong)), tuner.overruled(sentences)
    if total := sum(map(len, corrected)):
        note(f"{total - sum(map(len, left))} of {total} corrected arcs are parsed as corrected.")
    if words := [
        f"{sentence.forms[word]!r} (sentence at line {sentence.line})"
        for sentence, own in zip(sentences, overruled, strict=True)
        for word in sorted(own)
    ]:
        note(
            "The label or tag of these words breaks UD's rules, which the model keeps: "
            f"{_some(words)}. To have them all the same, set ud_rules = false in its config.cfg."
        )
    unlearned = compress(sentences, map(set.difference, left, overruled))
    if lines := [str(sentence.line) for sentence in unlearned]:
        note(f"Some arcs were not learned in the sentence(s) at line {_some(lines)}.")
    if wrongly_split:
        note(f"The tokenizer still splits these otherwise than you did: {_some(wrongly_split)}")


def _some(texts: list[str]) -> str:
    return ", ".join(texts[:_LISTED] + ["..."] * (len(texts) > _LISTED))


def _general_text(
    nlp: Language, parser: FogParser, replay: Path | bool, encoding: str, note: Note
) -> tuple[list[list[Voted]], list[Sentence]]:
    """The starting model's parses: most to replay, and the rest to measure what it forgets."""
    if not replay:
        return [], []
    paragraphs = (
        read_paragraphs(replay, encoding) if isinstance(replay, Path) else shipped_text(nlp.lang)
    )
    if not paragraphs:
        note(
            f"No general text ships for the language {nlp.lang!r}, so words drawn from the model's "
            "vocabulary are replayed. To see how much it forgets, give any text as --replay FILE."
        )
    held_out = slice(_UNREPLAYED_EVERY - 1, None, _UNREPLAYED_EVERY)
    general = [s for passage in own_parses(nlp, paragraphs[held_out]) for s, _ in passage]
    del paragraphs[held_out]
    return replay_of(nlp, parser.description.vocabulary, paragraphs), predict(nlp, general)


def _cross_validate(
    nlp: Language,
    sentences: list[Sentence],
    start: list[Sentence],
    tune: Callable[[Sequence[Sentence], str], None],
    note: Note,
) -> Iterator[Comparison]:
    """Score each half after a trial run on the other. Of many sentences, smaller parts do."""
    has_arcs = [max(sentence.heads) >= 0 for sentence in sentences]
    sentences, start = list(compress(sentences, has_arcs)), list(compress(start, has_arcs))
    if len(sentences) < _FEWEST_TO_SCORE:
        note(f"Fewer than {_FEWEST_TO_SCORE} sentences leave none to score on. Give --dev.")
        return
    gold: list[Sentence] = []
    before: list[Sentence] = []
    after: list[Sentence] = []
    folds = _TRIALS * sum(map(len, sentences)) // _ENOUGH_TO_SCORE
    folds = min(max(folds, _TRIALS), _MOST_FOLDS)
    for fold in range(_TRIALS):
        tune([s for i, s in enumerate(sentences) if i % folds != fold], f"Trial {fold + 1}")
        gold += sentences[fold::folds]
        before += start[fold::folds]
        after += predict(nlp, sentences[fold::folds])
        if sum(map(len, gold)) >= _ENOUGH_TO_SCORE:
            break
    yield compare("Your sentences, each held out of a trial run", gold, before, after)
