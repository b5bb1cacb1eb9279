"""Base noun phrases under Universal Dependencies labels."""

from collections.abc import Callable, Container, Iterable, Iterator

from spacy.attrs import DEP
from spacy.symbols import DET, NOUN, NUM, PART, PRON, PROPN
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ....pickles import stable_name
from ....treebank.tagsets import RELATIONS
from ..multiwords import inner_tokens

Chunker = Callable[[Doc | Span], Iterator[tuple[int, int, int]]]

UD_RELATIONS = RELATIONS | {"ROOT"}
_MODIFIERS = {"det", "amod", "nummod", "compound", "clf", "flat", "goeswith"}
# These may stand between a noun and an earlier modifier, as "then" does in "the then king".
_FILLERS = {"punct", "advmod", "acl", "dep", "discourse", "reparandum"}
_CLAUSES = {"acl", "advcl", "ccomp", "csubj", "xcomp", "parataxis", "appos", "orphan"}
# A noun in "à partir de", or a pronoun in "se souvenir", names nothing.
_FUNCTION_WORDS = {"case", "cc", "clf", "expl", "fixed", "mark"}


def _relation(token: Token) -> str:
    return token.dep_.partition(":")[0]


def _is_chunk_head(word: Token) -> bool:
    if word.pos == PART:  # A Chinese suffix heads its noun: "维京 人".
        return any(child.dep_ == "compound" for child in word.lefts)
    if word.pos not in (NOUN, PROPN, PRON) or any(t.dep_ == "fixed" for t in word.rights):
        return False
    # spaCy's English models count the "it" of "it rains".
    return _relation(word) not in _FUNCTION_WORDS or (word.lang_, word.dep_) == ("en", "expl")


def _is_adposition(word: Token) -> bool:
    """A possessive particle ("'s", "的") is none, and nor is the "of" of "out-of-date"."""
    if _relation(word) != "case" or (word.pos == PART and word.i > word.head.i):
        return False
    return word.whitespace_ != "" or word.doc[word.i + 1 : word.i + 2].text != "-"


def _is_own_phrase(word: Token) -> bool:
    """Whether an adposition sets it apart. That in "at least 5 years" belongs to a number."""
    is_amount = _relation(word) == "nummod" or (word.head.pos == NUM and word.i < word.head.i)
    return not is_amount and any(map(_is_adposition, word.children))


def _is_modifier(child: Token, noun: Token) -> bool:
    relation = _relation(child)
    if child.i < noun.i:
        return relation in _MODIFIERS or relation == "nmod"
    # A later noun is a chunk of its own ("дом отца"), but a possessive is not ("bilen min").
    if child.dep_ in ("nmod", "nmod:poss"):
        return child.pos in (PRON, DET)
    return relation in _MODIFIERS and (relation, noun.pos) != ("det", PRON)


def _parts(children: Iterable[Token]) -> set[int]:
    """The places of these words and of what hangs from them, without clauses and other phrases."""
    found, waiting = set(), list(children)
    while waiting:
        if not _is_own_phrase(word := waiting.pop()):
            found.add(word.i)
            waiting += (child for child in word.children if _relation(child) not in _CLAUSES)
    return found


def _is_loose(word: Token, is_first: bool) -> bool:
    """Whether a chunk would look cut off if it began, or ended, with this word."""
    if word.is_punct:
        return not (word.is_left_punct if is_first else word.is_right_punct)
    if _relation(word) in ("case", "mark"):
        return (word.head.i < word.i) == is_first
    return word.is_space or _relation(word) == "cc"


def _extent(noun: Token, taken: Container[int]) -> range:
    """The unbroken run of a noun's parts around it."""
    doc = noun.doc
    parts = _parts(child for child in noun.children if _is_modifier(child, noun))
    fillers = _parts(child for child in noun.lefts if _relation(child) in _FILLERS)

    def reach(places: range) -> int:
        edge = noun.i
        for place in places:
            if place in taken or not (place in parts or place in fillers or doc[place].is_space):
                break
            if place in parts and not _is_loose(doc[place], place < noun.i):
                edge = place
        return edge

    return range(reach(range(noun.i - 1, -1, -1)), reach(range(noun.i + 1, len(doc))) + 1)


def ud_noun_chunks(span: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """Each noun or pronoun with its determiners and modifiers, but no adposition or clause."""
    label, doc = span.vocab.strings.add("NP"), span.doc
    # A stored Doc may have tokens that are only scraps of a word, as the "r" of "zur" is.
    taken = {i for i in inner_tokens(span[:]) if doc[i].lower_ != doc[i].norm_.lower()}
    extents = []
    nouns = filter(_is_chunk_head, span)
    for noun in sorted(nouns, key=lambda noun: noun.left_edge.i - noun.right_edge.i):
        if noun.i not in taken:
            extents.append(extent := _extent(noun, taken))
            taken.update(extent)
    for extent in sorted(extents, key=min):
        yield extent.start, extent.stop, label


@stable_name
class SchemeChunker:
    """Follows the labels in the Doc: UD's rules for UD, else the language's own."""

    def __init__(self, own: Chunker | None) -> None:
        self.own = own

    def __call__(self, span: Doc | Span) -> Iterator[tuple[int, int, int]]:
        labels = {span.vocab.strings[key] for key in set(span.to_array([DEP]).ravel().tolist())}
        is_ud = {label.partition(":")[0] for label in labels - {""}} <= UD_RELATIONS
        unparsed = labels == {""} and span.text.strip()
        if self.own and (unparsed or not is_ud):
            return self.own(span)
        return ud_noun_chunks(span)


def follow_label_scheme(vocab: Vocab) -> Chunker:
    """Give the vocabulary's Docs a `SchemeChunker`, and return it."""
    if not isinstance(vocab.get_noun_chunks, SchemeChunker):
        vocab.get_noun_chunks = SchemeChunker(vocab.get_noun_chunks)
    return vocab.get_noun_chunks
