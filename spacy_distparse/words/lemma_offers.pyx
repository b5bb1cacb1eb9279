# cython: language_level=3, boundscheck=False, wraparound=False
"""All that follows from a word type: the lemmas that the rules offer, and their ratings."""

from collections import namedtuple

from .known_words import LISTED, TEXT_LEVELS, KnownWords, plain_key, slot
from .lemma_lists import ANY_TAG
from .lemma_rules import IRREGULAR, LemmaRules, lexicon_key

UNUSED = "unused"

cdef frozenset _CASE_MATTERS = frozenset(["PROPN", "NUM", "X", "SYM"])
cdef double _MARGIN = 5.0  # An offer rated this far below the best is dropped.
# The classifier has seen its training words, and is too sure of new ones.
cdef double _CONTEXT_WEIGHT = 0.25
cdef dict _NO_ENTRIES = {}
cdef str _LISTED = LISTED
# By kind of offer and standing: the names of two weights, without and with a level in a text.
cdef dict _EVIDENCE = {
    kind: {
        listed + level: (kind + listed, f"{kind} {listed}{level}")
        for listed in ("", LISTED)
        for level in ("", *TEXT_LEVELS)
    }
    for kind in ("same", "recased", IRREGULAR, "taken", UNUSED, "new")
}

Offers = namedtuple("Offers", "lemmas classes biases")


cdef inline bint _is_listed(str standing) except -1:
    return standing.startswith(_LISTED)


cpdef list contexts(str word, str upos):
    casing = "a" if word.islower() else "A" if word.isupper() else "Aa" if word.istitle() else ""
    cdef str lower = word.lower()
    cdef Py_ssize_t size, end = len(lower)
    cdef list names = [":", f"{upos}:", f"{upos}:{casing}"]
    for size in range(1, min(end, 5)):
        names.append("-" + lower[end - size :])
    return names


cdef class Offering:
    """See lemma_offers.pyi."""

    cdef readonly dict description, places
    cdef readonly object rules, known
    cdef object standing
    cdef list names
    cdef dict indexes
    # By tag and casing: what a rule and its evidence are worth, whatever the word's ending.
    cdef dict general

    def __init__(self, dict description not None):
        self.description = description
        self.rules = LemmaRules(description["classes"])
        self.known = KnownWords(description.get("known", ""))
        self.standing = self.known.standing
        self.places = {name: place for place, name in enumerate(description["classes"])}
        self.names = [str(place) for place in range(len(description["classes"]))]
        self.indexes, self.general = {}, {}

    def look_up(self, str word not None, str upos not None):
        cdef dict lexicon = self.description["lexicon"]
        cdef str plain = plain_key(word)
        cdef bint case_matters = upos in _CASE_MATTERS
        lemma = lexicon.get(lexicon_key(word, upos))
        if lemma is None and not case_matters and plain != word:
            lemma = lexicon.get(lexicon_key(plain, upos))
        if lemma:
            return lemma
        if "weights" not in self.description:
            return Offers((word,), (), ())
        if not case_matters:
            word = word.replace("’", "'")  # The rules were learned from one of the two.
        irregular = self.irregular(plain, upos)
        # A form that is a lemma too, or may be an acronym, is left to its context.
        if irregular and not word.isupper() and not _is_listed(self.standing(plain, upos)):
            return irregular
        cdef list offers = self._offers(word, upos, self.standing, plain, irregular)
        if len(offers) < 2:
            return offers[0][1] if offers else word
        cdef list rated = self._rate(word, upos, offers)
        cdef double floor = max([offer[0] for offer in rated]) - _MARGIN
        cdef list kept = [offer for offer in rated if <double>offer[0] > floor]
        is_ordinary = len(kept) > 1 and not case_matters and word[1:].islower()
        if is_ordinary and self.description.get("irregular"):
            unheard = self._unheard_of([offer[2] for offer in kept], plain, upos)
            kept = [offer for offer in kept if offer[2] not in unheard]
        if len({offer[2] for offer in kept}) < 2:
            return kept[0][2] if kept else word
        ratings, classes, lemmas = zip(*kept)
        return Offers(lemmas, classes, tuple([rating / _CONTEXT_WEIGHT for rating in ratings]))

    cdef list _unheard_of(self, list lemmas, str plain, str upos):
        """The offers that nobody uses, where another is a common lemma of the word list.

        No context makes "biase" the lemma of "biases".
        """
        cdef list changed = [lemma for lemma in lemmas if plain_key(lemma) != plain]
        if len(changed) < 2:
            return []
        found = {lemma: self.standing(plain_key(lemma), upos) for lemma in changed}
        common = [plain_key(lemma) for lemma in changed if found[lemma].startswith(_LISTED + "++")]
        has_rival = not all([_is_listed(self.standing(slot(key, plain), upos)) for key in common])
        return [lemma for lemma in changed if has_rival and "+" not in found[lemma]]

    cpdef irregular(self, str plain, str upos):
        cdef dict forms = self.description.get("irregular", _NO_ENTRIES)
        if not forms:
            return None
        lemma = forms.get(lexicon_key(plain, upos))
        if lemma is None and upos not in _CASE_MATTERS:
            return forms.get(lexicon_key(plain, ANY_TAG))
        return lemma

    def rate(self, str word not None, str upos not None, standing):
        return self._rate(word, upos, self.offers(word, upos, standing))

    cdef list _rate(self, str word, str upos, list offers):
        cdef dict weights = self.description.get("weights", _NO_ENTRIES), table
        cdef list names = contexts(word, upos), rated = []
        cdef list tables = [weights.get(name, _NO_ENTRIES) for name in names]
        cdef dict general = self.general.setdefault(names[2], {})
        cdef double rating
        cdef Py_ssize_t index
        for place, lemma, evidence in offers:
            name = self.names[place]
            known = general.get((name, evidence))
            if known is None:
                known = sum([table.get(key, 0.0) for table in tables[:3] for key in (name, *evidence)])
                general[name, evidence] = known
            rating = known
            for index in range(3, len(tables)):
                table = tables[index]
                rating += <double>table.get(name, 0.0)
            rated.append((rating, place, lemma))
        return rated

    def offers(self, str word not None, str upos not None, standing):
        plain = plain_key(word)
        return self._offers(word, upos, standing, plain, self.irregular(plain, upos))

    cdef list _offers(self, str word, str upos, standing, str plain, irregular):
        cdef list fitting = self._index(upos).fitting(word)
        if irregular and irregular not in [lemma for _, lemma in fitting]:
            fitting.append((self.places[IRREGULAR], irregular))
        cdef list keys = [plain if lemma == word else plain_key(lemma) for _, lemma in fitting]
        cdef dict standings = {}
        cdef list taken = [], offers = []
        cdef bint has_one_in_use = False
        cdef str key, found
        cdef Py_ssize_t index
        for key in keys:
            if key not in standings:
                standings[key] = found = standing(key, upos)
                if _is_listed(found) and key != plain:
                    if _is_listed(standing(slot(key, plain), upos)):
                        taken.append(key)
                    elif found != _LISTED:
                        has_one_in_use = True
        for index in range(len(keys)):
            place, lemma = <tuple>fitting[index]
            key = keys[index]
            found = standings[key]
            if key == plain:
                kind = "same" if lemma == word else "recased"
            elif key == irregular:
                kind = IRREGULAR
            elif key in taken:
                kind = "taken"
            else:
                # Of two listed lemmas, the one in use wins: "lenses" is "lens", not "lense".
                kind = UNUSED if has_one_in_use and found == _LISTED else "new"
            offers.append((place, lemma, _EVIDENCE[kind][found]))
        return offers

    cdef _index(self, str upos):
        """The rules that have a weight for this tag; all of them if none has."""
        if upos not in self.indexes:
            table = self.description.get("weights", {}).get(f"{upos}:")
            names = enumerate(self.description["classes"])
            allowed = {place: name for place, name in names if not table or str(place) in table}
            self.indexes[upos] = self.rules.index(allowed)
        return self.indexes[upos]
