"""Function words. A language gains no new ones, so a rule may not make up a lemma for them."""

from .rules import lexicon_key

CLOSED_TAGS = ["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"]

TWIN_TAGS = {"AUX": "VERB", "VERB": "AUX", "DET": "PRON", "PRON": "DET"}
"""Tags that share their words, so that a tagger often gives one for the other."""

# The forms of speech that treebanks of news lack, each under the lemma that the language's first
# treebank gives to the rest of its paradigm.
_PRONOUNS = {
    "de": {
        "du": "dich dir",
        "dein": "deine deinem deinen deiner deines",
        "euer": "eure eurem euren eurer eures",
        "jener": "jene jenem jenen jenes",
    },
    "es": {
        "yo": "nosotras",
        "tú": "contigo vosotros vosotras",
        "tuyo": "tuya tuyos tuyas",
        "vuestro": "vuestra vuestros vuestras",
    },
}


def pronoun_entries(lang: str) -> dict[str, str]:
    """For a lexicon."""
    return {
        lexicon_key(form, upos): lemma
        for lemma, forms in _PRONOUNS.get(lang, {}).items()
        for form in forms.split()
        for upos in ("DET", "PRON")
    }
