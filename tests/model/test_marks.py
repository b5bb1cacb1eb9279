import pytest

from spacy_distparse.model import marks
from spacy_distparse.model.gaps import Kind, Trait


@pytest.mark.parametrize("form", ["{}bcdf", "Bcdf{}", "{}ходы", "xx{}xx"])
def test_the_short_cut_for_plain_words_changes_no_mark(form):
    words = [form.format(chr(code)) for code in range(0x500)]
    assert [marks.mark_of(word) for word in words] == [marks._spelling_mark(word) for word in words]


def test_a_word_is_marked_by_its_case_and_as_an_abbreviation():
    found = [marks.mark_of(word, {"прибл"}) for word in ("Москва", "größte", "ЮНЕСКО", "прибл")]
    assert found == [Kind.TITLE, Kind.LOWER, Kind.UPPER, Kind.LOWER + Trait.STEM]
