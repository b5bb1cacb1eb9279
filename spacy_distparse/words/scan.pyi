from collections.abc import Callable
from typing import Any

END: int
CONTEXTS: int

def context_at(text: str, end: int) -> int: ...
def scan(
    text: str, cache: dict[str, Any], resolve: Callable[[str], Any]
) -> tuple[list[Any], list[bool], list[tuple[int, int, tuple[str, ...]]]]: ...
