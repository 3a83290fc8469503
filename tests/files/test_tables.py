"""Rows and cells of delimited text, without a schema."""

import csv
import io
import random

from toolresult_files.reading import read_values
from toolresult_files.records import Keys
from toolresult_files.tables import TextTable, cell_spans, find_header


def test_spans_hold_each_cell_as_it_was_written():
    text = 'a, "b,""c""" ,,"d\ne"'
    assert [text[start:end] for start, end in cell_spans(text, ",")] == ["a", ' "b,""c""" ', "", '"d\ne"']


def test_what_the_csv_module_writes_is_read_back():
    chance = random.Random(1)
    words = ["a", "é", 'say "hi"', "x, y", "one\ntwo", '"', "", "NA", "p;q"]
    rows = [["id", *chance.choices(words, k=3)] for _ in range(500)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list("ABCD"), *rows])
    table = TextTable(io.StringIO(text.getvalue()), "a.csv")
    header = find_header(table, lambda cells: cells.count("A"))
    assert [cells for cells, _, _ in table.rows_below(header)] == rows


def test_json_is_read_in_a_named_encoding():
    stream = io.BufferedReader(io.BytesIO('{"a": "é"}'.encode("cp1252")))
    (value,) = read_values(stream, "a.json", Keys(frozenset(), frozenset()), encoding="cp1252")
    assert value.data == {"a": "é"}
