import shutil

import pytest

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
SIDEWAYS = """[document.documentElement, document.querySelector("main")]
    .some(element => element.scrollWidth > element.clientWidth)"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        yield page


def test_the_committed_reports_are_quiet_offline_and_fit_a_phone(page, reports):
    messages, requests = [], []
    page.on("console", lambda message: messages.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    addresses = [file.as_uri() for file in sorted(reports.glob("*.html"))]
    assert addresses
    for address in addresses:
        page.goto(address)
        fonts = page.evaluate("document.fonts.ready.then(all => [...all].map(f => f.status))")
        assert fonts == ["loaded"] * bool(page.locator("math").count()), address
        assert not page.evaluate(SIDEWAYS), address
    assert messages == []
    assert [url for url in requests if not url.startswith("data:")] == addresses


def test_what_cannot_break_scrolls_by_itself(page, render):
    wide = rf"\frac{{{'x' * 200}}}{{2}}"
    page.set_content(render(f"{'w' * 200} ${wide}$.\n\n$$y = {wide}$$").html)
    assert not page.evaluate(SIDEWAYS)


def test_the_filter_leaves_the_findings(page, render):
    note = "Let $x \\in \\mathbb{R}$. Then\n\n$$x + x = 2x$$\n\nand\n\n$$(x+1)^2 = x^2 + 1$$"
    page.set_content(render(note).html)
    assert page.locator("main .badge:visible").count() == 2
    page.get_by_label("Findings only").check()
    assert page.locator("main .badge:visible").all_inner_texts() == ["✗ refuted"]
    assert page.locator("main p:visible").count() == 0
