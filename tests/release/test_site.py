"""The site in a real browser that has no network."""

import functools
import http.server
import importlib
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from support import MODULES, ROOT, output_of

pytestmark = pytest.mark.release
# The theme draws each diagram in a closed shadow root, which a test could not look into.
OPEN_SHADOW_ROOTS = """
const attach = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) { return attach.call(this, {...options, mode: "open"}); };
"""


@pytest.fixture(scope="module")
def site():
    output_of("make", "docs", cwd=ROOT)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=ROOT / "build" / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def page(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    output_of("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "mermaid@11")
    mermaid = folder / "node_modules" / "mermaid" / "dist" / "mermaid.min.js"
    no_network = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[no_network])
        page = browser.new_page(viewport={"width": 1400, "height": 1400})
        page.add_init_script(OPEN_SHADOW_ROOTS)
        page.route("**/mermaid.min.js", lambda route: route.fulfill(path=mermaid))
        yield page
        browser.close()


def test_diagram_is_drawn_and_its_link_leads_on(site, page):
    page.goto(f"{site}generated/docs/classes/ToolResultContent/")
    diagram = page.locator(".mermaid svg")
    expect(diagram).to_contain_text("toolUseId", timeout=30_000)
    page.screenshot(path=ROOT / "build" / "ToolResultContent.png")
    diagram.locator("a", has_text="ContentBlock").click()
    expect(page.locator("h1")).to_contain_text("ContentBlock")


def test_reference_shows_every_public_name_with_its_docstring(site, page):
    page.goto(f"{site}docs/reference/")
    for module in map(importlib.import_module, MODULES[:-1]):
        for name in module.__all__:
            expect(page.locator(f'[id="{module.__name__}.{name}"]')).to_be_visible()
    expect(page.locator("article")).to_contain_text("A result from whatever a tool returned.")


@pytest.mark.parametrize(("words", "title"), [("DeliveryWarning", "Sending results"), ("IconTheme", "Enum: IconTheme")])
def test_search_covers_the_manual_and_the_reference(site, page, words, title):
    page.goto(f"{site}?q={words}")
    expect(page.locator(".md-search-result")).to_contain_text(title, timeout=30_000)
