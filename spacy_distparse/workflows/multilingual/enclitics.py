"""The pronouns that Spanish, Italian and Portuguese write onto a verb, and German articles.

A treebank has too few of them to show them all, and their grammar is certain. A token is split
only where what remains is a form of a verb: *verla* and *dámelo*, but not *hablo* or *canse*.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product

from ...treebank.sentence import Sentence
from ...words.lexicons.entries import Entry
from ...words.splitting.expansions import Analysis, Clitic, Expansions

_NUCLEUS = re.compile("[iuü]*([aeo])[iu]?|[iuü]*([iu])")  # Its group is what takes the accent.
_ACCENTED = re.compile("[áéíóú]")
_FEWEST_USES = 3
_RARER = 50  # times, for a word to give way to a short verb form with a clitic: "vete", "vetar"


def _clitic(words: Sequence[str], affix: str, repair: str = "") -> Clitic:
    return Clitic(True, affix, repair, tuple(words), True)


def _spanish_clitics() -> Iterator[Clitic]:
    slots = ("se",), ("te", "os"), ("me", "nos"), ("lo", "la", "los", "las", "le", "les")
    for choice in product(*(("", *slot) for slot in slots)):
        if words := [word for word in choice if word]:
            affix = "".join(words)
            if words[0] == "os":  # veros, viéndoos, and sentaos for sentad
                yield from (_clitic(words, end + affix, end) for end in ("r", "ndo"))
                yield _clitic(words, affix, "d")
            else:
                yield _clitic(words, affix)
            if words[0] == "nos":  # vámonos for vamos
                yield _clitic(words, f"mo{affix}", "mos")


def _spanish_hosts(verb: Entry) -> Iterator[tuple[str, str]]:
    """The stress stays where it was, and is mostly written: *cuéntame*, *dame*, *dámelo*."""
    form, nuclei = verb.form, list(_NUCLEUS.finditer(verb.form))
    if not re.search("Mood=Imp|VerbForm=(Inf|Ger)", verb.feats):
        return
    if _ACCENTED.search(form):
        yield form, form
        if re.search("[áé]n?$", form):  # mantente
            yield unicodedata.normalize("NFD", form).replace("\u0301", ""), form
    elif nuclei:
        is_last = len(nuclei) == 1 or form[-1] not in "aeiouns"
        stressed = nuclei[-1 if is_last else -2]
        after = stressed.end(stressed.lastindex or 0)
        yield unicodedata.normalize("NFC", f"{form[:after]}\u0301{form[after:]}"), form
        if is_last or form.endswith("ndo"):  # Writers often leave the accent off a gerund.
            yield form, form


def _italian_clitics() -> Iterator[Clitic]:
    objects = "lo", "la", "li", "le", "ne"
    alone = ((word,) for word in ("mi", "ti", "ci", "vi", "si", "gli", *objects))
    pairs = product(("me", "te", "ce", "ve", "se", "glie"), objects)
    return (_clitic(words, "".join(words)) for words in (*alone, *pairs, ("ci", "si")))


def _italian_hosts(verb: Entry) -> Iterator[tuple[str, str]]:
    """As the treebanks have them: *veder* and *lo*, *dim* and *mi*."""
    form = verb.form
    is_imperative = "Mood=Imp" in verb.feats and "Person=3" not in verb.feats
    if is_imperative and len(_NUCLEUS.findall(form)) == 1:
        if form[-1] in "ai":
            yield from ((form + doubled, form + doubled) for doubled in "mtcln")
    elif (
        is_imperative or "VerbForm=Ger" in verb.feats or (form[-1] == "r" and "=Inf" in verb.feats)
    ):
        yield form, form


def _portuguese_clitics() -> Iterator[Clitic]:
    """A future or a conditional takes its pronoun inside: *contar-lhe-ia* is *contaria lhe*."""
    persons, objects = ("me", "te", "se", "lhe", "lhes", "nos", "vos"), ("o", "a", "os", "as")
    after_r = [f"l{word}" for word in objects]
    alone = ((word,) for word in (*persons, *objects, *after_r, "no", "na", "nas"))
    for words in (*alone, *product(["se"], persons), *product(["no", "vo"], after_r)):
        yield _clitic(words, "-" + "-".join(words))
    for ending in ("ei", "ás", "á", "emos", "eis", "ão", "ia", "ias", "íamos", "íeis", "iam"):
        yield from (_clitic([word], f"-{word}-{ending}", ending) for word in persons)
        for word, (written, stem) in product(after_r, zip("áêiíô", "aeiio", strict=True)):
            yield _clitic([word], f"{written}-{word}-{ending}", f"{stem}r{ending}")


Hosts = Callable[[Entry], Iterator[tuple[str, str]]]

GRAMMARS: dict[str, tuple[Callable[[], Iterator[Clitic]], Hosts | None]] = {
    "es": (_spanish_clitics, _spanish_hosts),
    "it": (_italian_clitics, _italian_hosts),
    "pt": (_portuguese_clitics, None),  # Its hyphen marks the host, which is too often new to list.
}


def teach_enclitics(
    expansions: Expansions,
    lang: str,
    listed: Sequence[Entry],
    counts: Counter[str],
    nouns: set[str],
) -> None:
    """`counts` are of the words of plain text, in lower case. `nouns` are those that it shows."""
    clitics, hosts_of = GRAMMARS[lang]
    verbs = [entry for entry in listed if entry.upos == "VERB"]
    if hosts_of is None:
        expansions.set_enclitics(clitics(), {})
        forms = {_without_accents(verb.form) for verb in verbs}
        for token in counts:
            for clitic in expansions.affixes.matching(token)[:1]:
                stem = _without_accents(clitic.stem(token))
                if forms.isdisjoint(stem + lost for lost in ("", "r", "s", "z")):
                    expansions.words.add(token)
        return
    verbs += _unlisted_verbs(counts)
    lemmas: dict[str, set[str]] = defaultdict(set)
    for entry in listed:
        lemmas[entry.form].add(entry.lemma)

    def frequency(form: str) -> int:
        return max((counts[lemma] for lemma in lemmas.get(form, ())), default=0)

    expansions.set_enclitics(clitics(), dict(host for verb in verbs for host in hosts_of(verb)))
    for word in nouns.union(lemmas):
        if (split := expansions.on_host(word)) and word not in expansions.listed:
            host = split.words[0]
            is_short = len(_NUCLEUS.findall(_without_accents(host))) == 1
            if word in nouns or not (is_short and frequency(host) > _RARER * frequency(word)):
                expansions.words.add(word)


def teach_german_articles(
    expansions: Expansions,
    sentences: Iterable[Sentence],
    paragraphs: Iterable[str],
    listed: Iterable[Entry],
) -> None:
    """Any of the treebank's prepositions may take *das* or *dem*, if plain text shows that."""
    tagged = (pair for each in sentences for pair in zip(each.forms, each.upos, strict=True))
    splits = {
        form + article[-1]: Analysis((form, article), True)
        for (form, upos), count in Counter(tagged).items()
        if upos == "ADP" and form.islower() and count >= _FEWEST_USES
        for article in ("das", "dem")
    }
    counts = Counter(word for each in paragraphs for word in each.split() if word in splits)
    for token in sorted(counts.keys() - {entry.form for entry in listed}):  # not the verb "biss"
        if counts[token] >= _FEWEST_USES and token not in expansions.words:
            expansions.listed.setdefault(token, splits[token])


def _unlisted_verbs(counts: Counter[str]) -> Iterator[Entry]:
    """The first conjugation takes in new verbs. Text that has the gerund shows the infinitive."""
    for gerund in counts:
        if gerund.endswith("ando") and len(gerund) > 7:
            infinitive = f"{gerund[:-3]}r"
            if counts[infinitive] or counts[f"{infinitive}e"]:
                yield Entry(gerund, infinitive, "VERB", "VerbForm=Ger")
                yield Entry(infinitive, infinitive, "VERB", "VerbForm=Inf")


def _without_accents(word: str) -> str:
    return word.translate(str.maketrans("áéêíóôú", "aeeioou"))
