import csv
import io
import random
import textwrap
import tracemalloc

import pytest

from toolresult_codegen._datasets.table_reading import ReadingOptions
from toolresult_codegen._migrate.records import Migration, MigrationOptions
from toolresult_codegen._migrate.schemas import Schemas
from toolresult_codegen._migrate.table_edits import outcome_of_workbook, outcomes_of_table
from workbooks import xlsx

HEAD = """
id: https://example.org/shop
name: shop
imports: [linkml:types]
default_range: string
"""
OLD = """
enums:
  Size: {permissible_values: {small: {}, big: {}}}
classes:
  Shop:
    tree_root: true
    attributes:
      items: {range: Item, multivalued: true}
      boxes: {range: Box, multivalued: true}
      notes: {range: Note, multivalued: true}
  Item:
    attributes:
      name: {title: Product, required: true}
      cost: {range: float, title: Net price}
      size: {range: Size}
      shelf: {}
      zip: {range: integer}
      count: {}
      tag: {}
      colors: {multivalued: true}
      sold: {range: boolean}
  Box:
    attributes:
      name: {}
      height: {range: float}
      unit: {ifabsent: string(cm)}
  Note:
    attributes:
      name: {}
      text: {}
"""
NEW = """
enums:
  Size: {permissible_values: {small: {}, large: {aliases: [big]}}}
classes:
  Shop:
    tree_root: true
    attributes:
      items: {range: Item, multivalued: true}
      boxes: {range: Box, multivalued: true}
      remarks: {range: Note, multivalued: true}
  Item:
    attributes:
      name: {title: Product, required: true}
      price: {range: float, title: Net price}
      size: {range: Size}
      zip: {}
      count: {range: integer}
      tag: {multivalued: true}
      colors: {multivalued: true}
      sold: {range: boolean}
      tax: {range: float}
      new: {range: boolean}
      note: {}
      box: {range: Box}
  Box:
    attributes:
      name: {}
      height: {range: float}
      unit: {ifabsent: string(m)}
  Note:
    attributes:
      name: {}
      text: {}
"""


@pytest.fixture(scope="module")
def schemas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schemas")
    (folder / "old.yaml").write_text(HEAD + OLD)
    (folder / "new.yaml").write_text(HEAD + NEW)
    return Schemas(folder / "old.yaml", folder / "new.yaml", None, lambda: None, ["Item.cost=price"])


@pytest.fixture
def run(schemas, tmp_path):
    def run(text, file="items.csv", script=None, is_in_folder=False, list_delimiter=None, **options):
        if script is not None:
            options["script"] = tmp_path / "script.py"
            options["script"].write_text("def migrate_item(item):\n" + textwrap.indent(script, "    "))
        migration = Migration(schemas, MigrationOptions(**options))
        reading = ReadingOptions(list_delimiter=list_delimiter)
        source = io.StringIO(text, newline="")
        class_name = options.get("class_name")
        outcomes = list(
            outcomes_of_table(source, file, schemas, migration, class_name, reading, is_in_folder=is_in_folder)
        )
        return "".join(each.text for each in outcomes), [finding for each in outcomes for finding in each.findings]

    return run


@pytest.fixture
def migrated(run):
    def migrated(text, *arguments, **options):
        """A second run must change nothing."""
        result, findings = run(text, *arguments, in_place=True, **options)
        assert findings == []
        assert run(result, *arguments, in_place=True, **options) == (result, [])
        return result

    return migrated


CASES = {
    "a renamed slot": ("name,cost\nPen,2.50\n", "name,price\nPen,2.50\n"),
    "a title that still names the slot": ("Product,Net price\nPen,2\n", "Product,Net price\nPen,2\n"),
    "a renamed value": ('name,size\nPen,big\nInk,"big"\nPad,small', 'name,size\nPen,large\nInk,"large"\nPad,small'),
    "only a header": ("name,cost", "name,price"),
    "an empty file": ("\n", "\n"),
    "mixed line ends": ("name,cost,size\r\nPen,1,big\rInk,2,big\n", "name,price,size\r\nPen,1,large\rInk,2,large\n"),
    "line ends in a cell": ('name,size\r\n"a\r\nb\nc",big\r\n', 'name,size\r\n"a\r\nb\nc",large\r\n'),
    "spaces": ("name , cost , size\nPen , 1 , big \n", "name , price , size\nPen , 1 , large \n"),
    "rows that are no records": (
        "# May\nStock;;\n\nname;cost;size\n# big;;\n;;\n\nPen;2,5;big\n\n",
        "# May\nStock;;\n\nname;price;size\n# big;;\n;;\n\nPen;2,5;large\n\n",
    ),
    "joined files": ("name,cost\nA,1\n\ufeffname,cost\nB,2\n", "name,price\nA,1\n\ufeffname,price\nB,2\n"),
    "a row of titles": ("name,cost\nProduct,Net price\nA,1\n", "name,price\nProduct,Net price\nA,1\n"),
    "row numbers": (",name,shelf,cost\n0,Pen,,1\n", ",name,price\n0,Pen,1\n"),
    "R's row names": ('"name" \t"shelf"\t"cost"\n"1"\t"Pen"\tNA\t2\n', '"name" \t"price"\n"1"\t"Pen"\t2\n'),
    "a repeated column": ("name,size,size\nA,,big\nB,big,big\n", "name,size,size\nA,,large\nB,large,large\n"),
    "a code keeps its zeros": ("name,zip\nPen,08540\n", "name,zip\nPen,08540\n"),
    "NA would become text": ("name,zip\nPen,NA\n", "name,zip\nPen,\n"),
    "text becomes a number": ("name,count,cost\nPen,7,1\n", "name,count,price\nPen,7,1\n"),
    "text becomes a list": ("name,tag,cost\nPen,a|b,1\nInk,c,1\n", "name,tag,price\nPen,a\\|b,1\nInk,c,1\n"),
    "a table of the new schema": ("name,tag,price\nPen,a|b,1\n", "name,tag,price\nPen,a|b,1\n"),
    "a table migrated in part": ("name,cost,tax,note\nPen,1,0.5,NA\n", "name,price,tax,note\nPen,1,0.5,NA\n"),
}


@pytest.mark.parametrize(("old", "new"), CASES.values(), ids=CASES)
def test_only_what_changed_is_rewritten(migrated, old, new):
    assert migrated(old) == new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("name,unit\nA,\nB,mm\nC\n", "name,unit\nA,cm\nB,mm\nC,cm\n"),
        ("name\theight\t\r\nA\t2\t\r\nB\r\n", "name\theight\tunit\t\r\nA\t2\tcm\t\r\nB\t\tcm\r\n"),
        ('"name","height"\n"A",2\n', '"name","height","unit"\n"A",2,"cm"\n'),
        ('"name","height"\nA,2\n', '"name","height","unit"\nA,2,cm\n'),
        ("name, height\nA, 2\n", "name, height, unit\nA, 2, cm\n"),
    ],
)
def test_an_old_default_is_written_out(migrated, old, new):
    assert migrated(old, "boxes.csv") == new


def test_a_removed_slot_loses_its_column_only_when_it_is_dropped(run, migrated):
    table = 'shelf,name\n"a,1",Pen\n'
    text, (error,) = run(table)
    assert (text, error.rule, error.line, error.column) == ("", "slot-removed", 2, 1)
    assert migrated(table, drops=("Item.shelf",)) == "name\nPen\n"


@pytest.mark.parametrize(
    ("script", "old", "new"),
    [
        ("item['tax'] = 0.5", "name;cost\nA;2,5\n", "name;price;tax\nA;2,5;0,5\n"),
        ("item['tax'] = 0.5", "name;cost\nA;2.5\n", "name;price;tax\nA;2.5;0.5\n"),
        ("item['tax'] = 0.5", 'name,cost\nA,"2,5"\n', 'name,price,tax\nA,"2,5","0,5"\n'),
        ("item['cost'] = 1.234", "name;cost\nA;2,5\n", "name;price\nA;1,2340\n"),
        ("item['new'] = False", "name,sold\nA,TRUE\n", "name,sold,new\nA,TRUE,FALSE\n"),
        ("item['colors'].append('c')", "name,colors,cost\nA,[a|b],\n", "name,colors,price\nA,[a|b|c],\n"),
        ("item['colors'].append('c')", "name\tcolors\tcost\nA\t['a']\n", "name\tcolors\tprice\nA\t['a', 'c']\n"),
        ("item['note'] = ' a \"b\",\\nc'", "name\nA\n", 'name,note\nA," a ""b"",\nc"\n'),
        ("item['note'] = 'NA'", '"name","cost"\n"A",1\n', '"name","price","note"\n"A",1,"NA"\n'),
        ("item.pop('cost', 0)", '"name","cost"\n"A",1\n"B",NA\n', '"name","price"\n"A",NA\n"B",NA\n'),
        ("item.pop('size', 0)", '"name","size"\n"A","big"\n"B",NA\n', '"name","size"\n"A",NA\n"B",NA\n'),
        ("item['note'] = item.pop('shelf')", "shelf,name\n3,A\n", "name,note\nA,3\n"),
    ],
)
def test_what_a_script_changes_is_written_as_the_table_writes_it(migrated, script, old, new):
    assert migrated(old, script=script) == new


def test_the_list_delimiter_is_the_one_that_was_named(migrated):
    table = "name,colors,cost\nA,a;b,1\n"
    assert migrated(table, script="item['colors'].append('c')", list_delimiter=";") == "name,colors,price\nA,a;b;c,1\n"


def test_a_function_runs_once_for_a_row(run, capsys):
    run("name\nA\nB\n", script="print(item['name'])\nitem['note'] = 'x'")
    assert "".join(capsys.readouterr()).split() == ["A", "B"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("item['box'] = {'name': 'B'}", "an object, which a cell cannot hold"),
        ("item['note'] = ''", 'no cell of "note"'),
        ("item['name'] = '# A'; del item['size']", "other rows"),
    ],
)
def test_what_no_cell_can_hold_leaves_the_file(run, script, words):
    text, (error,) = run("name,size\nA,small\n", script=script)
    assert (text, error.rule, error.line) == ("", "not-editable", 2)
    assert words in error.message


def test_a_table_that_a_second_run_would_change_is_not_migrated_in_place(run):
    table = "name,tag\nPen,a|b\n"
    assert run(table) == ("name,tag\nPen,a\\|b\n", [])
    text, (error,) = run(table, in_place=True)
    assert text == ""
    assert "-d" in error.message


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("name,cots\nPen,1\n", 'found "cots"'),
        ('name,cost\nPen,"1\n', "never closed"),
        ("name,cost\nPen,1,2\n", "has no column"),
        ("name,count\nPen,many\n", "in the new schema"),
        ("a,b\n1,2\n", "names slots of Item"),
    ],
)
def test_a_faulty_table_is_left(run, table, words):
    text, (error,) = run(table)
    assert (text, error.severity) == ("", "error")
    assert words in error.message


def test_the_class_may_be_named(migrated):
    assert migrated("name,cost\nA,1\n", "may.csv", class_name="Item") == "name,price\nA,1\n"


def test_a_name_that_no_longer_picks_the_class_draws_a_warning(run):
    table = "name,text\nA,b\n"
    text, (warning,) = run(table, "notes.csv")
    assert (text, warning.severity, warning.rule) == (table, "warning", "table-name")
    assert run(table, "remarks.csv") == (table, [])


def test_other_text_in_a_folder_is_passed_over(run):
    text, (warning,) = run("Read me first.\n", "readme.txt", is_in_folder=True)
    assert (text, warning.rule) == ("", "passed-over")


def test_memory_does_not_grow_with_the_rows(schemas, tmp_path):
    def peak(rows):
        path = tmp_path / "items.csv"
        path.write_text("name,cost,size\n" + f"{'x' * 2000},1,big\n" * rows)
        migration = Migration(schemas, MigrationOptions())
        tracemalloc.start()
        with path.open(newline="") as source:
            outcomes = outcomes_of_table(
                source, path.name, schemas, migration, None, ReadingOptions(), is_in_folder=False
            )
            assert sum(len(outcome.text) for outcome in outcomes) == path.stat().st_size + 2 * rows + 1
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(4400) < 1.3 * peak(1100)


@pytest.mark.parametrize("seed", range(30))
def test_the_csv_module_writes_the_same_table(migrated, seed):
    rng = random.Random(seed)
    dialect = {
        "delimiter": rng.choice(",;\t"),
        "lineterminator": rng.choice(["\n", "\r\n"]),
        "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }

    def word():
        return "a" + "".join(rng.choices(["b", "é", ", ", "; ", '"', "\n", " ", "|"], k=4)) + "z"

    def table(rows, keys):
        text = io.StringIO(newline="")
        writer = csv.DictWriter(text, keys, **dialect)
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue()

    old_keys = rng.sample(["name", "cost", "size", "shelf"], 4)
    new_keys = ["price" if key == "cost" else key for key in old_keys if key != "shelf"]
    old, new = [], []
    for _ in range(5):
        name, cost, shelf = word(), rng.choice(["", "1", "2.50"]), word()
        size, new_size = rng.choice([("", ""), ("small", "small"), ("big", "large")])
        old.append({"name": name, "cost": cost, "size": size, "shelf": shelf})
        new.append({"name": name, "price": cost, "size": new_size, "note": shelf})
    assert migrated(table(old, old_keys), script="item['note'] = item.pop('shelf')") == table(new, [*new_keys, "note"])


def findings_of_workbook(schemas, **sheets):
    stream = io.BytesIO(xlsx(**sheets))
    migration = Migration(schemas, MigrationOptions())
    return outcome_of_workbook(stream, "stock.xlsx", schemas, migration, None, ReadingOptions()).findings


def test_a_workbook_that_fits_has_no_finding(schemas):
    items = [["Product", "Net price", "zip", "sold"], ["Pen", 1.125, 8540, True]]
    assert findings_of_workbook(schemas, items=items, boxes=[["name", "unit"], ["A", "mm"]]) == []


def test_each_sheet_that_needs_a_change_is_named(schemas):
    items = [["name", "size"], ["Pen", "small"], ["Ink", "big"]]
    findings = findings_of_workbook(schemas, items=items, boxes=[["name"], ["A"]], about=[["Ours"]])
    assert [(each.sheet, each.line, each.rule) for each in findings] == [
        ("items", 3, "not-editable"),
        ("boxes", 1, "not-editable"),
        ("about", 1, "passed-over"),
    ]
    assert "save the sheet as CSV" in findings[0].message


def test_a_workbook_without_a_table_is_an_error(schemas):
    assert [each.severity for each in findings_of_workbook(schemas, about=[["Ours"]])] == ["warning", "error"]
