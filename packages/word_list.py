"""Write the word list of a language's model, from the tables of spacy-lookups-data.

    python packages/word_list.py de text.txt words.tsv

Those tables have no tags, and a noun such as French "portes" would get a verb's lemma. So the list
has every lemma, and the forms of verbs alone: those that the text uses.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from spacy.lookups import load_lookups
from spacy.strings import get_string_id

from spacy_distparse.words.lemma_lists import read_word_list

INFINITIVES = {"de": "en|ln|rn|tun|sein", "es": "[aeií]r", "fr": "[eiï]r|re", "pt": "[aeioô]r"}
AUXILIARIES = {
    "de": "sein haben werden dürfen können mögen müssen sollen wollen",
    "es": "ser estar haber deber poder querer saber",
    "fr": "être avoir faire",
    "pt": "ser estar ter haver ir",
}


def lines(lang: str, text: Path) -> Iterator[str]:
    table = load_lookups(lang, ["lemma_lookup"]).get_table("lemma_lookup")
    lemmas = {key: [found] if isinstance(found, str) else found for key, found in table.items()}
    yield from sorted({lemma for some in lemmas.values() for lemma in some if lemma.isalpha()})
    if lang == "fr":  # It has a table of verbs too.
        verbs = load_lookups(lang, ["lemma_exc"]).get_table("lemma_exc")["verb"]
        lemmas |= {get_string_id(form): found for form, found in verbs.items()}
    infinitive = re.compile(f"[^A-ZÄÖÜ]*({INFINITIVES[lang]})")
    for form, _ in read_word_list(text=text).counts.most_common():
        found = [*filter(infinitive.fullmatch, lemmas.get(get_string_id(form), []))]
        if len(found) == 1 and found[0].isalpha():
            yield f"{form}\t{found[0]}\tVERB"
            if found[0] in AUXILIARIES[lang].split():
                yield f"{form}\t{found[0]}\tAUX"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("lang", choices=INFINITIVES)
    options.add_argument("text", type=Path)
    options.add_argument("output", type=Path)
    arguments = options.parse_args()
    rows = lines(arguments.lang, arguments.text)
    arguments.output.write_text("".join(f"{row}\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
