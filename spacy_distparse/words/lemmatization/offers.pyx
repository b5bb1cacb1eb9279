# cython: language_level=3, boundscheck=False, wraparound=False
"""All that follows from a word type: the lemmas that are offered for it, and the best of them."""

from libc.math cimport exp
from libc.stdint cimport uint32_t

from .known_words cimport IS_LISTED, KnownWords, plain_key, slot
from .ratings cimport LISTED_FORM, NEW, NOT_IN_USE, RECASED, SAME, TAKEN, Offer, Offered, Ratings

from collections import namedtuple
from unicodedata import is_normalized, normalize

from ..lemma_lists import ANY_TAG
from .closed_classes import TWIN_TAGS
from .rules import IRREGULAR, MORPHEMES, LemmaRules, with_one_dot, without_capital_i
from .weights import read_ratings, rules_by_tag

CASE_MATTERS = frozenset(["PROPN", "NUM", "X", "SYM"])

cdef enum:
    SHORTEST_PART = 3  # of a compound
    LONGEST_PART = 10
    SHORTEST_CONVERTED = 5  # A shorter offer is too often a word of another tag by chance.

cdef frozenset _CASE_MATTERS = CASE_MATTERS
cdef str _MORPHEMES = MORPHEMES
cdef dict _NONE = {}
cdef double _MARGIN = 5.0  # An offer rated this far below the best is dropped.
# The classifier has seen its training words, and is too sure of new ones.
cdef double _CONTEXT_WEIGHT = 0.25

Offers = namedtuple("Offers", "lemmas classes biases")


cdef inline str _key(str word, str upos):
    return f"{upos} {word}"  # `lexicon_key`, whose call would take longer than the look-up


cdef class Offering:
    """See offers.pyi."""

    cdef readonly dict description, places
    cdef readonly object rules
    cdef readonly KnownWords known
    cdef readonly Ratings ratings
    cdef readonly bint reads_context, reads_features
    cdef dict indexes, by_tag

    def __init__(self, dict description not None):
        self.description, self.indexes = description, {}
        self.rules = LemmaRules(description["classes"])
        self.known = KnownWords(description.get("known", ""))
        self.places = {name: place for place, name in enumerate(description["classes"])}
        self.ratings, self.by_tag = read_ratings(description), rules_by_tag(description)
        self.reads_context = description.get("width") != 0
        self.reads_features = self.ratings is not None and not self.ratings.is_named

    def look_up(self, str word not None, str upos not None, str feats not None=""):
        cdef bint case_matters = upos in _CASE_MATTERS
        # Treebanks are in NFC, so only a word that was taught decomposed is looked up so.
        if not is_normalized("NFC", word) and self._entry(word, upos) is None:
            word = normalize("NFC", word)
        if not case_matters and self.description.get("dotless_i"):
            word = without_capital_i(word)
        cdef str plain = plain_key(word)
        listed = self._entry(word, upos)
        if listed is None and upos == "NOUN" and word[len(word) - 1 :].isupper() and word[:1].islower():
            if self.description.get("dictionary"):
                return word  # a symbol, such as "pH", and no spelling of a lower-case word
        if listed is None and not case_matters and plain != word:
            listed = self._entry(plain, upos)
        if isinstance(listed, str):
            return listed
        if self.ratings is None:
            return Offers((word,), (), ())
        if not case_matters:
            word = word.replace("’", "'")  # The rules were learned from one of the two.
        elif "’" in word and not self.reads_context:  # A name keeps the one that it was typed with.
            return self.look_up(word.replace("’", "'"), upos, feats).replace("'", "’")
        irregular = self.irregular(plain, upos)
        # A form that is a lemma too, or may be an acronym, is left to its context.
        if irregular and not listed and not word.isupper():
            if not self.known.standing_number(plain, upos) & IS_LISTED:
                return irregular
        cdef Offered found = self._offers(word, upos, _NONE, plain, irregular, listed)
        cdef list lemmas = found.lemmas
        cdef double best = self.ratings.rate(found, "" if feats == "_" else feats)
        cdef Py_ssize_t i
        cdef list kept = [i for i in range(len(lemmas)) if found.offers[i].rating > best - _MARGIN]
        is_ordinary = len(kept) > 1 and not case_matters and word[1:].islower()
        if is_ordinary and self.description.get("irregular"):
            unheard = self._unheard_of([lemmas[i] for i in kept], plain, upos)
            kept = [i for i in kept if lemmas[i] not in unheard]
        if is_ordinary and self.description.get("dictionary"):
            invented = self._invented([lemmas[i] for i in kept], plain, upos)
            kept = [i for i in kept if lemmas[i] not in invented]
        if len(kept) == 1:
            return lemmas[kept[0]]
        cdef dict odds = {}  # Several rules may give one lemma.
        for i in kept:
            odds[lemmas[i]] = odds.get(lemmas[i], 0.0) + exp(found.offers[i].rating - best)
        if len(odds) < 2 or not self.reads_context:
            return max(odds, key=odds.get, default=word)
        return Offers(
            tuple([lemmas[i] for i in kept]),
            tuple([found.offers[i].place for i in kept]),
            tuple([found.offers[i].rating / _CONTEXT_WEIGHT for i in kept]),
        )

    cdef _entry(self, str word, str upos):
        """The word's lemma, the list of its lemmas, or None."""
        cdef str key = _key(word, upos)
        lemma = self.description["lexicon"].get(key)
        return lemma or self.description.get("ambiguous", _NONE).get(key)

    cdef list _unheard_of(self, list lemmas, str plain, str upos):
        """The offers that nobody uses, where another is a common lemma of the word list.

        No context makes "biase" the lemma of "biases".
        """
        cdef list changed = [lemma for lemma in lemmas if plain_key(lemma) != plain]
        if len(changed) < 2:
            return []
        standing = self.known.standing
        found = {lemma: standing(plain_key(lemma), upos) for lemma in changed}
        common = [plain_key(lemma) for lemma in changed if found[lemma] in ("=++", "=+++")]
        has_rival = any([not self._is_taken(key, plain, upos) for key in common])
        return [lemma for lemma in changed if has_rival and "+" not in found[lemma]]

    cdef list _invented(self, list lemmas, str plain, str upos):
        """The offers that are no words, where another is a lemma of this tag or of any other."""
        cdef list invented = []
        cdef bint has_rival = False
        cdef str key
        for lemma in lemmas:
            key = plain_key(lemma)
            if key == plain:
                continue
            if self.known.standing_number(key, upos) & IS_LISTED:
                has_rival = True
            elif self.known.has_other_tag(key, upos):
                has_rival |= len(key) >= SHORTEST_CONVERTED
            else:
                invented.append(lemma)
        return invented if has_rival else []

    cpdef irregular(self, str plain, str upos):
        cdef dict forms = self.description.get("irregular")
        if not forms:
            return None
        lemma = forms.get(_key(plain, upos))
        if lemma is None and upos not in _CASE_MATTERS:
            return forms.get(_key(plain, ANY_TAG))
        return lemma

    def offers(self, str word not None, str upos not None, dict hidden not None):
        cdef str plain = plain_key(word)
        listed = self.description.get("ambiguous", _NONE).get(_key(word, upos))
        hidden = _NONE if listed else hidden
        irregular = self.irregular(plain, upos)
        if irregular and hidden.get(plain_key(irregular)) == 0:
            irregular = None  # A list that lacks the lemma lacks its forms too.
        return self._offers(word, upos, hidden, plain, irregular, listed)

    def lead(self, Offered found not None, str feats not None, str lemma not None):
        self.ratings.rate(found, feats)
        own, rival = None, -99.0
        for i in range(len(found.lemmas)):
            rating = found.offers[i].rating
            if found.lemmas[i] != lemma:
                rival = max(rival, rating)
            elif own is None or rating > own:
                own = rating
        return None if own is None else own - rival

    cdef list _candidates(self, str word, str upos, dict hidden, irregular, list listed):
        """Each offer's class and lemma."""
        cdef list fitting = self._index(upos).fitting(word)
        cdef list others = [irregular] if irregular else []
        if listed:
            fitting, others = [offer for offer in fitting if offer[1] in listed], listed
        elif upos in self.description.get("closed", ()):
            fitting = [offer for offer in fitting if self._is_real(offer[1], word, upos, hidden)]
        elif cuts := self.description.get("cuts", _NONE).get(upos):
            others += self._cut(word, upos, hidden, cuts)
        if "İ" in word and self.reads_features:
            fitting = [(place, with_one_dot(lemma)) for place, lemma in fitting]
        cdef set taken = {lemma for _, lemma in fitting} if others else None
        return fitting + [(self.places[IRREGULAR], each) for each in others if each not in taken]

    cdef bint _is_real(self, str lemma, str word, str upos, dict hidden) except -1:
        """Whether it is the word itself, a word in use, or a known lemma of this tag or its twin."""
        cdef str key = plain_key(lemma)
        if key == plain_key(word) or MORPHEMES in key:
            return True
        twin = self.known.standing_number(key, TWIN_TAGS[upos]) if upos in TWIN_TAGS else 0
        return self._standing(hidden, key, upos) != 0 or twin != 0

    cdef dict _cut(self, str word, str upos, dict hidden, dict cuts):
        """The lemmas that replace all from some letters on, whatever follows them.

        One letter says so little that its cuts must give a known word.
        """
        cdef dict found = {}
        cdef Py_ssize_t at
        cdef str lower = word.lower(), stem, ending
        if len(lower) != len(word):
            lower = word
        cdef str cased = word if upos in self.description["capitalised"] else lower
        cdef Py_ssize_t longest = self.description["longest_cuts"][upos]
        for at in range(max(len(word) - longest, 2), len(word) + 1):
            for ending in cuts.get(lower[at : at + 2], ()) if at + 2 <= len(word) else ():
                found[cased[:at] + ending] = None
            stem = lower[:at]
            for ending in cuts.get(lower[at : at + 1], ()):
                if self._standing(hidden, stem + ending, upos):
                    found[cased[:at] + ending] = None
        return found

    cdef Offered _offers(self, str word, str upos, dict hidden, str plain, irregular, list listed):
        cdef list fitting = self._candidates(word, upos, hidden, irregular, listed)
        cdef Offered found = Offered(word, upos, [lemma for _, lemma in fitting])
        cdef bint is_unchanged, is_taken, is_rival, has_one_in_use = False
        cdef Py_ssize_t index
        cdef Offer *offer
        cdef Offer *unchanged = NULL  # About half of the offers are the word in some casing.
        cdef str key, lemma, irregular_key = irregular.lower() if irregular else None
        for index in range(len(fitting)):
            offer = &found.offers[index]
            offer.place, lemma = <tuple>fitting[index]
            key = plain if lemma == word else plain_key(lemma)
            is_unchanged = key == plain
            if is_unchanged and unchanged != NULL:
                offer.standing, offer.rest = unchanged.standing, unchanged.rest
            elif not self.reads_features:
                offer.standing = self._standing(hidden, key, upos)
            elif _MORPHEMES in key and _MORPHEMES not in plain:
                self._weigh_morphemes(offer, hidden, key, upos)
            else:
                offer.standing = self._standing(hidden, key, upos)
                offer.rest = 0 if offer.standing & IS_LISTED else self._last_part(hidden, key, upos)
            if is_unchanged:
                unchanged, offer.kind = offer, SAME if lemma == word else RECASED
                continue
            is_rival = offer.standing & IS_LISTED
            is_taken = is_rival and self._is_taken(key, plain, upos)
            has_one_in_use |= is_rival and not is_taken and offer.standing != IS_LISTED
            offer.kind = LISTED_FORM if key == irregular_key else TAKEN if is_taken else NEW
        # Of two listed lemmas, the one in use wins: "lenses" is "lens", though "lense" is listed.
        for index in range(len(fitting) if has_one_in_use else 0):
            offer = &found.offers[index]
            if offer.kind == NEW and offer.standing == IS_LISTED:
                offer.kind = NOT_IN_USE
        found.is_ambiguous = bool(listed)
        if self.reads_features:
            found.spell()
        return found

    cdef int _last_part(self, dict hidden, str key, str upos) except -1:
        """The length of the longest lemma that this one ends in, as a compound does.

        That is 1 for a lemma of another tag, and 0 if there is none.
        """
        cdef Py_ssize_t size, end = len(key), longest = min(end - 1, <Py_ssize_t>LONGEST_PART)
        cdef uint32_t[LONGEST_PART + 1] parts
        cdef int standing
        if self.known.has_other_tag(key, upos):
            return 1
        for size in range(SHORTEST_PART, longest + 1):
            parts[size] = self.known.key_to_come(key, end - size)
        for size in range(longest, SHORTEST_PART - 1, -1):
            standing = self.known.standing_of_key(parts[size], upos)
            if hidden:
                standing = hidden.get(key[end - size :], standing)
            if standing & IS_LISTED:
                return size
        return 0

    cdef int _weigh_morphemes(self, Offer *offer, dict hidden, str key, str upos) except -1:
        """Such a lemma has the standing of its first morpheme. Of the rest, the unknown count."""
        first, *rest = key.split(MORPHEMES)
        offer.standing, offer.rest = self._standing(hidden, first, upos), LONGEST_PART + 1
        for morpheme in rest:
            offer.rest += not self._standing(hidden, MORPHEMES + morpheme, upos) & IS_LISTED
        return 0

    cdef int _standing(self, dict hidden, str key, str upos) except -1:
        return hidden[key] if hidden and key in hidden else self.known.standing_number(key, upos)

    cdef bint _is_taken(self, str key, str plain, str upos) except -1:
        return self.known.standing_number(slot(key, plain), upos) >= IS_LISTED

    cdef _index(self, str upos):
        """The rules that this tag uses; all of them if it has none."""
        if upos not in self.indexes:
            classes = self.description["classes"]
            places = self.by_tag.get(upos, range(len(classes)))
            self.indexes[upos] = self.rules.index({place: classes[place] for place in places})
        return self.indexes[upos]
