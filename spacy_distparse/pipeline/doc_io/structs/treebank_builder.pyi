from collections.abc import Callable

from spacy.vocab import Vocab

from ....words.splitting.splitter import Split, WordSplitter
from .doc_builder import DocBuilder
from .text_to_doc import Tokens

class TreebankBuilder(DocBuilder):
    """Tokenizes as `splitter` does now, but for its joins and special cases.

    `describe(split)` gives a split's tokens, with their marks in order.
    """

    def __init__(
        self,
        vocab: Vocab,
        splitter: WordSplitter,
        describe: Callable[[Split], Tokens],
        limit: int,
    ) -> None: ...
