"""What is written about a family's models: a card for each, one table, and the credits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean

from ....catalogue.languages import ANY, language_name
from ....treebank.scores import Score
from ..card import Row, markdown_table, score_table
from ..recipe import Family, Source
from .scoring import Result

OWN_SPLITS = "Scores on our own splits, which are marked *, are not comparable with published ones."
COLUMNS = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "LAS")
# A measure is called weak below its value here.
_WEAK = {
    "Words": (98, "words"),
    "Sentences": (85, "sentence boundaries"),
    "UPOS": (93, "tags"),
    "UFeats": (88, "features"),
    "Lemmas": (90, "lemmas"),
    "LAS": (80, "trees"),
    "Entities": (75, "entities"),
}
_RARE_VALUES = ("Person=1", "Person=2", "Mood=Imp", "Mood=Sub", "Tense=Fut")
_WEAK_CLASS = 60  # likewise, for one relation or one value of a feature
_FEWEST_CASES = 30  # of such a class in the test set, for its score to mean something


@dataclass(frozen=True)
class Member:
    """One model of a family, with all that its card says."""

    name: str
    lang: str
    words: dict[str, int]  # of training, by treebank; it speaks the conventions of the first
    entity_set: str | None  # that it learned from
    results: list[tuple[Source, Result]]  # The first is its main test set.
    is_student: bool = False
    reads_entity_set: bool = False  # A student may have it through its teacher alone.

    @property
    def rows(self) -> list[Row]:
        return [
            {"text": source.marked_title, "input": "raw text", "measures": result["measures"]}
            for source, result in self.results
        ]

    @property
    def measures(self) -> dict[str, float]:
        """Those of its main test set, and of its entities."""
        return {k: v for _, result in self.results[::-1] for k, v in result["measures"].items()}


def _weak_measures(member: Member) -> str:
    measures = member.measures
    names = [name for key, (floor, name) in _WEAK.items() if measures.get(key, 100) < floor]
    return f"Weak at {_listed(names)}." if names else ""


def _weak_classes(member: Member, kind: str, measure: str) -> list[str]:
    scores = {name: Score(*counts) for name, counts in member.results[0][1][kind].items()}
    values = {name: getattr(s, measure) for name, s in scores.items() if s.gold >= _FEWEST_CASES}
    return [f"`{name}` {value:.0f}" for name, value in values.items() if value < _WEAK_CLASS]


def verb_recall(member: Member) -> str:
    """Of the values that edited text seldom has. Empty if the language has none of them."""
    rows = []
    for source, result in member.results:
        counts = result.get("verb_features", {})
        scores = [Score(*counts.get(value, (0, 0, 0))) for value in _RARE_VALUES]
        if any(score.gold for score in scores):
            cells = (f"{s.recall:.0f} ({s.gold:,})" if s.gold else "" for s in scores)
            rows.append([source.marked_title, *cells])
    header = ["Text", *(f"`{value}`" for value in _RARE_VALUES)]
    title = "This is its recall of the rarer features of verbs, with the number of cases."
    return f"{title}\n\n{markdown_table(header, rows, range(1, len(header)))}" if rows else ""


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _entities(member: Member, family: Family) -> str:
    learner = "its teacher" if member.is_student else "it"
    if member.entity_set is None:
        return (
            f"It has entities only by transfer: {learner} learned them in other languages, and "
            "they are not scored in this one."
        )
    source = family.sources[member.entity_set]
    learned = f"{learner.capitalize()} learned its entities from {source.title}"
    if member.reads_entity_set:
        credited = f"{source.title} ({source.licence})"
        learned = f"It learned its entities from its teacher, and directly from {credited}"
    for _, result in member.results:
        if "entities" in result:
            return f"{learned}, whose test set has {result['entities']:,} of them."
    return f"{learned}, which is labelled automatically, so they are not scored."


def _opening(member: Member, family: Family) -> str:
    finds = "words, sentences, lemmas, UPOS tags, features, trees and entities"
    if member.lang == ANY:
        return (
            "This is the accurate model for a language that has none of its own, and the model "
            "that `distparse teacher` starts from. It speaks no one treebank's conventions, and "
            "its relations have no subtypes. It is scored on languages that it never learned."
        )
    conventions = family.sources[next(iter(member.words))].title
    kind = "fast" if member.is_student else "accurate"
    return (
        f"This is the {kind} model for {language_name(member.lang)}. It finds {finds}, and it "
        f"speaks the conventions of UD {conventions}."
    )


def card(member: Member, family: Family) -> str:
    weak = [_weak_measures(member), family.languages[member.lang]]
    for kind, measure, title in (
        ("labels", "f1", "The weakest relations, by F1"),
        ("verb_features", "recall", "The weakest features of verbs, by recall"),
    ):
        if classes := _weak_classes(member, kind, measure):
            weak.append(f"{title}: {', '.join(classes)}.")
    own = [*member.words, *filter(None, [member.entity_set])]
    parts = [
        f"# Model card: `{member.name}`",
        _opening(member, family),
        family.about,
        "## Scores",
        "These are the CoNLL 2018 measures and the F1 of entities, from one training run. "
        + (OWN_SPLITS if any(not source.official for source, _ in member.results) else ""),
        score_table(member.rows),
        _entities(member, family),
        verb_recall(member) if member.is_student else "",
        "## Where it is weak",
        "\n".join(f"- {line}" for line in weak if line) or "Its scores show no weak spot.",
        "## Data and licence",
        sources_table(family, own, member.words) if own else "",
        family.credits,
    ]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def sources_table(family: Family, names: Iterable[str], words: dict[str, int]) -> str:
    rows = []
    for name in names:
        source = family.sources[name]
        use = f"Trees, {words[name]:,} words" if name in words else "Entities"
        rows.append([f"{source.title} {source.version}".strip(), use, source.licence, source.by])
    return markdown_table(["Source", "What it taught", "Licence", "Annotated by"], rows)


def language_table(members: Sequence[Member], family: Family, cards: str) -> str:
    """`cards` is the way from the table's page to the folder of the models."""
    rows = []
    for member in members:
        measures = member.measures
        unscored = "not scored" if member.entity_set else "by transfer"
        weak = _weak_measures(member), family.languages[member.lang]
        rows.append(
            [
                language_name(member.lang),
                f"[`{member.name}`]({cards}/{member.name}/README.md)",
                member.results[0][0].marked_title,
                f"{round(sum(member.words.values()), -3):,}" if member.words else "",
                *(f"{measures[name]:.1f}" for name in COLUMNS),
                f"{measures['Entities']:.1f}" if "Entities" in measures else unscored,
                " ".join(filter(None, weak)),
            ]
        )
    own = [member.measures for member in members if member.words]
    means = (f"{mean(measures[name] for measures in own):.1f}" for name in COLUMNS)
    rows.insert(len(own), [f"Mean of these {len(own)}", "", "", "", *means, "", ""])
    header = ["Language", "Model", "Test set", "Training words", *COLUMNS, "Entities"]
    table = markdown_table([*header, "Known weaknesses"], rows, numbers=range(3, len(header)))
    return f"{table}\n{OWN_SPLITS}\n"
