"""The review page, in headless Chromium."""

import shutil

import numpy as np
import pytest

from spacy_distparse.cli.main import run
from spacy_distparse.review.doubts import Doubts
from spacy_distparse.review.page import format_page
from spacy_distparse.review.ranking import Review
from spacy_distparse.treebank.sentence import Sentence


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        yield driver.chromium.launch(executable_path=program, args=offline)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page, which must raise no error and load nothing but itself."""
    page, path, errors, requests = browser.new_page(), tmp_path / "page.html", [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def open_page(review=None):
        if review is not None:
            path.write_text(format_page(review), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert errors == [] and requests == [path.as_uri()]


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
