"""The process that unpacks a workbook. It writes a pickle: each sheet's values by its name, or a limit's message."""

import contextlib
import io
import pickle
import posixpath
import re
import sys
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum

from .limits import MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, MAX_WORKBOOK_MEMORY

Sheets = dict[str, list[list[Any]]]

_RELATIONSHIP_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_MAY_HAVE_FAILED = re.compile(rb't="e"|(?:</f>|<f [^>]*/>)(?!<v>[^<])')
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")


def _sheets(raw: bytes) -> Sheets | str:
    archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(b"PK") else None
    if archive and sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        return f"expected a workbook of at most {MAX_UNPACKED_BYTES:,} bytes when unpacked, found more"
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets: Sheets = {}
    cell_count = 0
    for about in workbook.sheets_metadata:
        sheets[about.name] = []
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        last_row, last_column = sheet.end or (0, 0)
        cell_count += (last_row + 1) * (last_column + 1)
        if cell_count > MAX_WORKBOOK_CELLS:
            return f"expected a workbook of at most {MAX_WORKBOOK_CELLS:,} cells, found more"
        sheets[about.name] = sheet.to_python(skip_empty_area=False)
    if archive and "xl/workbook.xml" in archive.namelist():
        for name, xml in _xml_of_sheets(archive):
            if _MAY_HAVE_FAILED.search(xml):
                _mark_failures(sheets[name], xml)
    return sheets


def _xml_of_sheets(archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.get("Id"): each.get("Target", "") for each in relationships}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        part = posixpath.join("xl", targets.get(sheet.get(_RELATIONSHIP_ID), "")).lstrip("/")
        if part in archive.namelist():
            yield sheet.attrib["name"], archive.read(part)


def _mark_failures(rows: list[list[Any]], xml: bytes) -> None:
    """The library gives an error, and a formula that was never calculated, as an empty cell."""
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}row"):
            for cell in element:
                reference = _REFERENCE.fullmatch(cell.get("r", ""))
                if reference and (failure := _failure_of(cell)):
                    _put(rows, int(reference[2]), _column_number(reference[1]), failure)
            element.clear()


def _failure_of(cell: ElementTree.Element) -> ValueError | None:
    value = cell.findtext("{*}v")
    if cell.get("t") == "e":
        return ValueError(f"the cell shows the error {value}; mend its formula, or clear it")
    if not value and cell.get("t") != "str" and cell.find("{*}f") is not None:
        return ValueError("the cell's formula was never calculated; open the workbook and save it again")
    return None


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _put(rows: list[list[Any]], line: int, column: int, value: object) -> None:
    rows += [[] for _ in range(line - len(rows))]
    row = rows[line - 1]
    row += [""] * (column - len(row))
    row[column - 1] = value


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # It fails where a lower limit is set already.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MAX_WORKBOOK_MEMORY, MAX_WORKBOOK_MEMORY))


if __name__ == "__main__":
    _limit_memory()
    pickle.dump(_sheets(sys.stdin.buffer.read()), sys.stdout.buffer)
