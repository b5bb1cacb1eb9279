"""The languages' tokenizers: enclitics, homographs, spaced text, and the one for any language."""

import gzip
from collections import Counter

import pytest

from spacy_distparse.pipeline.doc_io.multiwords import word_forms
from spacy_distparse.treebank.conllu import read_conllu
from spacy_distparse.words.lexicons.entries import Entry
from spacy_distparse.words.splitting.expansions import Expansions
from spacy_distparse.words.splitting.gold import passage_text, treebank_passages
from spacy_distparse.words.splitting.rules import LanguageRules
from spacy_distparse.words.splitting.splitter import WordSplitter
from spacy_distparse.workflows.multilingual.enclitics import teach_enclitics, teach_german_articles
from spacy_distparse.workflows.multilingual.homographs import homographs, words_and_nouns
from spacy_distparse.workflows.multilingual.sources import LanguageData, Treebank
from spacy_distparse.workflows.multilingual.tokenizers import general_tokenizer, language_tokenizer

VERBS = {
    "es": {
        "VerbForm=Inf": "leer traer oír",
        "VerbForm=Ger": "leyendo",
        "Mood=Imp": "trae di cambia anima mantén sentemos sentad busque ve",
        "Mood=Ind": "hablo leo",
    },
    "it": {
        "VerbForm=Inf": "leggere legger",
        "VerbForm=Ger": "leggendo",
        "Mood=Imp|Person=2": "fa leggi porta",
        "Mood=Imp|Person=3": "legga",
        "VerbForm=Part": "portati",
    },
    "pt": {"": "vender vende venderia fazer"},
}


def splitter_of(lang, counts=(), nouns=()):
    rows = VERBS[lang].items()
    listed = [Entry(form, form, "VERB", feats) for feats, forms in rows for form in forms.split()]
    expansions = Expansions()
    teach_enclitics(expansions, lang, listed, Counter(counts), set(nouns))
    return lambda token: "+".join((expansions.expand(token) or (None, [token]))[1])


@pytest.mark.parametrize(
    ("lang", "splits"),
    [
        ("es", "leerlo=leer+lo leérselo=leer+se+lo oírte=oír+te traeros=traer+os Tráeme=Trae+me"),
        ("es", "leyéndola=leyendo+la leyendola=leyendo+la díselo=di+se+lo dinos=di+nos"),
        ("es", "cámbialo=cambia+lo búsquenos=busque+nos mantente=mantén+te ANÍMATE=ANIMA+TE"),
        ("es", "sentémonos=sentemos+nos sentaos=sentad+os"),
        ("es", "animales hablo Dios leole suerte traerlolo"),
        ("it", "leggerlo=legger+lo leggendogliela=leggendo+glie+la Leggimi=Leggi+mi fammi=fam+mi"),
        ("it", "portati leggala leggerelo fami tavolo"),
        ("pt", "vende-se=vende+se vendê-lo=vendê+lo Vende-se-lhe=Vende+se+lhe"),
        ("pt", "vender-te-ei=venderei+te vendê-los-íamos=venderíamos+los guarda-chuva vendese"),
    ],
)
def test_a_clitic_is_split_only_from_a_verb(lang, splits):
    split = splitter_of(lang)
    for token, _, words in (each.partition("=") for each in splits.split()):
        assert split(token) == (words or token)


def test_plain_text_shows_new_verbs_and_words_that_only_look_like_one():
    assert splitter_of("es")("tuitearlo") == "tuitearlo"
    assert splitter_of("es", ["tuitear", "tuiteando"])("tuitearlo") == "tuitear+lo"
    assert splitter_of("es")("vela") == "ve+la"
    assert splitter_of("es", nouns=["vela"])("vela") == "vela"
    split = splitter_of("pt", ["vitamina-a", "fazê-lo"])
    assert (split("vitamina-A"), split("fazê-lo")) == ("vitamina-A", "fazê+lo")


def write(path, lines):
    """Tokens are "form/UPOS", with "form=word/UPOS+word/UPOS" for a range and "~" for no space."""
    rows = []
    for line in lines:
        count = 0
        for token in line.split():
            misc = "SpaceAfter=No" if token.endswith("~") else "_"
            form, _, split = token.rstrip("~").rpartition("=")
            words = split.split("+")
            if form:
                rows.append(f"{count + 1}-{count + len(words)}\t{form}" + "\t_" * 7 + f"\t{misc}")
            for word, _, upos in (each.partition("/") for each in words):
                count += 1
                tree = "0\troot" if count == 1 else "1\tdep"
                rows.append(
                    f"{count}\t{word}\t_\t{upos or 'X'}\t_\t_\t{tree}\t_\t{'_' if form else misc}"
                )
        rows.append("")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(("\n".join(rows) + "\n").encode()))
    return path


def test_a_german_preposition_takes_an_article_if_text_shows_it(tmp_path):
    sentences = read_conllu(write(tmp_path / "train.conllu.gz", ["hinter/ADP pro/ADP bis/ADP"] * 3))
    expansions = Expansions()
    teach_german_articles(
        expansions, sentences, ["Pros biss hinterm"] * 3, [Entry("biss", "beißen", "VERB", "")]
    )
    assert {token: each.words for token, each in expansions.listed.items()} == {
        "hinterm": ("hinter", "dem")
    }


def test_a_homograph_stands_in_for_tokens_of_its_classes(tmp_path):
    lines = [
        "eu consigo/VERB",
        "ela canta/VERB",
        "leva consigo=com/ADP+si/PRON",
        "gosta dele=de/ADP+ele/PRON",
        "diz dele/PROPN",
    ]
    sentences = list(read_conllu(write(tmp_path / "train.conllu.gz", lines)))
    splitter = WordSplitter(LanguageRules())
    splitter.learn(treebank_passages([*sentences, *sentences[2:4]]))
    found, passages = homographs(sentences, splitter, [Entry("consigo", "conseguir", "VERB", "")])
    assert found == {"consigo": ("com", "si")}
    assert {(passage_text(each).strip(), each[1].words) for each in passages} == {
        ("eu consigo", ()),
        ("ela consigo", ()),
        ("leva consigo", ("com", "si")),
        ("gosta consigo", ("com", "si")),
    }


def test_nouns_follow_determiners_and_names_have_capitals(tmp_path):
    sentences = read_conllu(write(tmp_path / "train.conllu.gz", ["una/DET casa"] * 300))
    counts, nouns = words_and_nouns(["Dile que una vela es de Carla.", "Vela, dile."], sentences)
    assert (counts["dile"], counts["vela"], nouns) == (2, 2, {"vela", "carla"})


@pytest.fixture(scope="module")
def languages(tmp_path_factory):
    root = tmp_path_factory.mktemp("treebanks")
    nouns = "hus", "båt", "gata", "skog", "stad", "bok"
    texts = {
        "sv": [f"En ny-{noun}~ , (~ {noun}~ ) och {noun}~ ." for noun in nouns],
        "de": [f"im=in+dem {noun}~ -~ {noun}~ -~ {noun}~ ." for noun in nouns],
        "el": ["Ρώτα γι' αυτό , φίλε ."] * 9,
    }
    folders = {
        lang: write(root / lang / "train.conllu.gz", each).parent for lang, each in texts.items()
    }
    return {
        lang: LanguageData(lang, [Treebank(lang, folder, spaced=lang == "el")])
        for lang, folder in folders.items()
    }


def test_spaced_text_teaches_words_and_other_languages_teach_its_punctuation(languages):
    tokenizer = language_tokenizer(languages["el"], languages)
    expected = ["«", "Ρώτα", "γι'", "αυτό", "»", ",", "φίλε", "."]
    assert word_forms(tokenizer("«Ρώτα γι' αυτό», φίλε.")) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "im Nord-Süd|, (|ja|)|.",
        "वह घर गया|। फिर|?",
        "هل أنت هنا|،|يا صديقي|؟",
        "Նա եկավ|։ ሰላም ነው|።",
        "„|Labas|“|, – …|tarė|...|jis|.",
    ],
)
def test_the_general_tokenizer_cuts_any_scripts_punctuation_and_splits_no_word(languages, marked):
    tokenizer = general_tokenizer(languages)
    assert word_forms(tokenizer(marked.replace("|", ""))) == marked.replace("|", " ").split()


def test_french_pronouns_leave_their_verb_and_the_treebanks_compounds_stay(tmp_path):
    lines = ["Un rendez-vous~ .", "Dit~ -il~ ,", "Viens~ -tu~ ?", "Un chou-fleur~ ."] * 5
    folder = write(tmp_path / "fr" / "train.conllu.gz", lines).parent
    tokenizer = language_tokenizer(LanguageData("fr", [Treebank("fr", folder)]), {})
    expected = ["Porte", "-le", "-moi", "au", "rendez-vous", "."]
    assert word_forms(tokenizer("Porte-le-moi au rendez-vous.")) == expected
