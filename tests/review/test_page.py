"""The review page, in headless Chromium."""

import io

import numpy as np
import pytest
from PIL import Image

from spacy_distparse.cli.main import run
from spacy_distparse.review.doubts import Doubts
from spacy_distparse.review.ranking import Review
from spacy_distparse.treebank.sentence import Multiword, Sentence


def reviewed(*cases, title="treebank.conllu"):
    """Each case is (sent_id, three forms, the last word's label, its doubt)."""
    sentences, doubts = [], []
    for sent_id, forms, label, doubt in cases:
        labels, comments = ["nsubj", "root", label], [f"# sent_id = {sent_id}"]
        sentences.append(Sentence(forms, heads=[2, 0, 1], deprels=labels, comments=comments))
        doubts.append(
            Doubts(
                np.array([0.01, 0.0, doubt]),
                np.array([2, 0, 2]),
                np.array(["nsubj", "root", "obj"]),
                np.array([0.99, 1.0, 0.95]),
                np.array([[2, 0], [0, 1], [2, 1]]),
                np.array([[1.0, 0.0], [1.0, 0.0], [0.95, 0.05]]),
            )
        )
    return Review(title, sentences, doubts, by_arc=True)


WORDS = ["John", "saw", "her"]


def test_shows_the_current_arc_the_proposal_and_the_rivals(show):
    page = show(reviewed(("a", WORDS, "nmod", 0.9)))
    cells = page.locator("td").all_text_contents()
    assert cells == ["her3", "10%", "nmod of John1", "obj of saw2", "saw2 95%, John1 5%"]
    assert page.locator(".rival text").all_text_contents() == ["95%", "5%"]
    sure, _, doubtful = page.locator(".arc:not(.rival)").evaluate_all(
        "arcs => arcs.map(arc => getComputedStyle(arc).color.match(/\\d+/g).map(Number))"
    )
    assert doubtful[0] > 3 * doubtful[1] and sure[0] < sure[1]
    page.locator(".word").nth(1).click()
    assert page.locator(".rival text").all_text_contents() == ["root 100%"]
    page.locator(".word").nth(0).press("Enter")
    assert page.locator(".word.selected").text_content() == "John"


def test_filters_by_label_confidence_and_text(show):
    cases = ("a", WORDS, "nmod", 0.3), ("b", WORDS, "obl", 0.9), ("c", [*"xyz"], "nmod", 0.6)
    page = show(reviewed(*cases))
    shown = page.locator("h2").all_text_contents
    assert shown() == ["b", "c", "a"]
    page.select_option("#label", "nmod")
    assert shown() == ["c", "a"]
    page.fill("#confidence", "50")
    assert shown() == ["c"]
    page.fill("#search", "JOHN")
    assert shown() == [] and page.text_content("#count") == "0 of 3 sentences"


def test_users_text_stays_text(show):
    markup = '</script><!--<b id="made">$data &amp; ${x}</b>'
    page = show(reviewed((markup, [markup, "<i>", "\u2028"], markup, 0.9), title=markup))
    assert page.locator("b, #made").count() == 0
    assert page.text_content("h2") == page.locator(".word").first.text_content() == markup
    assert page.title() == f"Review of {markup}"
    assert markup in page.locator("option").all_text_contents()


def test_right_to_left_text_runs_from_the_right(show):
    page = show(reviewed(("he", ["IBM", "קנתה", "חברה"], "obj", 0.9), ("en", WORDS, "obj", 0.8)))
    hebrew, english = np.reshape(
        [w.bounding_box()["x"] for w in page.locator(".word").all()], (2, 3)
    )
    assert (np.diff(hebrew) < 0).all() and (np.diff(english) > 0).all()
    assert [text.get_attribute("dir") for text in page.locator(".text").all()] == ["rtl", "ltr"]


def test_a_long_review_draws_only_what_is_scrolled_to(show):
    page = show(reviewed(*((f"s{i}", WORDS, "obj", 1 - i / 3000) for i in range(2100))))
    assert "2000 most doubtful of 2100" in page.text_content("#guide")
    first = page.locator("article").count()
    assert first <= 30
    page.evaluate("window.scrollTo(0, document.body.scrollHeight)")
    page.locator("article").nth(first).wait_for()
    page.fill("#search", "s1999")
    assert page.locator("h2").all_text_contents() == ["s1999"]


def test_the_command_writes_a_page_for_text(show, tmp_path):
    (tmp_path / "a.txt").write_text("John saw the woman with a telescope.\n\nHi\n")
    assert run(["review", str(tmp_path / "a.txt"), "--output", str(tmp_path / "page.html")]) == 0
    page = show()
    assert page.locator(".text").all_text_contents()[0] == "John saw the woman with a telescope."
    assert page.locator(".arc:not(.rival)").count() == 9
    assert "Current" not in page.locator("th").all_text_contents()


def counts(page):
    return page.text_content(".counts")


def test_find_matches_whole_words_on_the_arcs_that_have_the_label(show):
    page = show(
        reviewed(
            ("subject", ["He", "saw", "her"], "obj", 0.5),
            ("object", ["She", "saw", "he"], "obj", 0.6),
            ("he-in-the-id", ["They", "saw", "the"], "obj", 0.7),
        )
    )
    shown = page.locator("h2").all_text_contents
    assert counts(page) == "9 arcs in 3 of 3 sentences"
    page.fill("#search", "he")
    assert shown() == ["object", "subject"]
    assert page.locator("mark").all_text_contents() == ["he", "He"]
    assert page.locator(".word.found").all_text_contents() == ["he", "He"]
    page.select_option("#label", "nsubj")
    assert shown() == ["subject"] and counts(page) == "1 arc in 1 of 3 sentences"
    page.select_option("#label", "")
    page.fill("#search", " saw  HE ")
    assert shown() == ["object"] and counts(page).startswith("2 arcs")
    page.fill("#search", "")
    page.fill("#id", "he")
    assert shown() == ["he-in-the-id"]
    page.fill("#id", "")
    page.fill("#least", "35")
    page.fill("#confidence", "45")
    assert shown() == ["object"] and counts(page).startswith("1 arc ")


@pytest.mark.parametrize(
    ("query", "words"),
    [("zum", 2), ("zu dem", 2), ("dem", 1), ("zum Haus", 3), ("zumHaus", 0), ("um", 0)],
)
def test_find_knows_multiword_tokens(show, query, words):
    review = reviewed(("a", ["zu", "dem", "Haus"], "obj", 0.5))
    review.sentences[0].multiwords = [Multiword(1, 2, "zum")]
    page = show(review)
    page.fill("#search", query)
    assert page.locator(".word.found").count() == words
    assert page.locator("mark").all_text_contents()[:1] == ["zum"][:words]


def test_rows_that_are_left_out_are_counted(show):
    page = show(reviewed(("a", WORDS, "obj", 0.9)))
    assert page.locator("tbody tr").count() == 1
    page.get_by_text("Show 2 more arcs").click()
    assert page.locator("tbody tr").count() == 3 and page.locator(".left-out").count() == 0


def test_figures_have_their_own_names_and_the_line_and_warning_show(show):
    review = reviewed(("a", WORDS, "obj", 0.9))
    review.sentences[0].line, review.warnings = 1234, ["The model agrees with <few>."]
    page = show(review)
    titles = page.locator("th").all_text_contents()
    assert (titles[1], titles[4]) == ("Chance of no slip", "Parser's own odds for each head")
    assert page.text_content(".line") == "line 1234"
    assert page.get_by_text("The model agrees with <few>.").is_visible()


def test_a_selected_word_lights_its_arc_and_head(show):
    page = show(reviewed(("a", WORDS, "nmod", 0.9)))
    assert page.locator(".number").all_text_contents() == ["1", "2", "3"]
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    assert page.text_content(".lit text") == "nsubj" and page.text_content(".word.head") == "saw"


def test_brackets_face_the_right_way_in_a_right_to_left_tree(show):
    def picture(*forms):
        page = show(reviewed(("a", list(forms), "obj", 0.9)))
        page.add_style_tag(content="rect { visibility: hidden } svg { margin: 0 !important }")
        ink = Image.open(io.BytesIO(page.locator(".word text").nth(0).screenshot())).convert("L")
        dark = np.argwhere(np.array(ink) < 160)
        rows, columns = dark.T
        ends = (rows < rows.min() + 2) | (rows > rows.max() - 2)
        return "(" if columns[ends].mean() > columns.mean() else ")"

    assert picture("(", "saw", "her") == "("
    assert picture("(", "קנתה", "חברה") == ")"


def long_review(size=60, count=3):
    forms = [f"internationalisation{word}" for word in range(size)]
    heads, labels = np.array([0] + [1] * (size - 1)), np.array(["root"] + ["conj"] * (size - 1))
    rivals = np.tile([1, 20, 40, 50], (size, 1))
    doubts = Doubts(
        np.linspace(0.2, 0.9, size), heads, labels, np.ones(size), rivals, np.full((size, 4), 0.25)
    )
    sentence = Sentence(forms, heads=heads.tolist(), deprels=labels.tolist())
    return Review("long.conllu", [sentence] * count, [doubts] * count, by_arc=True)


@pytest.mark.parametrize("width", [420, 683, 1280])
def test_the_word_and_its_choices_stay_in_view_and_no_word_breaks(show, width):
    page = show(long_review())
    page.set_viewport_size({"width": width, "height": 700})
    for key in ["n", "k", "Shift+N", "ArrowLeft", "Shift+N", "p", "u", "f", "n"]:
        page.keyboard.press(key)
        assert page.evaluate(
            """() => [".current .word.selected", "#keep", "#head", "#next"].every((name) => {
                const node = document.querySelector(name), box = node.getBoundingClientRect();
                const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
                return node.contains(document.elementFromPoint(x, y));
            })"""
        ), key
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".tree").first.evaluate("tree => tree.scrollWidth <= tree.clientWidth")
    broken = page.locator("table").first.evaluate(
        """table => {
            const walker = document.createTreeWalker(table, NodeFilter.SHOW_TEXT), broken = [];
            const words = () => walker.currentNode.data.matchAll(/\\S+/g);
            while (walker.nextNode()) for (const word of words()) {
                const range = new Range();
                range.setStart(walker.currentNode, word.index);
                range.setEnd(walker.currentNode, word.index + word[0].length);
                if (range.getClientRects().length > 1) broken.push(word[0]);
            }
            return broken;
        }"""
    )
    assert broken == []


def place(page):
    """The first card in view, how far down it is, and the focused word."""
    return page.evaluate(
        """() => {
            const card = [...document.querySelectorAll("article")]
                .find((card) => card.getBoundingClientRect().top > 100);
            const top = Math.round(card.getBoundingClientRect().top);
            return [card.querySelector("h2").textContent, top, focused.textContent];
        }"""
    )


def test_decisions_filters_and_place_survive_a_reload_and_back(show, tmp_path):
    labels = ["nmod", "obl"]
    page = show(reviewed(*((f"s{i}", WORDS, labels[i % 2], 1 - i / 200) for i in range(120))))
    page.select_option("#label", "obl")
    page.keyboard.press("Escape")
    for key in "n" * 38 + "k":
        page.keyboard.press(key)
    page.evaluate("window.scrollBy(0, 333)")
    before = place(page), counts(page), page.text_content(".current h2")
    assert before[1:] == ("60 arcs in 60 of 120 sentences", "s79")
    (tmp_path / "away.html").write_text("Elsewhere")
    for leave in (
        page.reload,
        lambda: (page.goto((tmp_path / "away.html").as_uri()), page.go_back()),
    ):
        leave()
        assert (place(page), counts(page), page.text_content(".current h2")) == before
        assert page.input_value("#label") == "obl" and page.locator(".decided").count() == 1
    page.keyboard.press("u")
    assert page.text_content(".current h2") == "s77" and page.locator(".decided").count() == 0
    page.click("#earlier")
    page.click("#earlier")
    assert page.locator("h2").first.text_content() == "s1"
