"""Mending the rows whose lemma a dictionary shows to be a slip, however often it recurs."""

from collections import Counter, defaultdict
from os.path import commonprefix

from ..lemma_lists import Row, WordList
from .known_words import TEXT_LEVELS, slot
from .rows import RARER

_FEWEST_WORDS = 3  # An ending is regular if it leads so many words to a listed lemma.


def without_slips(counts: Counter[Row], word_list: WordList) -> Counter[Row]:
    """Only for the tags that the list names, as it must have nearly all their lemmas."""
    if not word_list.tags:
        return counts
    dictionary = _Dictionary(counts, word_list)
    found: Counter[Row] = Counter()
    for row, count in counts.items():
        found[*row[:3], dictionary.mended(*row)] += count
    return found


def taken_slots(forms: dict[tuple[str, str], str]) -> set[tuple[str, str]]:
    """The endings for which a lemma has a listed form. "Swung" has none, so "swinging" is free."""
    return {
        (slot(lemma.lower(), form), tag)
        for (form, tag), lemma in forms.items()
        if len(form) > len(lemma)
    }


class _Dictionary:
    """A word list, and what the rows show of how its lemmas are inflected."""

    def __init__(self, counts: Counter[Row], word_list: WordList) -> None:
        self.list = word_list
        self.real = {lemma for lemma, _ in word_list.lemmas}
        self.slots = taken_slots(word_list.forms)
        self.cells: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        words: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        for word, upos, feats, lemma in counts:
            word, lemma = word.lower(), lemma.lower()
            self.cells[lemma, upos, feats].add(word)
            if word == lemma:
                self.real.add(lemma)
            elif (lemma, upos) in word_list.lemmas and (word, upos) not in word_list.forms:
                # An ending begins with the stem's last letter: "boxes" says nothing of "planes".
                kept = max(len(commonprefix([word, lemma])) - 1, 0)
                words[upos, word[kept:], lemma[kept:]].add(word)
        self.endings = [ending for ending in words if len(words[ending]) >= _FEWEST_WORDS]

    def mended(self, word: str, upos: str, feats: str, lemma: str) -> str:
        plain, given, uses = word.lower(), lemma.lower(), self.list.counts
        # A lemma that is longer than its word spells out an abbreviation.
        is_spelled_out = len(given) > len(plain) and (plain, upos) not in self.list.forms
        if plain == given or is_spelled_out or not (plain + given).isalpha():
            return lemma
        if given not in self.real:
            if listed := self.list.forms.get((plain, upos)):
                return listed
            if rivals := self._regular_lemmas(plain, upos):
                return rivals[0]
            if (plain, "NOUN" if upos == "PROPN" else upos) in self.list.lemmas:
                return plain if lemma.islower() else word
        elif self.list.overrule and uses[given] < TEXT_LEVELS["+"]:
            # "Swinging" is not from "swinge". "Singed" is from "singe", as "sing" has "sang".
            for rival in self._regular_lemmas(plain, upos):
                has_other_form = self.cells.get((rival, upos, feats), set()) - {plain}
                is_free = not has_other_form and (slot(rival, plain), upos) not in self.slots
                if is_free and uses[rival] > RARER * uses[given] + 1:
                    return rival
        return lemma

    def _regular_lemmas(self, word: str, upos: str) -> list[str]:
        """The listed lemmas that a regular ending leads to, the commonest first."""
        found = {
            word.removesuffix(removed) + added
            for tag, removed, added in self.endings
            if tag == upos and word.endswith(removed)
        }
        listed = [lemma for lemma in found if (lemma, upos) in self.list.lemmas]
        return sorted(listed, key=lambda lemma: (-self.list.counts[lemma], lemma))
