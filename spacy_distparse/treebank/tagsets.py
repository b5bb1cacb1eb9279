"""The closed inventories of Universal Dependencies v2."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


UPOS_TAGS = _names("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X")

# The three groups that CLAS, MLAS and UFeats are defined on.
CONTENT_RELATIONS = _names(
    "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed "
    "flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative "
    "xcomp"
)
FUNCTION_RELATIONS = _names("aux case cc clf cop det mark")
RELATIONS = CONTENT_RELATIONS | FUNCTION_RELATIONS | {"punct"}
UNIVERSAL_FEATURES = _names(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person "
    "Polarity Polite Poss PronType Reflex Tense VerbForm Voice"
)
