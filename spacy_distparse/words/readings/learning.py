"""A morphologizer's table, from treebanks and word lists."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, reduce
from operator import or_
from typing import Any

import numpy as np

from ...treebank.sentence import Sentence
from ..feature_values import parsed, written
from ..lexicons.entries import Entry
from .clauses import VERBS, learn_clauses
from .combinations import Seen, recombined, values_in, without_slips
from .endings import LONGEST_ENDING, EndingTable, Row, endings, spelling
from .offsets import FORM_WEIGHT, LEAST_SHARE

Words = Mapping[tuple[str, str, str], int]  # how often each UPOS, form and bundle occur together

_PRIOR_WEIGHT = 0.6  # The network knows how common a class is, so this share of that is taken out.
_RARE_VALUE_WEIGHT = 0.25  # of the log-odds against a verb's person, mood or tense, given back
_UNSEEN_COST = 1.0  # of a bundle that the first treebank lacks
_LONGEST_COUNTED = 5
_FEWEST_FORMS = 3  # for an ending to be counted
_FEWEST_LISTED = 8  # for an ending to speak for the forms that the lists lack


def learn_readings(
    treebank: Sequence[Sentence],
    further: Sequence[Sentence],
    entries: Sequence[Entry],
    is_valid: Callable[[str, str], bool],
) -> dict[str, Any]:
    """The `classes`, and all that `Readings` takes from a description.

    The conventions of `treebank` count, and `further` is from the language's other treebanks.
    `is_valid` says whether a UPOS may have a value such as "Mood=Sub".
    """
    first, others = (_valid(count_words(own), is_valid) for own in (treebank, further))
    seen = _by_tag(first)
    allowed = _allowed(seen, _by_tag(others), entries, values_in(b for *_, b in [*first, *others]))
    for tag, bundles in allowed.items():
        bundles -= {b for b in bundles if not all(is_valid(tag, v) for v in _values(b))}
    classes = sorted({"_"}.union(*allowed.values()))
    places = {bundle: place for place, bundle in enumerate(classes)}

    def known(words: Words) -> Words:
        return {key: count for key, count in words.items() if key[2] in allowed.get(key[0], ())}

    # Another treebank may mark a colloquial form in a way that the first does not.
    unmarked = _valid(others, lambda tag, value: not value.startswith(("Abbr=", "Typo=")))
    attested = Counter(first) + Counter(unmarked)
    listed = _listed_endings(entries, known(attested), places)
    has_listed_verbs = any("Mood=" in entry.feats for entry in entries)
    counted = {tag for tag, own in allowed.items() if len(own) > 1}
    counted -= {*VERBS} if has_listed_verbs else set()
    counts = _counted_endings({k: n for k, n in known(first).items() if k[0] in counted}, places)
    tags = {}
    for tag, bundles in sorted(allowed.items()):
        own = sorted(bundles or ["_"])
        biases = _biases(own, seen.get(tag, {}), is_counted=tag in counted)
        if tag in VERBS:
            biases += _for_rare_values(own, Counter(seen.get("VERB")) + Counter(seen.get("AUX")))
        tags[tag] = {"classes": [places[b] for b in own], "biases": biases.round(1).tolist()}
    tables = {"counts": counts, "listed": listed}
    texts = {name: EndingTable.of(rows).to_text() for name, rows in tables.items() if rows}
    clauses = learn_clauses([*treebank, *further])
    return {
        "classes": classes,
        "tags": tags,
        "table_classes": len(classes),
        "clauses": clauses,
    } | texts


def count_words(sentences: Iterable[Sentence]) -> Words:
    return Counter(word for s in sentences for word in zip(s.upos, s.forms, s.feats, strict=True))


def _values(bundle: str) -> list[str]:
    return [f"{name}={value}" for name, value in parsed(bundle).items()]


def _valid(words: Words, is_valid: Callable[[str, str], bool]) -> Words:
    """With each form as the table spells it, and without the values that are refused."""

    @cache
    def kept(tag: str, bundle: str) -> str:
        return written(pair for pair in parsed(bundle).items() if is_valid(tag, "=".join(pair)))

    valid: Counter[tuple[str, str, str]] = Counter()
    for (tag, form, bundle), count in words.items():
        valid[tag, spelling(form), kept(tag, bundle)] += count
    return valid


def _by_tag(words: Words) -> dict[str, Counter[str]]:
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for (tag, _, bundle), count in words.items():
        seen[tag][bundle] += count
    return {tag: without_slips(tag, own) for tag, own in seen.items()}


def _allowed(
    first: Mapping[str, Seen],
    others: Mapping[str, Seen],
    entries: Iterable[Entry],
    learned: set[tuple[str, str]],
) -> dict[str, set[str]]:
    """Another treebank's bundle counts if the first uses all its features for that UPOS."""
    finite = {feats for feats in {entry.feats for entry in entries} if "VerbForm=Fin" in feats}
    allowed = {}
    for tag in first.keys() | others.keys():
        seen = Counter(first.get(tag, {"_": 1}))
        names = {name for name, _ in values_in(seen)}
        seen.update(
            {b: n for b, n in others.get(tag, {}).items() if n > 1 and parsed(b).keys() <= names}
        )
        if tag in VERBS:
            seen.update(b for b in finite if values_in([b]) <= learned)
        allowed[tag] = {*seen, *recombined(tag, seen)}
    return allowed


def _biases(bundles: list[str], seen: Seen, *, is_counted: bool) -> np.ndarray:
    counts = np.array([seen.get(bundle, 0) for bundle in bundles])
    shares = (counts + 0.5) / (counts.max() + 0.5)
    prior = FORM_WEIGHT * np.log(np.maximum(shares, LEAST_SHARE)) if is_counted else 0
    return -_PRIOR_WEIGHT * prior - _UNSEEN_COST * (counts == 0)


def _for_rare_values(bundles: list[str], verbs: Seen) -> np.ndarray:
    """Treebanks are mostly news, where few verbs are in the second person or the subjunctive."""
    counts: dict[str, Counter[str]] = {name: Counter() for name in ("Mood", "Person", "Tense")}
    for bundle, count in verbs.items():
        for name in counts.keys() & parsed(bundle).keys():
            counts[name][parsed(bundle)[name]] += count

    def odds(name: str, value: str) -> float:
        return np.log((max(counts[name].values(), default=0) + 5) / (counts[name][value] + 5))

    sums = [sum(odds(*p) for p in parsed(b).items() if p[0] in counts) for b in bundles]
    return _RARE_VALUE_WEIGHT * np.array(sums, dtype=float)


def _counted_endings(words: Words, places: Mapping[str, int]) -> dict[tuple[str, str], Row]:
    """A whole form counts words. An ending counts distinct forms, as it speaks for unseen ones."""
    found: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for (tag, spelled, bundle), count in words.items():
        *parts, whole = endings(spelled)
        for ending in parts[: _LONGEST_COUNTED + 1]:
            found[tag, ending][places[bundle]] += 1
        found[tag, whole][places[bundle]] += count
    return {
        (tag, ending): tuple(sorted((place, min(count, 60_000)) for place, count in own.items()))
        for (tag, ending), own in found.items()
        if ending[:1] in ("", " ") or own.total() >= _FEWEST_FORMS
    }


def _fits(reading: str, bundle: str) -> bool:
    """A finite verb needs all the listed features. Treebanks leave out some of the others'."""
    listed, own = parsed(reading), parsed(bundle)
    needed = listed.keys() if listed.get("VerbForm") == "Fin" else listed.keys() & {"VerbForm"}
    return needed <= own.keys() and all(own.get(name, x) == x for name, x in listed.items())


def _listed_endings(
    entries: Iterable[Entry], attested: Words, places: Mapping[str, int]
) -> dict[tuple[str, str], Row]:
    """A form has its listed readings, and those that it has in a treebank, but for rare slips.

    Here a set of classes is an integer, with a bit for each.
    """

    @cache
    def fitting(reading: str) -> int:
        return sum(1 << place for bundle, place in places.items() if _fits(reading, bundle))

    @cache
    def as_row(bits: int) -> Row:
        return tuple((place, 1) for place in range(len(places)) if bits >> place & 1)

    @cache
    def completions(bundle: str) -> int:
        return sum(
            1 << place for b, place in places.items() if values_in([bundle]) < values_in([b])
        )

    by_tag: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for form, _, tag, feats in entries:
        if feats:
            by_tag[tag][form] |= fitting(feats)
    for tag, forms in by_tag.items():
        by_tag[tag] = defaultdict(int)
        for form, bits in forms.items():
            by_tag[tag][spelling(form)] |= bits
    tables = {tag: _shared_endings(forms) for tag, forms in by_tag.items()}
    totals: Counter[tuple[str, str]] = Counter()
    for (tag, form, _), count in attested.items():
        totals[tag, form] += count
    for (tag, form, bundle), count in attested.items():
        is_slip = tag in VERBS and count < max(2, totals[tag, form] / 10)
        table = tables.get("VERB" if tag in VERBS else tag)
        if table and not (is_slip and form in by_tag["VERB"]):
            bits = next((table[own] for own in reversed(endings(form)) if own in table), 0)
            lacks_values = "VerbForm=Fin" in bundle and bits & completions(bundle)
            if not (bits >> places[bundle] & 1 or lacks_values):
                table[form] = bits | 1 << places[bundle]
    return {(tag, own): as_row(bits) for tag in tables for own, bits in tables[tag].items()}


def _shared_endings(forms: dict[str, int]) -> dict[str, int]:
    """As few endings as give each form its own classes, by the longest that it has.

    An ending has the classes of all the forms that share it, and only one that many share is kept.
    So a form that the lists lack keeps every reading that any form like it has.
    """
    table: dict[str, int] = {}

    def divide(ending: str, group: list[str], inherited: int | None) -> None:
        if len(group) < _FEWEST_LISTED and ending or len(ending) > LONGEST_ENDING:
            table.update((form, forms[form]) for form in group if forms[form] != inherited)
            return
        distinct = {forms[form] for form in group}
        if (bits := reduce(or_, distinct)) != inherited:
            table[ending] = bits
        if len(distinct) > 1:
            longer = defaultdict(list)
            for form in group:
                longer[form[-len(ending) - 1 :]].append(form)
            for own, forms_with_it in longer.items():
                divide(own, forms_with_it, bits)

    divide("", list(forms), None)
    return table
