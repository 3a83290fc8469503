import re
import warnings

import pytest

from conversations import checked, pictures_in
from pages import blocks_of, run_examples, tables_of
from support import APIS, GIF, JPEG, MODULES, MP3, PDF, PNG, ROOT, WAV, WEBP, ZIP
from toolresult import audio_part, file_part, image_part, multimodal_content, to_messages
from toolresult._apis import api_named
from toolresult._apis.limits import Limits
from toolresult._lint.rules import LINTS
from toolresult._proxy.clients import CLIENTS
from toolresult._proxy.options import DEFAULT_LIMITS
from toolresult.adapters import _frameworks
from toolresult_codegen._diff.rules import RULES
from vendors import CHECKS, media_in, text_in

README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda page: page.name)
def test_examples_print_what_the_page_says(page, checkout):
    if page.name == "proxy.md":  # MCP's client passes on HOME, but not the variable for the tests' cache folder.
        checkout.env["HOME"] = str(checkout.path)
    run_examples(page, checkout)


def test_first_example_reaches_every_api():
    example = {}
    exec(next(block.body for block in blocks_of(README) if block.language == "python"), example)
    for api in APIS:
        (picture,) = pictures_in(checked(api, to_messages(api, example["results"])))
        assert picture.size == (640, 480)


def test_reference_has_every_public_module():
    assert re.findall(r"(?m)^::: (.*)", (DOCS / "reference.md").read_text(encoding="utf-8")) == MODULES[:-1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_warnings_table_is_the_code():
    _, (_, *rows) = tables_of(DOCS / "validating.md", "Rule")
    assert rows == [[rule, lint.summary.replace("`", "")] for rule, lint in LINTS.items()]


def test_breaking_rules_table_is_the_code():
    ((_, *rows),) = tables_of(DOCS / "changing-the-schema.md", "Rule")
    assert rows == [[key, ", ".join(r.hurts) or "nobody", r.summary.replace("`", "")] for key, r in RULES.items()]


def test_limits_table_is_the_code():
    ((header, *rows),) = tables_of(DOCS / "models.md", "Limit")
    limits = zip(Limits._fields, *(api_named(api).capabilities.limits for api in header[1:]), strict=True)
    assert rows == [[name, *(f"{value:,}".replace("inf", "none") for value in values)] for name, *values in limits]


def test_proxys_defaults_are_the_code():
    ((_, *rows),) = tables_of(DOCS / "proxy.md", "Limit")
    defaults = [[name, f"{value:,}"] for name, value in DEFAULT_LIMITS.items()]
    assert [row[:2] for row in rows] == [*defaults, ["message_bytes", "none"]]


def test_proxys_clients_are_the_code():
    ((_, *rows),) = tables_of(DOCS / "proxy.md", "Client")
    assert [row[1] for row in rows] == list(CLIENTS)
    for (_, _, effect), client in zip(rows, CLIENTS.values(), strict=True):
        assert ("shorter lists" in effect) == client.shows_structured
        assert client.message_bytes is None or f"{client.message_bytes:,}" in effect


def test_least_versions_are_the_code():
    ((_, *rows),) = tables_of(DOCS / "frameworks.md", "Package")
    frameworks = [each for each in vars(_frameworks).values() if isinstance(each, _frameworks.Framework)]
    assert [(row[0].split(",")[0], row[1]) for row in rows] == [(each.package, each.least) for each in frameworks]


OFFICE = "application/vnd.openxmlformats-officedocument"
KINDS = {
    "Picture": [image_part(PNG), image_part(JPEG), image_part(WEBP), image_part(GIF)],
    "Picture URL": [image_part(url="https://example.org/a.png")],
    "PDF": [file_part(PDF)],
    "PDF URL": [file_part(url="https://example.org/a.pdf")],
    "Word, Excel": [
        file_part(ZIP, mime=f"{OFFICE}.wordprocessingml.document"),
        file_part(ZIP, mime=f"{OFFICE}.spreadsheetml.sheet"),
        file_part(ZIP, name="a.docx"),
    ],
    "WAV, MP3": [audio_part(WAV), audio_part(MP3)],
}


def place_of(part, api):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        messages = to_messages(api, [("c1", "f", multimodal_content(part))])
    for message in messages:
        CHECKS[api](message)
    if caught:
        return "note"
    assert len(media_in(messages)) == 1 if "data" in part else repr(part["url"]) in repr(messages)
    return "after" if "From tool call c1" in text_in(messages) else "inside"


@pytest.mark.parametrize("kind", KINDS)
def test_table_of_what_goes_where_is_true(kind):
    ((header, *rows),) = tables_of(DOCS / "models.md", "")
    (row,) = (row for row in rows if row[0] == kind)
    for part in KINDS[kind]:
        for api, cell in zip(header[1:], row[1:], strict=True):
            assert place_of(part, api) == cell.split()[-1], api
            if cell.startswith("s3://"):
                assert place_of(part | {"url": part["url"].replace("https", "s3")}, api) == "inside"
