"""The tokenizer of each language, and one for any other."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice

import spacy

from ...pipeline.tokenizers.treebank_tokenizer import Tokenizer
from ...treebank.conllu import read_conllu
from ...treebank.sentence import Sentence
from ...words.splitting.expansions import Expansions
from ...words.splitting.gold import WrittenPassage, treebank_passages, unspaced_scripts
from ...words.splitting.joins import Joins
from ...words.splitting.rules import LanguageRules
from ...words.splitting.splitter import WordSplitter
from ...words.splitting.token_questions import Words
from ...words.splitting.usage import Usage
from .enclitics import GRAMMARS, teach_enclitics, teach_german_articles
from .homographs import homographs, words_and_nouns
from .sources import LanguageData

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "distparse.Tokenizer.v1"}}}
"""For `spacy.blank`. With it, no language needs an outside segmenter."""

ENCODER = "FacebookAI/xlm-roberta-base"
_SENTENCES_OF_EACH = 400  # for the punctuation that languages share


def general_tokenizer(languages: Mapping[str, LanguageData]) -> Tokenizer:
    """For any script with spaces. It cuts punctuation as most treebanks do, and splits no word."""
    tokenizer = spacy.blank("xx", config=CONFIG).tokenizer
    _learn_common_punctuation(tokenizer.splitter, languages.values())
    return tokenizer.from_bytes(tokenizer.splitter.to_bytes())


def language_tokenizer(language: LanguageData, languages: Mapping[str, LanguageData]) -> Tokenizer:
    """The other `languages` teach its punctuation if its own treebanks cannot."""
    tokenizer = spacy.blank(language.lang, config=CONFIG).tokenizer
    splitter = tokenizer.splitter
    if language.lang == "fr":
        splitter = WordSplitter(_without_compound_list(splitter.rules.rules, language))
    passages, doubts = teach_spellings(splitter, language, languages)
    splitter.cuts.patterns.update(language.tokenizer_patterns)
    if language.tokenizer_layers:
        from ...pipeline.training.chooser_training import learn_chooser

        learn_chooser(splitter, passages, ENCODER, language.tokenizer_layers, doubts)
    return tokenizer.from_bytes(splitter.to_bytes())


def teach_spellings(
    splitter: WordSplitter, language: LanguageData, languages: Mapping[str, LanguageData]
) -> tuple[list[WrittenPassage], dict[str, Words]]:
    """Teach all that needs no encoder. Returns the passages and the homographs for the rest."""
    sentences: list[Sentence] = []
    spaced: list[WrittenPassage] = []
    written: list[WrittenPassage] = []
    for treebank in (each for each in language.treebanks if each.words):
        sentences += (own := treebank.sentences())
        (spaced if treebank.spaced else written).extend(treebank_passages(own))
    spaced = [[token._replace(space=True) for token in passage] for passage in spaced]
    paragraphs = [] if unspaced_scripts(written) else language.paragraphs()
    if not written:
        _learn_common_punctuation(splitter, languages.values(), _words_with_marks(spaced))
    if spaced:
        splitter.learn(spaced)
    if written:
        splitter.cuts.singly = bool(language.tokenizer_layers)
        splitter.learn(
            written + _words_with_marks(spaced), Usage(paragraphs) if paragraphs else None
        )
    if language.lang == "de":
        teach_german_articles(splitter.expansions, sentences, paragraphs, language.listed_words())
    if not (language.lexicons and language.tokenizer_layers):
        return spaced + written, {}
    listed = language.listed_words()
    if language.lang in GRAMMARS:
        counts, nouns = words_and_nouns(paragraphs, sentences)
        teach_enclitics(splitter.expansions, language.lang, listed, counts, nouns)
    doubts, stand_ins = homographs(sentences, splitter, listed)
    return spaced + written + stand_ins, doubts


def _without_compound_list(rules: LanguageRules, language: LanguageData) -> LanguageRules:
    """spaCy's French pattern of compounds takes seconds to compile, and hides *prends-le-lui*.

    The treebanks teach hyphens instead. Their compounds that end like a verb with its pronoun,
    such as *rendez-vous*, become exceptions.
    """
    suffix = re.compile(rules.suffix or "").search
    forms = {
        form.lower() for each in language.treebanks for s in each.sentences() for form in s.forms
    }
    compounds = (
        spelling
        for form in sorted(forms)
        if form[0].isalpha() and "-" in form and (found := suffix(form)) and found[0][0] == "-"
        for spelling in (form, form.capitalize())
    )
    return replace(
        rules, token=None, exceptions={each: [each] for each in compounds} | {**rules.exceptions}
    )


def _words_with_marks(passages: Iterable[WrittenPassage]) -> list[WrittenPassage]:
    """Even spaced text shows which marks belong to a word, as in Greek *γι'*."""
    return [
        passage[index : index + 2]
        for passage in passages
        for index, token in enumerate(passage)
        if token.form[0].isalpha() and not token.form.replace(" ", "").isalnum()
    ]


def _learn_common_punctuation(
    splitter: WordSplitter, languages: Iterable[LanguageData], own: Iterable[WrittenPassage] = ()
) -> None:
    passages = list(own)
    for treebank in (language.treebanks[0] for language in languages):
        sample = treebank_passages(islice(read_conllu(treebank.path("train")), _SENTENCES_OF_EACH))
        has_multiwords = any(token.words for passage in sample for token in passage)
        if not (treebank.spaced or has_multiwords or unspaced_scripts(sample)):
            passages += sample
    splitter.learn(passages)
    splitter.expansions, splitter.joins = Expansions(), Joins()
