"""Names, dates and other values, drawn at random from labelled text and WordNet, or made up."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from string import ascii_uppercase
from typing import NamedTuple

from ....errors import DistparseError
from .wordnet import Nouns

_NAME = re.compile(r"[A-Z][a-z]{2,}")
_PLACE = re.compile(r"[A-Z][a-z]{2,}( [A-Z][a-z]+)?")
_COMMON = 5  # times in lower case, from which a word with a capital is not taken for a name
_ISO_DATE = "%Y-%m-%d"
_DATES = [
    *[_ISO_DATE] * 10,
    *("%Y/%m/%d", "%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%m-%Y", "%d-%b-%Y"),
    *("%d %B %Y", "%B %d, %Y", "%d %b %Y"),
]
_STAMPS = [
    f"{_ISO_DATE}T%H:%M{end}" for end in ("", ":%S", ":%SZ", ":%SZ", ":%S.250Z", ":%S+01:00")
]
_TIMES = ["%H:%M", "%H:%M", "%H:%M:%S", "%H:%M:%S", "%I:%M %p", "%H:%M UTC"]
_PHONES = ["###-###-####", "###-####", "(###) ###-####", "+## ## #### ####", "##### ######"]
_CODES = ["#####", "#######", "??-#####", "###-##-####", "####-####", "?#######", "??# #??"]
_LEGAL_FORMS = "Inc. Inc Corp. Corp Ltd. Ltd LLC LLP plc PLC Co. GmbH AG SA Limited Corporation"
_TRADES = (
    "Holdings Group Industries Systems Technologies Logistics Partners Capital Foods Motors "
    "Energy Labs Media Consulting Engineering Pharmaceuticals Insurance Software Bank Solutions"
)
_STREETS = "Street Road Avenue Lane Drive Way Boulevard Court Place Close Terrace Square St Ave Rd"
_CURRENCIES = "USD EUR GBP CHF CAD AUD JPY INR"


class Value(NamedTuple):
    text: str
    label: str = ""  # of its entity, if it is one
    is_name: bool = True


@dataclass
class Counts:
    """Of the labelled text. Its entities are counted by their label."""

    words: Counter[str] = field(default_factory=Counter)
    nouns: Counter[str] = field(default_factory=Counter)
    entities: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


class Fillers:
    """Each kind of slot is a method. `STAND_INS` has their names."""

    def __init__(self, counts: Counts, wordnet: Nouns, generator: random.Random) -> None:
        def is_name(word: str) -> bool:
            return counts.words[word.lower()] < _COMMON

        self._random, entities = generator, counts.entities
        listed = [name for names in wordnet.below("person", "individual") for name in names]
        full = [name.split() for name in (*entities["PERSON"], *listed)]
        pairs = [name for name in full if len(name) == 2 and all(map(_NAME.fullmatch, name))]
        firsts = Counter(first for first, _ in pairs)
        # A word that starts only one name is often a title or a mistake.
        self._firsts = [w for w, n in firsts.items() if n > 1 and is_name(w)]
        self._lasts = sorted({last for _, last in pairs if is_name(last)})
        areas = wordnet.below("administrative district") + wordnet.below("municipality")
        places = [names[0] for names in areas if is_name(names[0])]
        places += [name for name, count in entities["GPE"].items() for _ in range(count // 2)[:5]]
        self._places = [*filter(_PLACE.fullmatch, places)]
        drugs = [name for names in wordnet.below("medicine", "medication") for name in names]
        drugs = [name for name in drugs if name.isalpha() and wordnet.senses[name.lower()] == 1]
        self._brands = [*filter(_NAME.fullmatch, drugs)]
        self._generics = [name for name in drugs if name.islower()]
        self._nouns = [noun for noun, _ in counts.nouns.most_common(3000) if len(noun) > 2]
        pools = self._firsts, self._lasts, self._places, self._brands, self._generics, self._nouns
        if not all(pools):
            raise DistparseError("The labelled text and WordNet hold too few names to draw from.")

    def draw(self, kind: str) -> Value:
        method: Callable[[], Value] = getattr(self, kind)
        return method()

    def _one(self, words: Sequence[str]) -> str:
        """Of a list, or of the words of a string."""
        return self._random.choice(words.split() if isinstance(words, str) else words)

    def _real_or_new(self, words: Sequence[str], new_share: float) -> str:
        """A new word joins the halves of two, so that only spelling and context can tell it."""
        first, second = self._one(words), self._one(words)
        if self._random.random() >= new_share:
            return first
        return (
            first[: (len(first) + 1) // 2].strip() + second[len(second) // 2 :].split()[0].lower()
        )

    def _moment(self, formats: Sequence[str]) -> str:
        seconds = self._random.randrange(80 * 365 * 24 * 3600)
        return (datetime(1950, 1, 1) + timedelta(seconds=seconds)).strftime(self._one(formats))

    def _like(self, patterns: Sequence[str]) -> str:
        """With a digit for each #, and a capital for each ?."""
        signs = {"#": "0123456789", "?": ascii_uppercase}
        return "".join(self._random.choice(signs.get(s, s)) for s in self._one(patterns))

    def surname(self) -> Value:
        return Value(self._real_or_new(self._lasts, 0.4), "PERSON")

    def person(self) -> Value:
        middle = self._like([" "] * 12 + [" ?. "])
        return Value(self._real_or_new(self._firsts, 0.15) + middle + self.surname().text, "PERSON")

    def given_name(self) -> Value:
        return Value(self._one(self._firsts), "PERSON")

    def place(self) -> Value:
        return Value(self._one(self._places), "GPE")

    def town(self) -> Value:
        return Value(self._real_or_new(self._places, 0.3), "GPE")

    def street(self) -> Value:
        name = self._random.choice([self.surname, self.topic])().text.title()
        return Value(f"{self._random.randint(1, 400)} {name} {self._one(_STREETS)}", "FAC")

    def company(self) -> Value:
        first, second = self.surname().text, self.surname().text
        stem = self._one([*[first] * 5, f"{first} {second}", f"{first} & {second}"])
        trade, form = self._one(_TRADES), self._one(_LEGAL_FORMS)
        return Value(f"{stem} {self._one([form, form, trade, f'{trade} {form}'])}", "ORG")

    def drug(self) -> Value:
        """A brand is a product. A generic name is a common noun, even with a capital."""
        if self._random.random() < 0.5:
            return Value(self._real_or_new(self._brands, 0.3), "PRODUCT")
        name = self._real_or_new(self._generics, 0.2)
        return Value(self._one([name, name, name.capitalize()]), is_name=False)

    def dose(self) -> Value:
        return Value(f"{5 * self._random.randint(1, 100)} mg", "QUANTITY", is_name=False)

    def money(self) -> Value:
        amount, code = self._random.randint(2, 999), self._one(_CURRENCIES)
        return Value(
            self._one([f"{amount} {code}", f"{code} {amount}", f"{amount}.50 {code}"]), "MONEY"
        )

    def date(self) -> Value:
        return Value(self._moment(_DATES), "DATE")

    def stamp(self) -> Value:
        return Value(self._moment(_STAMPS), "DATE")

    def time(self) -> Value:
        return Value(self._moment(_TIMES), "TIME")

    def phone(self) -> Value:
        return Value(self._like(_PHONES))

    def code(self) -> Value:
        return Value(self._like(_CODES))

    def topic(self) -> Value:
        nouns = self._random.choices(self._nouns, k=self._random.choice([1, 1, 2]))
        return Value(" ".join(nouns).capitalize(), is_name=False)


STAND_INS = {
    **dict.fromkeys(("person", "surname", "given_name"), "Johnson"),
    **dict.fromkeys(("place", "town"), "Boston"),
    **dict.fromkeys(("date", "stamp"), "Monday"),
    **dict.fromkeys(("phone", "code", "dose", "money"), "500"),
    "street": "Broadway",
    "company": "Microsoft",
    "drug": "aspirin",
    "time": "noon",
    "topic": "Business",
}
"""For each kind of slot, the word that holds its place while a teacher parses a template."""
