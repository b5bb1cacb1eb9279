"""Headless Chromium, for the review page."""

import shutil

import pytest

from spacy_distparse.review.page import format_page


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

    def open_page(review=None, limit=None):
        if review is not None:
            path.write_text(format_page(review, limit), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert errors == [] and set(requests) <= {path.as_uri(), (tmp_path / "away.html").as_uri()}


@pytest.fixture
def download(tmp_path):
    """A function from a page, and a key or a button's selector, to the file that it saves."""

    def save(page, control):
        with page.expect_download() as started:
            page.click(control) if control[0] == "#" else page.keyboard.press(control)
        path = tmp_path / started.value.suggested_filename
        started.value.save_as(path)
        return path

    return save
