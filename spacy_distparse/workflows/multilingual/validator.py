"""What UD's validator permits in each language, from the data that comes with `udtools`."""

from functools import cache
from typing import Any

from ...errors import DistparseError


def ud_code(lang: str) -> str:
    """From spaCy's code."""
    return {"nb": "no", "xx": "ud"}.get(lang, lang)


@cache
def _data() -> Any:
    try:
        from udtools.data import Data
    except ImportError as error:
        raise DistparseError("This needs UD's validator. Run: pip install udtools") from error
    return Data()


@cache
def permits(lang: str, tag: str, value: str) -> bool:
    """Whether a word with this UPOS may have a value such as "Case=Acc,Dat"."""
    name, _, choices = value.partition("=")
    record = _data().get_feats_for_language(ud_code(lang)).get(name)
    if not (record and record["permitted"]):
        return False
    kinds = "uvalues", "lvalues", "unused_uvalues", "unused_lvalues"
    known = {own for kind in kinds for own in record[kind]}
    return all(
        own in known and record["byupos"].get(tag, {}).get(own) for own in choices.split(",")
    )


def is_universal(value: str) -> bool:
    """Whether UD defines it for all languages."""
    name, _, choices = value.partition("=")
    return all(own in _universal_values(name) for own in choices.split(","))


@cache
def _universal_values(name: str) -> set[str]:
    records = (own[name] for own in _data().feats.values() if name in own)
    return {own for record in records for own in record["uvalues"] + record["unused_uvalues"]}
