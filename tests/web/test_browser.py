"""Headless Chromium against a real server. `CHROMIUM` names the browser if it is not on the PATH."""

import os
import re
import shutil
from importlib.util import find_spec

import pytest

from crosslex.plugins import refine
from crosslex.web import Access

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
if not (CHROMIUM and find_spec("playwright")):
    stop = (
        pytest.fail
        if os.environ.get("CI") == "true"
        else lambda why: pytest.skip(why, allow_module_level=True)
    )
    stop("the browser tests need Chromium and the playwright package")

from playwright.sync_api import expect, sync_playwright  # noqa: E402

expect.set_options(timeout=30_000)

COD, COD_TITLE = "cuotas de pesca del bacalao", "Regulation 2031/104 on cod fishing quotas"
QUIET = "gpu", "quic", "background-networking", "component-update", "sync"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[f"--disable-{own}" for own in QUIET])


@pytest.fixture
def page(browser, client):
    """Fails the test on a script error, on anything that the security policy blocks, and on other sites."""
    faults = []
    with browser.new_context(base_url=str(client.base_url)) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "status of 4" in message.text or faults.append(message.text))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        yield page
    assert not faults


def test_search_and_read_by_keyboard_alone(page):
    page.goto("/")
    expect(page.get_by_label("What to search for")).to_be_focused()
    page.keyboard.type(COD)
    page.keyboard.press("Enter")
    page.wait_for_url("/?q=cuotas+de+pesca+del+bacalao")
    expect(page.locator("[name=lang] option:checked")).to_have_text("Spanish (detected)")
    for _ in range(30):
        if not page.locator(".hits :focus").count():
            page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("bacalao")

    page.go_back()
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
    page.keyboard.press("/")
    expect(page.get_by_label("What to search for")).to_be_focused()


def test_a_concept_has_one_colour_in_the_query_and_the_hit(page):
    page.goto(f"/?q={COD}")
    page.get_by_label("Prefer editions in").select_option("en")
    hit = page.locator(".hits > li").first
    expect(hit.locator("h2")).to_have_text(COD_TITLE)
    expect(hit.locator(".pairs")).to_contain_text("bacalao → cod")

    def colour(within, word):
        return within.locator("mark", has_text=word).first.evaluate(
            "own => getComputedStyle(own).backgroundImage"
        )

    query = page.locator(".query")
    assert colour(query, "bacalao") == colour(hit, "cod") != colour(query, "cuotas") == colour(hit, "quota")


def test_filters_and_the_language_can_be_changed(page):
    page.goto("/?q=pesca")
    page.get_by_label("Query language").select_option("pt")
    page.wait_for_url("/?q=pesca&lang=pt")
    page.get_by_text("Filters").click()
    page.get_by_role("checkbox", name="French").check()
    page.get_by_label("Label").fill("fisheries")
    expect(page.locator("#labels option", has_text="fisheries")).to_have_count(1)
    page.get_by_role("button", name="Apply").click()
    page.wait_for_url("/?q=pesca&lang=pt&languages=fr&label=fisheries")
    assert set(page.locator(".hits .facts .tag").all_text_contents()) == {"fr"}


def test_upload_drop_and_go_back(page, tmp_path):
    (file := tmp_path / "avis.html").write_text(
        "<meta charset=utf-8><p>Les quotas de pêche du cabillaud", "utf-8"
    )
    page.goto("/?prefer=en")
    page.get_by_label("Upload").set_input_files(file)
    expect(page.locator(".subject")).to_contain_text("avis.html")
    expect(page.locator("[name=lang] option:checked")).to_have_text("French (detected)")
    page.get_by_role("link", name=COD_TITLE).click()
    expect(page.locator("h1")).to_have_text(COD_TITLE)
    page.go_back()

    page.evaluate(DROP, ["bees.txt", "Honey from the hives of beekeepers"])
    expect(page.locator(".hits h2").first).to_contain_text("Beekeeping")
    page.go_back()
    page.get_by_label("What to search for").fill("cod")
    page.keyboard.press("Enter")
    page.wait_for_url("/?q=cod&prefer=en")


def test_loading_and_refused_uploads_are_shown(page):
    page.goto("/")
    page.evaluate("document.body.dataset.mostBytes = 1")
    page.evaluate(DROP, ["large.txt", "cod"])
    expect(page.get_by_role("alert")).to_contain_text("more than the limit")

    page.evaluate("addEventListener('submit', event => event.preventDefault())")  # a reply that never comes
    page.get_by_role("button", name="Search", exact=True).click()
    expect(page.get_by_role("status")).to_have_text("Searching…")


def test_document_view(page):
    page.goto("/?q=logbook&languages=en")
    page.get_by_role("link", name="Read in context").first.click()
    expect(page.locator(".editions mark").first).to_have_text("logbook")
    expect(page.locator("#found")).to_be_in_viewport()
    page.get_by_role("navigation", name="Editions").get_by_text("French").click()
    expect(page.locator(".heads > div")).to_have_text(["English", "Spanish", "French"])
    cells = page.locator(".row", has_text="Article 2.").locator("> div")
    expect(cells).to_contain_text(["logbook", "Artículo 2", "navire"])
    assert len({cell.bounding_box()["y"] for cell in cells.all()}) == 1
    expect(page.locator(".level h3").first).to_have_text("Main")

    page.get_by_role("link", name="More like this").click()
    expect(page.locator(".subject")).to_contain_text(COD_TITLE)
    assert page.locator(".hits h2").count() and COD_TITLE not in page.locator(".hits h2").all_inner_texts()


def test_markup_in_documents_and_queries_stays_text(page, marked_up):
    page.goto("/")
    page.get_by_label("What to search for").fill(query := f"</textarea>{marked_up.title} honey")
    page.keyboard.press("Enter")
    expect(page.locator(".query .law")).to_have_text(query)
    expect(page.get_by_label("What to search for")).to_have_value(query)
    page.get_by_role("link", name=marked_up.title).click()
    expect(page.locator("h1")).to_have_text(marked_up.title)
    expect(page.locator(".editions p")).to_have_text(marked_up.text.split("\n"))
    for link in None, ".labels a", ".subject a >> nth=0", ".level a >> nth=0", "a[href='/map']":
        if link:
            with page.expect_navigation():
                page.click(link)
        assert not page.locator("body img, body script, a[href^='javascript']").count()


def test_no_page_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    act = "demo-fisheries-1"
    pages = "", f"?like={act}&since=2000", f"document?id={act}", "topics", "topic?number=0", "map", "api"
    for address in *pages, "conflicts", "match", "refine":
        assert page.goto(f"/{address}").ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address


def test_sign_in_and_judge_hits(page, serving, own_index):
    with serving(own_index, Access.on("127.0.0.1", token := "a-token-for-the-tests")) as client:
        page.goto(str(client.base_url.join("/?like=demo-fisheries-1")))
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        button = page.locator("#hit-2").get_by_role("button", name="Not similar")
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")
        expect(page).to_have_url(re.compile("#hit-2$"))
        second = own_index.search(id="demo-fisheries-1")[1].id
        assert refine.judgements(own_index) == [refine.Judgement("demo-fisheries-1", second, False)]
        button.click()
        expect(button).to_have_attribute("aria-pressed", "false")
        assert refine.judgements(own_index) == []
