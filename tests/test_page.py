"""The HTML page, in headless Chromium."""

import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from spacy_scriptframe import Script, Step, render, typical_script
from spacy_scriptframe.display.page import BLOCK

TEXT = "Kranz blockte den Schuss von Osei ab.\nMüller crossed, and Okonjo should have scored."
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        # Chromium does not start as root with its sandbox.
        sandbox = not (hasattr(os, "geteuid") and os.geteuid() == 0)
        yield playwright.chromium.launch(executable_path=path, args=QUIET, chromium_sandbox=sandbox)


@pytest.fixture
def show(browser, tmp_path):
    """Open a page, and check afterwards that it had no fault and asked for nothing else."""
    faults, pages = [], []

    def open_page(html, **settings):
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        pages.append(page := browser.new_page(**settings))
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda r: r.url.endswith("page.html") or faults.append(r.url))
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


def lit(page, kind):
    return "".join(page.locator(f"p .{kind}").all_text_contents())


def test_pointing_lights_a_split_target_and_overlapping_roles(nlp, show):
    page = show(render(nlp(TEXT)))
    page.get_by_text("ab", exact=True).hover()
    assert (lit(page, "on"), lit(page, "role")) == ("blockteab", "Kranzden Schuss von Osei")
    assert "INTERVENING_PLAYER: Kranz" in page.inner_text("#details")
    page.locator("p").get_by_text("Schuss", exact=True).hover()
    assert (lit(page, "on"), lit(page, "role")) == ("Schuss", "von Osei")


def test_the_keyboard_reaches_targets_and_steps(nlp, show):
    page, seen = show(render(nlp(TEXT))), []
    page.focus("#score")
    for _ in range(4):
        page.keyboard.press("Tab")
        seen.append(lit(page, "on"))
    assert seen == ["blockteab", "Schuss", "Schuss", "blockteab"]
    assert "did not happen" in page.inner_text("button.unreal")


def test_the_filter_by_scene_and_score(nlp, show):
    page = show(render(nlp(TEXT)))
    page.select_option("#scene", "Pass")
    assert lit(page, "target:not(.off)") == "crossed"
    assert page.locator(".passage:visible").count() == 1
    page.fill("#score", "1")
    assert lit(page, "target:not(.off)") == ""


def test_users_text_stays_text(scriptframe, nlp, show):
    text = '</p></script><img src=x onerror="alert(1)"> &amp; "Osei" crossed.'
    doc = nlp(text)
    page = show(render([doc, Script(text, (Step(doc[:]), Step(doc[:])))]))
    assert page.text_content("p") == page.text_content("figcaption") == text
    assert page.locator("img").count() == 0
    page = show(scriptframe("parse", "--format", "html", stdin=text.encode()).out)
    assert (page.text_content("header"), page.text_content("p")) == ("<stdin>", text)


def test_a_whole_match_fits_a_phone_in_light_and_dark(nlp, show):
    doc = nlp(f"{TEXT}\n" * 80 + "x" * 300)
    html, colours = render([doc, typical_script("Intervene", [doc])]), set()
    for scheme in ("light", "dark"):
        page = show(html, viewport={"width": 340, "height": 640}, color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        colours.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2
    page.locator("button").last.click()
    assert page.locator("p .on").last.bounding_box()["y"] < 640


def test_free_steps_stand_side_by_side_in_jupyter(nlp, show):
    doc = nlp.make_doc("fork plate eat")
    script = Script("eat pie", tuple(Step(doc[i : i + 1]) for i in range(3)), ((0, 2), (1, 2)))
    inner = show(render(script)._repr_html_()).frame_locator("iframe")
    fork, plate, eat = (box.bounding_box() for box in inner.locator("rect").all())
    assert fork["y"] == plate["y"] < eat["y"]
    assert inner.locator(".graph path").count() == 2


@given(st.lists(st.sampled_from(["a" * 150, ". ", "\n", " ", "b"]), max_size=12).map("".join))
def test_blocks_hold_the_whole_text(text):
    assert "".join(BLOCK.findall(text)) == text
