from collections.abc import Collection

import numpy as np

class Units:
    """A unit is a letter of one of the `scripts`, a mark, a number, or a run of other letters.

    Neighbours that are all `RULED`, as in an address, are one unit that stands `APART`.
    """

    def __init__(self, scripts: Collection[str]) -> None: ...
    def __call__(self, text: str, start: int, end: int) -> np.ndarray:
        """uint32 [units, 2]: each one's code, as in `characters`, and the offset of its end."""
