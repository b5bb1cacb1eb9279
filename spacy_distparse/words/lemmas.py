"""From a word, its UPOS and a classifier's scores to its lemma.

The lexicon decides most words. For the rest, each rule that fits offers a lemma. A small linear
model rates the offers by spelling and by the word list, the classifier rates them in context, and
the best sum wins. All but the last step depends on the word type alone, and is kept in a table.

A lemmatizer's description is JSON, with these keys (`lemma_learning` makes it):

    classes    the names of the rules, in the classifier's order
    lexicon    {"UPOS form": lemma}
    irregular  {"UPOS form": lemma}, from the word list
    known      the word list, as `KnownWords` packs it
    weights    {context: {class or evidence: weight}}; see `contexts` and `Lemmas.offers`

Without the last three, offers are not rated.
"""

import math
import zlib
from base64 import b64decode, b64encode
from bisect import bisect_left
from collections.abc import Callable, Iterable
from operator import add
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..model.spelling import plain_typography
from ..store import check_texts
from ..treebank.tagsets import UPOS_TAGS
from .id_table import IdTable
from .lemma_lists import ANY_TAG
from .lemma_rules import IRREGULAR, LemmaRules, RuleIndex, lexicon_key

TEXT_LEVELS = {"+++": 100, "++": 10, "+": 2}
"""Stand-ins for a tag in `KnownWords`, for the words that a text has at least so many times."""
LISTED = "="
UNUSED = "unused"

_CASE_MATTERS = ("PROPN", "NUM", "X", "SYM")
_MARGIN = 5.0  # An offer rated this far below the best is dropped.
_CONTEXT_WEIGHT = 0.25  # The classifier has seen its training words, and is too sure of new ones.
_UNRATED_RANKS = 10  # Without ratings, only so many of the classifier's best rules are tried.
# Together these hold the table to about 30 MB.
_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 48
_TAGS = (*sorted(UPOS_TAGS), ANY_TAG, *TEXT_LEVELS)  # Saved lists depend on this order.
_TAG_BITS = 5

Standing = Callable[[str, str], str]  # as `KnownWords.standing`
Evidence = tuple[str, str]  # the names of two weights: without and with a level in a text


class Strings(Protocol):
    """Texts by 64-bit ID, as in spaCy's StringStore."""

    def __getitem__(self, key: int, /) -> Any: ...
    def add(self, text: str, /) -> int: ...


class Offers(NamedTuple):
    """The lemmas that context has to choose from: the best of class score plus bias wins.

    Without ratings there are no `classes`, and `lemmas` holds the word to try the rules on.
    """

    lemmas: tuple[str, ...]
    classes: tuple[int, ...]
    biases: tuple[float, ...]


class KnownWords:
    """A set of (word, tag) that is small, and ready as soon as it is read.

    Each is 27 bits of the word's hash and 5 for the tag, and they are sorted. About one in 2,000
    other words is taken for a member.
    """

    def __init__(self, packed: str = "") -> None:
        planes = np.frombuffer(zlib.decompress(b64decode(packed)) if packed else b"", np.uint8)
        steps = planes.reshape(4, -1).T.flatten().view("<u4")
        self._keys = steps.cumsum(dtype=np.uint32).data

    def pack_with(self, more: Iterable[tuple[str, str]]) -> str:
        """The steps between keys, as four planes of bytes from the lowest up: zlib, base 64."""
        codes = {tag: code for code, tag in enumerate(_TAGS)}
        keys = [_first_key(word) + codes.get(tag, codes[ANY_TAG]) for word, tag in more]
        steps = np.diff(sorted({*self._keys, *keys}), prepend=0).astype("<u4")
        return b64encode(zlib.compress(steps.view(np.uint8).reshape(-1, 4).T.tobytes())).decode()

    def standing(self, word: str, upos: str) -> str:
        """The evidence that a `plain_key` is a lemma.

        That is LISTED if it is one with this UPOS or ANY_TAG, and then its level in a text, if any.
        """
        keys, first = self._keys, _first_key(word)
        place, listed = bisect_left(keys, first), ""
        while place < len(keys) and (code := keys[place] - first) < len(_TAGS):
            if (tag := _TAGS[code]) in TEXT_LEVELS:
                return listed + tag
            if tag in (upos, ANY_TAG):
                listed = LISTED
            place += 1
        return listed


def _first_key(word: str) -> int:
    return zlib.crc32(word.encode("utf-8", "surrogatepass")) >> _TAG_BITS << _TAG_BITS


def plain_key(word: str) -> str:
    """The spelling under which a word list has a word."""
    return (word if word.isascii() and word.isalpha() else plain_typography(word)).lower()


def slot(lemma: str, form: str) -> str:
    """A stand-in for "this lemma's form with that ending".

    The list's "finned" takes that slot of "fin", which leaves "fined" to "fine".
    """
    return f"{lemma} {form[-2:]}"


def contexts(word: str, upos: str) -> list[str]:
    """The tables of weights that rate a word's rules. The first three also rate the evidence."""
    casing = "a" if word.islower() else "A" if word.isupper() else "Aa" if word.istitle() else ""
    lower = word.lower()
    endings = [lower[-size:] for size in (1, 2, 3, 4) if size < len(lower)]
    return [":", f"{upos}:", f"{upos}:{casing}", *map("-".__add__, endings)]


class Lemmas:
    """One lemmatizer's description, ready for use. Threads may share it."""

    def __init__(self, description: dict[str, Any]) -> None:
        self.description = description
        self.rules = LemmaRules(description["classes"])
        self.known = KnownWords(description.get("known", ""))
        self._classes = {name: place for place, name in enumerate(description["classes"])}
        self._indexes: dict[str, RuleIndex] = {}
        # By tag and casing: what a rule and its evidence are worth, whatever the word's ending.
        self._general: dict[str, dict[tuple[str, Evidence], float]] = {}
        # Texts and not IDs, as the strings behind IDs die with a memory zone. "" is the word.
        self._table: dict[int, str | Offers] = {}
        # The IDs that need no context, and that are known to be in those strings.
        self._settled: tuple[Strings | None, IdTable] = None, IdTable(_REMEMBERED)

    def __reduce__(self) -> tuple:
        return Lemmas, (self.description,)

    def check(self) -> None:
        """Raise if a loaded description has a part of the wrong kind."""
        description = self.description
        for lemmas in (description["lexicon"], description.get("irregular", {})):
            check_texts(lemmas.values(), "lemmas")
        for table in description.get("weights", {}).values():
            if not math.isfinite(sum(table.values())):
                raise ValueError("its ratings are out of range")
        if description.get("irregular") and IRREGULAR not in self._classes:
            raise ValueError("it has irregular forms, and no class for them")

    def target(self, word: str, lemma: str) -> int | None:
        """The class that the classifier should give, if there is one."""
        rule = self.rules.rule(word, lemma)
        if rule not in self._classes:
            rule = self.rules.rule(word.replace("’", "'"), lemma)
        return self._classes.get(rule, self._classes.get(IRREGULAR))

    def lemma_ids(
        self,
        words: np.ndarray,
        upos: np.ndarray,
        strings: Strings,
        scores_at: Callable[[list[int]], np.ndarray],
        *,
        strings_last: bool = False,
    ) -> np.ndarray:
        """uint64 [n]: the lemmas of `words` [n] with the tags `upos` [n], all as IDs in `strings`.

        `scores_at` gives the classifier's scores [places, classes] for the few places that need
        them. It is called at most once. `strings_last` says that what is added to them stays.
        """
        owner, settled = self._settled
        if owner is not strings:
            owner, settled = self._settled = strings, IdTable(_REMEMBERED)
        keys = words + 0x9E3779B97F4A7C15 * upos
        lemmas = settled.find(keys)
        (places,) = (lemmas == 0).nonzero()
        undecided: dict[int, Offers] = {}
        for place in places.tolist():
            key, word = keys.item(place), words.item(place)
            entry = self._entry(key, word, upos.item(place), strings)
            if isinstance(entry, Offers):
                undecided[place] = entry
                continue
            lemmas[place] = lemma = strings.add(entry) if entry else word
            if key in self._table and (strings_last or not entry):
                settled.add(key, lemma)
        if undecided:
            for place, scores in zip(undecided, scores_at([*undecided]), strict=True):
                text = self.choose(undecided[place], scores)
                lemmas[place] = strings.add(text) if text else words[place]
        return lemmas

    def _entry(self, key: int, word: int, upos: int, strings: Strings) -> str | Offers:
        if (entry := self._table.get(key)) is None:
            if len(self._table) >= _REMEMBERED:
                self._table.clear()
            entry = self.look_up(text := strings[word], strings[upos])
            entry = "" if entry == text else entry
            if len(text) <= _LONGEST_REMEMBERED:
                self._table[key] = entry
        return entry

    def choose(self, offers: Offers, scores: np.ndarray) -> str | None:
        """The lemma that the classifier's `scores` [classes] pick; None for the word itself."""
        if not offers.classes:
            classes = self.description["classes"]
            ranked = np.argsort(-scores[: len(classes)], kind="stable")[:_UNRATED_RANKS]
            names = map(classes.__getitem__, ranked.tolist())
            return next(filter(None, (self.rules.apply(n, offers.lemmas[0]) for n in names)), None)
        totals = list(map(add, map(scores.item, offers.classes), offers.biases))
        return offers.lemmas[totals.index(max(totals))]

    def look_up(self, word: str, upos: str) -> str | Offers:
        """All that follows from the word type: its lemma, or the offers to choose from."""
        lexicon, plain = self.description["lexicon"], plain_key(word)
        lemma = lexicon.get(lexicon_key(word, upos))
        if lemma is None and upos not in _CASE_MATTERS:
            lemma = lexicon.get(lexicon_key(plain, upos))
        if lemma:
            return lemma
        if "weights" not in self.description:
            return Offers((word,), (), ())
        if upos not in _CASE_MATTERS:
            word = word.replace("’", "'")  # The rules were learned from one of the two.
        irregular = self.irregular(plain, upos)
        # A form that is a lemma too, or may be an acronym, is left to its context.
        if irregular and not word.isupper() and LISTED not in self.known.standing(plain, upos):
            return irregular
        rated = self.rate(word, upos, self.known.standing)
        floor = max(rated, default=(0.0,))[0] - _MARGIN
        kept = [
            (lemma, place, bias / _CONTEXT_WEIGHT) for bias, place, lemma in rated if bias > floor
        ]
        is_ordinary = upos not in _CASE_MATTERS and word[1:].islower()
        if len(kept) > 1 and is_ordinary and self.description.get("irregular"):
            unheard = self._unheard_of([lemma for lemma, _, _ in kept], plain, upos)
            kept = [offer for offer in kept if offer[0] not in unheard]
        if len({lemma for lemma, _, _ in kept}) > 1:
            return Offers(*zip(*kept, strict=True))
        return kept[0][0] if kept else word

    def _unheard_of(self, lemmas: list[str], plain: str, upos: str) -> list[str]:
        """The offers that nobody uses, where another is a common lemma of the word list.

        No context makes "biase" the lemma of "biases".
        """
        changed = [lemma for lemma in lemmas if plain_key(lemma) != plain]
        if len(changed) < 2:
            return []
        standing = self.known.standing
        found = {lemma: standing(plain_key(lemma), upos) for lemma in changed}
        common = [plain_key(lemma) for lemma in changed if found[lemma].startswith(LISTED + "++")]
        has_rival = any(LISTED not in standing(slot(key, plain), upos) for key in common)
        return [lemma for lemma in changed if has_rival and "+" not in found[lemma]]

    def irregular(self, plain: str, upos: str) -> str | None:
        """The lemma that the word list gives for a form."""
        forms = self.description.get("irregular", {})
        untagged = None if upos in _CASE_MATTERS else forms.get(lexicon_key(plain, ANY_TAG))
        return forms.get(lexicon_key(plain, upos), untagged)

    def rate(self, word: str, upos: str, standing: Standing) -> list[tuple[float, int, str]]:
        """The rating, class and lemma of each offer. Ratings are log-odds against each other."""
        offers = self.offers(word, upos, standing)
        weights = self.description.get("weights", {})
        names = contexts(word, upos)
        endings = [*filter(None, map(weights.get, names[3:]))]
        general = self._general.setdefault(names[2], {})
        rated = []
        for place, lemma, evidence in offers:
            name = str(place)
            if (rating := general.get((name, evidence))) is None:
                tables = filter(None, map(weights.get, names[:3]))
                rating = sum(table.get(key, 0.0) for table in tables for key in (name, *evidence))
                general[name, evidence] = rating
            for table in endings:
                rating += table.get(name, 0.0)
            rated.append((rating, place, lemma))
        return rated

    def offers(self, word: str, upos: str, standing: Standing) -> list[tuple[int, str, Evidence]]:
        """Each offer's class and lemma, and what the word list says of it."""
        plain = plain_key(word)
        fitting = self._index(upos).fitting(word)
        irregular = self.irregular(plain, upos)
        if irregular and all(lemma != irregular for _, lemma in fitting):
            fitting.append((self._classes[IRREGULAR], irregular))
        keys = [plain if lemma == word else plain_key(lemma) for _, lemma in fitting]
        standings = {key: standing(key, upos) for key in set(keys)}
        others = [key for key, found in standings.items() if LISTED in found and key != plain]
        taken = [key for key in others if LISTED in standing(slot(key, plain), upos)]
        # Of two listed lemmas, the one in use wins: "lenses" is "lens", though "lense" is listed.
        in_use = [key for key in others if key not in taken and standings[key] != LISTED]
        offers = []
        for (place, lemma), key in zip(fitting, keys, strict=True):
            if key == plain:
                kind = "same" if lemma == word else "recased"
            elif key == irregular:
                kind = IRREGULAR
            elif key in taken:
                kind = "taken"
            else:
                kind = UNUSED if in_use and key in others and key not in in_use else "new"
            found = standings[key]
            offers.append((place, lemma, (kind + found.rstrip("+"), f"{kind} {found}")))
        return offers

    def _index(self, upos: str) -> RuleIndex:
        """The rules that have a weight for this tag; all of them if none has."""
        if upos not in self._indexes:
            table = self.description.get("weights", {}).get(f"{upos}:")
            names = enumerate(self.description["classes"])
            allowed = {place: name for place, name in names if not table or str(place) in table}
            self._indexes[upos] = self.rules.index(allowed)
        return self._indexes[upos]
