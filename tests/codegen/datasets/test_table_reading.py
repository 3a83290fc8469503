"""Tables and workbooks, read by their schema."""

import datetime
import io

import openpyxl
import pytest
import xlwt
from odf import opendocument, table, text

from toolresult_codegen._cache import package_for
from toolresult_codegen._datasets.table_reading import ReadingOptions, Table, holds_a_table, tables_in
from toolresult_files.findings import Finding, faults_as
from workbooks import saved, xlsx

SCHEMA = """
id: https://example.org/shop
name: shop
imports: [linkml:types]
default_range: string
annotations: {boolean_truthy: "yes", boolean_falsy: "no"}
classes:
  Shop:
    tree_root: true
    attributes:
      items: {range: Item, multivalued: true, inlined_as_list: true}
      makers: {range: Maker, multivalued: true, inlined_as_list: true}
  Item:
    attributes:
      id: {identifier: true}
      label: {title: Shown name, aliases: [text]}
      note: {aliases: [text]}
      code: {pattern: "^[0-9]+$"}
      price: {range: float}
      count: {range: integer}
      sold: {range: boolean}
      tags: {multivalued: true}
      made_on: {range: date}
      maker: {range: Maker}
  Maker:
    attributes:
      id: {identifier: true}
      founded: {range: integer, required: true}
      town: {}
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    schema = tmp_path_factory.mktemp("schema") / "shop.yaml"
    schema.write_text(SCHEMA)
    return package_for(schema, None, lambda: None)


def stream_of(content):
    return io.BufferedReader(io.BytesIO(content if isinstance(content, bytes) else content.encode()))


@pytest.fixture
def read(package):
    def records_and_findings(content, file="a.csv", class_name="Item", is_in_folder=False, **options):
        records, findings = [], []
        options = ReadingOptions(**options)
        for found in tables_in(stream_of(content), file, package, class_name, options, is_in_folder=is_in_folder):
            for item in found.records if isinstance(found, Table) else [found]:
                if isinstance(item, Finding):
                    findings.append(item)
                else:
                    records.append(item[0])
                    findings += faults_as(package.faults.targets[found.class_name], *item)
        return records, findings

    return records_and_findings


@pytest.mark.parametrize(
    "content",
    [
        "id,label,price\na,Pén,2.5\n",
        "\ufeffid,label,price\ra,Pén,2.5",
        "id\tlabel\tprice\r\na\tPén\t2.5\r\n".encode("utf-16"),
        "sep=;\nid;label;price\na;Pén;2,5\n",
        '# a "note\n"Stock\n,,\n ID ,"shown\nNAME",Price,,\na , Pén ,2.50,,\n,,\n',
        "```csv\nid,label,price\na,Pén,2.5\n```\n",
        ",id,label,price\n0,a,Pén,2.5\n",
        '"id" \t"label"\t"price"\t"note"\n"1"\t"a"\t"Pén"\t2.5\tNA\n',
        "id,label,price\nID,Shown name,Price\na,Pén,2.5\nid,label,price\n",
        "id,label,price,count,code,maker,made on\na,Pén,2.5,NA,NA,NA,NA\n",
    ],
)
def test_ordinary_file_gives_the_record_of_a_clean_one(read, content):
    assert read(content) == ([{"id": "a", "label": "Pén", "price": 2.5}], [])


@pytest.mark.parametrize(
    ("key", "cells", "values"),
    [
        ("sold", ["T", "false", "Yes"], [True, False, True]),
        ("tags", ["a", "[a| b]", "[a]|[b]"], [["a"], ["a", "b"], ["[a]", "[b]"]]),
        ("tags", [r"a\|b|c\\|d\e", "['a', 'b']"], [["a|b", "c\\", r"d\e"], ["a", "b"]]),
        ("price", ["1,250", "2,5", "1.250", "1 000,5"], [1.25, 2.5, 1250, 1000.5]),
        ("price", ["1,250", "1,234.5"], [1250, 1234.5]),
        ("price", ["1.250", "1e-3"], [1.25, 0.001]),
        ("count", ["1,000", "1,250", "3.0"], [1000, 1250, 3]),
        ("label", ["NA", "007", '" a "', '"Big" pen', '7" pot'], ["NA", "007", " a ", '"Big" pen', '7" pot']),
    ],
)
def test_cell_is_read_as_its_slots_type(read, key, cells, values):
    records, findings = read(f"id\t{key}\n" + "".join(f"a\t{cell}\n" for cell in cells), "a.tsv")
    assert (repr([record[key] for record in records]), findings) == (repr(values), [])


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ('id,price\na,"1,250"', 2, "may be 1.25 or 1250"),
        ("id;price\na;1.250", 2, "may be 1.25 or 1250"),
        ("id;price\na;2,5\nb;2.5", 3, "a decimal comma, as elsewhere"),
        ("id,price\na,nan", 2, 'found the string "nan"'),
        ("id,sold\na,perhaps", 2, "expected a boolean"),
        ("id,made_on\na,21.04.1999", 2, "write 1999-04-21"),
        ("id,made_on\na,01/02/2024", 2, "write 2024-01-02 or 2024-02-01"),
        ("id,colour\na,red\nb,red", 1, 'found "colour"'),
        ("id,text\na,b", 1, 'fits "label" and "note"'),
        ("id,label\na,Pen, red", 2, "has no column"),
        ("id,,label\na,x,Pen\nb,y,Pen", 2, "has no name"),
        ('id,label\na,"Pen\nb,Ink', 2, "never closed"),
        ('id,label,count\na,"Pen,1\nb,Pot 7",2', 2, "stray quote"),
        ("id,label\na,Pén".encode("cp1252"), 2, "--encoding"),
        ("a,b\n1,2", 1, "expected a row that names slots of Item"),
        pytest.param("id,label\n" + "," * 20_000, 2, "at most 16,384 cells", id="wide"),
        pytest.param("," * 11_000_000, 1, "at most 10,000,000 characters", id="long"),
    ],
)
def test_fault_gets_one_error_with_its_cause(read, content, line, words):
    _, (finding,) = read(content)
    assert (finding.severity, finding.line) == ("error", line)
    assert words in finding.message


def test_misspelt_required_column_is_reported_once(read):
    _, (finding,) = read("id,fonded\na,1\nb,2", class_name="Maker")
    assert 'did you mean "founded"?' in finding.message


def test_options_name_the_encoding_and_the_list_delimiter(read):
    content = "id,tags\na,é;b|c".encode("cp1252")
    assert read(content, encoding="cp1252", list_delimiter=";") == ([{"id": "a", "tags": ["é", "b|c"]}], [])


@pytest.mark.parametrize("file", ["data/MAKERS.csv", "maker.txt"])
def test_name_picks_the_class(package, file):
    (found,) = tables_in(stream_of("id\na"), file, package, None, ReadingOptions(), is_in_folder=True)
    assert (found.class_name, found.root_key) == ("Maker", "makers")


def test_table_that_is_not_the_tree_root_is_told_of_the_option(read):
    _, (finding,) = read("id,label\na,Pen", class_name=None)
    assert "-C" in finding.message


def test_notes_in_a_folder_are_passed_over(read):
    _, (finding,) = read("Columns\nid\tthe number\n", "README.txt", is_in_folder=True)
    assert (finding.severity, finding.rule) == ("warning", "passed-over")


@pytest.mark.parametrize(
    ("content", "expected"),
    [("Stock: May\nid;label\na;b", True), ("id: a\ntags: [x, id, label, y]", False), ('[\n"id",\n"label"]', False)],
)
def test_table_is_told_from_other_text_without_reading_it(package, content, expected):
    stream = stream_of(content)
    assert (holds_a_table(stream, package, "Item", ReadingOptions()), stream.tell()) == (expected, 0)


def xls(items):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("items")
    for line, row in enumerate(items):
        for column, value in enumerate(row):
            number_format = "DD/MM/YY" if isinstance(value, datetime.date) else "General"
            sheet.write(line, column, value, xlwt.easyxf(num_format_str=number_format))
    return saved(workbook)


def ods_cell(value):
    match value:
        case bool():
            return table.TableCell(valuetype="boolean", booleanvalue=str(value).lower())
        case int() | float():
            return table.TableCell(valuetype="float", value=value)
        case datetime.date():
            return table.TableCell(valuetype="date", datevalue=value.isoformat())
    cell = table.TableCell(valuetype="string")
    cell.addElement(text.P(text=value))
    return cell


def ods(items):
    workbook = opendocument.OpenDocumentSpreadsheet()
    sheet = table.Table(name="items")
    for values in items:
        row = table.TableRow()
        for value in values:
            row.addElement(ods_cell(value))
        sheet.addElement(row)
    workbook.spreadsheet.addElement(sheet)
    return saved(workbook)


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_workbook_keeps_its_dates_numbers_and_booleans(read, write):
    rows = [["id", "price", "sold", "made_on", "tags"], [12, 1.125, True, datetime.date(2024, 2, 1), 7]]
    record = {"id": "12", "price": 1.125, "sold": True, "made_on": "2024-02-01", "tags": ["7"]}
    assert read(write(items=rows), f"a.{write.__name__}", None) == ([record], [])


@pytest.mark.parametrize(
    ("cell", "words"), [("old", "an integer"), ("#DIV/0!", "#DIV/0!"), ("=1+1", "never calculated")]
)
def test_finding_names_the_sheet_the_row_and_the_column(read, cell, words):
    _, (finding,) = read(xlsx(Makers=[[], [None, "id", "founded"], [None, "a", cell]]), "a.xlsx", None)
    assert str(finding).startswith("a.xlsx[Makers]:3:3 /founded: error:")
    assert words in finding.message


def test_sheet_of_another_class_is_passed_over(read):
    content = xlsx(Sheet1=[["id", "label"], ["a", "Pen"]], makers=[["id", "town"], ["m", "Ulm"]], Empty=[])
    records, findings = read(content, "a.xlsx")
    assert records == [{"id": "a", "label": "Pen"}]
    assert [(each.sheet, each.rule) for each in findings] == [("makers", "passed-over"), ("Empty", "passed-over")]


def test_workbook_with_no_sheet_read_is_an_error(read):
    _, findings = read(xlsx(Notes=[["Hello"]]), "a.xlsx", None)
    assert [finding.severity for finding in findings] == ["warning", "error"]


@pytest.mark.parametrize("last_cell", ["XFD1048576", "CA1048576", "F1048576"])
def test_small_workbook_with_a_vast_sheet_is_refused(read, last_cell):
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active[last_cell] = "id"
    _, (finding,) = read(saved(workbook), "a.xlsx")
    assert finding.rule == "limit"


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04 cut short", b"id,label"])
def test_damaged_workbook_is_one_error(read, content):
    _, (finding,) = read(content, "a.xlsx")
    assert finding.rule == "syntax"
