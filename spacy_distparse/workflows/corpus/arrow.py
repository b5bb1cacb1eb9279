"""PyArrow, which only Parquet needs, and which is too large to install for everyone."""

from typing import Any

from ...errors import DistparseError


def require_pyarrow() -> tuple[Any, Any]:
    """The modules `pyarrow` and `pyarrow.parquet`."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise DistparseError(
            "Parquet needs PyArrow, which is the extra [parquet] of spacy-distparse and of "
            "spacy-distparse-slim. To add it to either: pip install pyarrow"
        ) from None
    return pyarrow, pyarrow.parquet
