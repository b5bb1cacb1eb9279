"""Regular patterns of punctuation, which hold unless the treebank mostly does otherwise.

A treebank has few examples of each, so the model would follow its odd tokens, such as file names.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate

from .atoms import EMOJI

_LETTER = r"[^\W\d_]"
_QUOTES = '"«»‹›‚'
_BREAKS = rf"{_QUOTES}\[\]¿¡—―…"

# The patterns read templates, in which the other double quotation marks are straight. Saved
# tokenizers name the patterns that they follow, so a change needs a new name.
_CUT_AROUND = {
    "comma after a number": rf"(?<=\d)([,;!?])(?={_LETTER}|\()",
    "colon after a number": rf"(?<=\d)(:)(?={_LETTER}{{3}})",
    "stop after a number": r"(?<=[\d%)])(\.)(?=[A-ZÀ-Þ](?:[a-zß-ÿ]+(?![.\w])|'[a-z])|I$)",
    "comma after a word": rf"(?:(?<={_LETTER}{{2}})|(?<=[)\]{_QUOTES}]))([,;])(?=\w)",
    "footnote": r"(?:(?<=[a-z]{3})|(?<=\)))([.,;:?!])(?=\d{1,3}(?:[,–-]\d{1,3}){0,9}$)",
    "quotation mark": rf"([{_QUOTES}])",
    "bracket": r"(\[|\])",
    "second parenthesis": r"((?<=[\w.]\))\)|(?<=\()\((?=\w))",
    "inverted mark": r"(¿+|¡+)",
    "long dash": r"([—―]+|(?<=\w)--+)",
    # Typed for the dashes of dialogue. A single small letter is a command's option.
    "hyphen before speech": rf"^(-)(?={_LETTER}{{2}}|[A-ZÀ-ÞА-Я])",
    "hyphen after speech": rf"(?<={_LETTER}{{2}})(-)(?=[.,;:]*$)",
    # Arabic, Urdu, Armenian, Devanagari, Ethiopic, and those that East Asian scripts share
    "mark of another script": "([،؛؟۔։।॥።፣፤፧、。！？])",
    "ellipsis": r"(…+|\.{3,})",
    "stop before a break": rf"(?<=[\w%)])([.,;:]|[?!]{{1,9}})(?='?[{_BREAKS}])",
}
_JOINED_AROUND = {
    "code": r"(?<=[A-Za-zα-ω])()(?=\d)",
    "letters inside a number": r"(?<=\d)([A-Za-z]{1,2})(?=\d)",
    "leading decimal point": r"(?<![\w.)\]\"])\.()(?=\d)",
    "file extension": r"(?<=\w\w)(\.)(?=[a-z]{2,3}(?![\w']))",
    "user name": r"(?<!\w)@(?:\w+(?=-\w))?(-?)(?=\w)",
    "run of emoji": rf"{EMOJI}()(?={EMOJI})",
}
PATTERNS = {name: re.compile(each) for name, each in (_JOINED_AROUND | _CUT_AROUND).items()}

# By how many gaps a treebank must contradict a pattern more often than it bears it out.
_MARGIN = 10
# Treebanks differ on these, so they hold only where one bears them out.
_NEEDING_PROOF = {"user name", "run of emoji", "hyphen before speech", "hyphen after speech"}


def regular_gaps(atoms: Sequence[str], names: Collection[str]) -> Iterator[tuple[str, int, bool]]:
    """`(pattern, gap, whether it is cut)` for the named patterns. Cuts come last."""
    text = "".join(atoms)
    gaps = {offset: index for index, offset in enumerate(accumulate(map(len, atoms[:-1])), 1)}
    for name, pattern in PATTERNS.items():
        for match in pattern.finditer(text) if name in names else ():
            for edge in gaps.keys() & match.span(1):
                yield name, gaps[edge], name in _CUT_AROUND


def upheld_patterns(
    chunks: Iterable[tuple[Sequence[str], Collection[int]]], names: Collection[str]
) -> set[str]:
    """Those of the patterns that a treebank's templates and their cuts do not contradict."""
    margins = dict.fromkeys(names, 0)
    for atoms, cuts in chunks:
        words = [index for index, atom in enumerate(atoms) if atom[0].isalnum()]
        for name, gap, cut in regular_gaps(atoms, names):
            if cut != (gap in cuts):
                margins[name] -= 1
            # A mark at the edge of a word says nothing of one inside it, as in Hebrew acronyms.
            elif name != "quotation mark" or (words and words[0] < gap <= words[-1]):
                margins[name] += 1
    return {name for name in names if margins[name] > (0 if name in _NEEDING_PROOF else -_MARGIN)}
