"""The first pages of a PDF, and their text."""

import io

import pypdf
import pytest

from support import pdf
from toolresult._fit.pdfs import first_pages, text_of

FIRST_PAGE = 10


def document(texts, annotations=""):
    """Page n, from 0, is object 10 + n. The annotations are those of the first."""
    kids = " ".join(f"{FIRST_PAGE + index} 0 R" for index in range(len(texts)))
    objects = {
        1: "<< /Type /Catalog /Pages 2 0 R /Outlines 4 0 R >>",
        2: f"<< /Type /Pages /Kids [{kids}] /Count {len(texts)} /MediaBox [0 0 200 200] >>",
        3: "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        4: "<< /Type /Outlines /First 5 0 R /Last 5 0 R >>",
        5: f"<< /Title (End) /Parent 4 0 R /Dest [{FIRST_PAGE + len(texts) - 1} 0 R /Fit] >>",
    }
    for index, words in enumerate(texts):
        stream = f"BT /F1 12 Tf 10 100 Td ({words}) Tj ET"
        objects[50 + index] = f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream"
        objects[FIRST_PAGE + index] = (
            f"<< /Type /Page /Parent 2 0 R /Contents {50 + index} 0 R /Resources << /Font << /F1 3 0 R >> >> "
            f"/Annots [{'' if index else annotations}] >>"
        )
    body, table = "%PDF-1.4\n", "xref\n0 1\n0000000000 65535 f \n"
    for number, source in sorted(objects.items()):
        table += f"{number} 1\n{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    return f"{body}{table}trailer\n<< /Size 99 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def annotation(fields):
    return f"<< /Type /Annot /Rect [0 0 9 9] {fields} >>"


@pytest.mark.parametrize(
    "fields",
    [
        "/Subtype /Link /Dest [12 0 R /Fit]",
        "/Subtype /Link /A << /S /GoTo /D [12 0 R /Fit] >>",
        "/Subtype /Widget /AA << /U << /S /GoTo /D [12 0 R /Fit] >> >>",
        "/Subtype /Text /IRT << /Subtype /Text /P 12 0 R >>",
    ],
)
def test_page_that_is_cut_leaves_no_bytes_though_it_is_referred_to(fields):
    raw = first_pages(document(["Contents", "Kept", "Appendix"], annotation(fields)), 2)
    assert b"Appendix" not in raw
    assert [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(raw)).pages] == ["Contents", "Kept"]


def test_only_the_links_to_pages_that_are_cut_go():
    links = ["/Dest [11 0 R /Fit]", "/Dest [12 0 R /Fit]", "/A << /S /URI /URI (https://example.org) >>"]
    annotations = " ".join(annotation(f"/Subtype /Link {link}") for link in links)
    first, second = pypdf.PdfReader(io.BytesIO(first_pages(document(["a", "b", "c"], annotations), 2))).pages
    inner, outer = (link.get_object() for link in first["/Annots"])
    assert inner["/Dest"][0] == second.indirect_reference
    assert outer["/A"]["/URI"] == "https://example.org"


@pytest.mark.parametrize(("most_pages", "text"), [(1, "One"), (3, "One\n\nThree"), (9, "One\n\nThree\n\nFour")])
def test_text_is_that_of_the_first_pages(most_pages, text):
    assert text_of(document(["One", " ", "Three", "Four"]), most_pages) == text


@pytest.mark.parametrize("raw", [pdf(2), pdf(password="secret"), b"%PDF-1.4"], ids=["blank", "locked", "damaged"])
def test_pdf_without_readable_text_has_none(raw):
    assert text_of(raw, 5) is None
