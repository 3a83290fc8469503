import gc
import io
import json
import weakref

import pytest

from toolresult_codegen._cache import package_for
from toolresult_codegen._datasets.keys import DatasetChecker, merged
from toolresult_files.findings import Layout, Place, RowSource, faults_as
from toolresult_files.positions import JsonSource, Piece
from toolresult_files.reading import read_values
from toolresult_files.records import Keys, records_in

SCHEMA = """
id: https://example.org/zoo
name: zoo
prefixes: {linkml: "https://w3id.org/linkml/", PEN: "https://example.org/pen/"}
imports: [linkml:types]
enums:
  Taxon: {reachable_from: {source_ontology: "obo:ncbitaxon", source_nodes: ["NCBITaxon:1"]}}
  Nobody: {permissible_values: {nobody: }}
classes:
  Zoo:
    tree_root: true
    attributes:
      animals: {range: Animal, multivalued: true, inlined_as_list: true}
      keepers: {range: Keeper, multivalued: true, inlined: true}
      pens: {range: Pen, multivalued: true, inlined_as_list: true}
      meals: {range: Meal, multivalued: true}
      signs: {range: Sign, multivalued: true, inlined_as_list: true}
      things: {range: Thing, multivalued: true, inlined_as_list: true}
  Thing: {union_of: [Pen, Keeper]}
  Animal:
    attributes:
      id: {identifier: true}
      kind: {designates_type: true}
      name: {recommended: true}
      mood: {range: float}
      legs: {range: integer, ifabsent: int(4)}
      taxon: {range: Taxon}
      pen: {range: Pen}
      friends: {range: Animal, multivalued: true}
      hunts: {range: Bird}
      disease: {range: Term}
      owner: {any_of: [{range: Keeper}, {range: Pen}, {range: Nobody}]}
  Bird: {is_a: Animal, attributes: {nest: {range: Pen}}}
  Fish: {is_a: Animal}
  Keeper: {attributes: {id: {identifier: true}, favourite: {range: Animal}}}
  Pen: {id_prefixes: [PEN], attributes: {id: {identifier: true}, area: {range: float}}}
  Term: {attributes: {id: {identifier: true}}}
  Sign: {attributes: {language: {key: true}, text: {}}}
  Meal:
    attributes: {animal: {range: Animal}, hour: {range: integer}}
    unique_keys: {once_an_hour: {unique_key_slots: [animal, hour]}}
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zoo")
    (folder / "zoo.yaml").write_text(SCHEMA, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        return package_for(folder / "zoo.yaml", None, lambda: None)


def records_of(file, content):
    if isinstance(content, list):
        sheet = "One" if file.endswith(".xlsx") else None
        keys = dict.fromkeys(key for row in content for key in row)
        layout = Layout({key: index for index, key in enumerate(keys)}, sheet)
        return [(row, Place(file, n, source=RowSource(layout, n + 1))) for n, row in enumerate(content, 1)]
    values = read_values(io.BufferedReader(io.BytesIO(content.encode())), file, Keys(frozenset(), frozenset()))
    return [record for records, _ in records_in(values, file) for record in records]


def run(checker, *files):
    findings = []
    for file, class_name, content in files:
        checker.start_list()
        for data, place in records_of(file, content):
            findings += checker.check(class_name, data, place)
        findings += checker.end_file()
    return findings + list(checker.finish())


@pytest.fixture
def check(package):
    def check_files(*files, complete=False, recommended=False):
        return run(DatasetChecker(package, complete=complete, recommended=recommended), *files)

    return check_files


def brief(findings):
    return [(finding.rule, finding.file, finding.line, finding.path) for finding in findings]


@pytest.mark.parametrize(
    ("zoo", "expected"),
    [
        ("animals: [{id: a}, {id: a, kind: Bird}]", [("duplicate-identifier", "/animals/1/id")]),
        ("signs: [{language: en}, {language: en}]", [("duplicate-identifier", "/signs/1/language")]),
        ("keepers: {k: {id: j}, j: }", [("duplicate-identifier", "/keepers/j")]),
        ("meals: [{animal: a, hour: 1}, {animal: a, hour: 2}, {hour: 1, animal: a}]", [("unique-key", "/meals/2")]),
        ("meals: [{}, {}]", []),
        ("animals: [{id: a, pen: a}]", [("reference-class", "/animals/0/pen")]),
        ("animals: [{id: a, friends: [a, k]}]\nkeepers: {k: }", [("reference-class", "/animals/0/friends/1")]),
        ("animals: [{id: a, kind: Bird, nest: a}]", [("reference-class", "/animals/0/nest")]),
        ("animals: [{id: a, kind: Fish, hunts: a}]", [("reference-class", "/animals/0/hunts")]),
        ("animals: [{id: a, kind: Animal, hunts: a}]", []),
        ("animals: [{id: a, owner: a}, {id: b, owner: k}]\nkeepers: {k: }", [("reference-class", "/animals/0/owner")]),
        ("animals: [{id: nobody, owner: nobody}]", []),
        ("keepers: {k: k}", [("reference-class", "/keepers/k")]),
        ("keepers: {k: {favourite: k}}", [("reference-class", "/keepers/k/favourite")]),
        ("things: [{id: k, favourite: k}]", [("reference-class", "/things/0/favourite")]),
        ("things: [{id: 'PEN:1'}]\nanimals: [{id: a, owner: 'PEN:1', pen: 'PEN:1'}]", []),
        ("animals: [{id: a, pen: elsewhere}]", []),
        ("animals: [{id: '1', pen: '1'}]", []),
        ("pens: [{id: 'PEN:1'}, {id: 'https://example.org/pen/2'}, {id: 'PENS:3'}]", [("id-prefix", "/pens/2/id")]),
        ("animals: [{id: a}, {id: b, taxon: x}, {id: c, kind: Bird, taxon: y}]", [("not-checked", "/animals/1/taxon")]),
    ],
)
def test_one_file(check, zoo, expected):
    assert [(finding.rule, finding.path) for finding in check(("a.yaml", "Zoo", zoo))] == expected


@pytest.mark.parametrize(
    ("file", "content", "line", "first"),
    [
        ("a.csv", [{"id": "a"}, {"id": "a"}], 3, "a.csv:2"),
        ("a.xlsx", [{"id": "a"}, {"id": "a"}], 3, 'a.xlsx, sheet "One", row 2'),
        ("a.jsonl", '{"id": "a"}\n{"id": "a", "name": "b"}\n', 2, "a.jsonl:1"),
        ("a.yaml", "id: a\n---\nid: a\n", 3, "a.yaml:1"),
        ("a.json", '[\n{"id": "a"},\n{"id": "a"}\n]', 3, "a.json:2"),
    ],
)
@pytest.mark.parametrize("complete", [False, True])
def test_repeat_is_one_finding_that_names_both_places(check, file, content, line, first, complete):
    (finding,) = check((file, "Animal", content), complete=complete)
    assert (finding.line, finding.message) == (line, f'the identifier "a" is already used at {first}')


def test_unique_key_that_the_classes_also_report_is_one_finding(package):
    ((data, place),) = records_of("a.yaml", "meals:\n- {hour: 1}\n- {hour: 1}\n- {hour: x}\n")
    of_keys = DatasetChecker(package, complete=False, recommended=False).check("Zoo", data, place)
    findings = merged(faults_as(package.faults.targets["Zoo"], data, place), of_keys)
    assert brief(findings) == [("schema", "a.yaml", 4, "/meals/2/hour"), ("unique-key", "a.yaml", 3, "/meals/1")]
    assert "a.yaml:2 /meals/0" in findings[1].message


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("file", ["a.csv", "a.jsonl"])
def test_complete_dataset_has_what_it_refers_to(package, order, file):
    rows = [{"id": "a", "pen": "PEN:1", "disease": "MONDO:1"}, {"id": "b", "pen": "PEN:9"}]
    content = rows if file == "a.csv" else "\n" + "\n".join(map(json.dumps, rows))
    files = [(file, "Animal", content), ("p.yaml", "Pen", "id: PEN:1")]
    checker = DatasetChecker(package, complete=True, recommended=False)
    assert brief(run(checker, *files[::order])) == [("reference-missing", file, 3, "/pen")]
    assert checker.unchecked_classes == ["Term"]


def test_files_are_apart_unless_complete(check):
    files = ("a.csv", "Animal", [{"id": "a"}]), ("k.csv", "Keeper", [{"id": "a"}])
    assert check(*files) == []
    assert brief(check(*files, complete=True)) == [("duplicate-identifier", "k.csv", 2, "/id")]


def test_numbered_tables_are_compared_only_within_related_classes(check):
    animals = ("a.csv", "Animal", [{"id": "1"}])
    keepers = ("k.csv", "Keeper", [{"id": "1", "favourite": "1"}, {"id": "2", "favourite": "2"}])
    birds = ("b.csv", "Bird", [{"id": "1", "name": "Jay"}])
    assert brief(check(keepers, animals, birds, complete=True)) == [
        ("duplicate-identifier", "b.csv", 2, "/id"),
        ("reference-missing", "k.csv", 3, "/favourite"),
    ]


@pytest.mark.parametrize(
    ("class_name", "row", "zoo", "differ"),
    [
        ("Pen", {"id": "PEN:1", "area": 2.0}, "pens: [{area: 2, id: 'PEN:1'}]", False),
        ("Pen", {"id": "PEN:1"}, "pens: [{id: 'PEN:1', area: null}]", False),
        ("Pen", {"id": "PEN:1", "area": -1}, "pens: [{id: 'PEN:1', area: -2}]", True),
        ("Bird", {"id": "a"}, "animals: [{id: a, kind: Bird, legs: 4, friends: []}]", False),
        ("Bird", {"id": "a"}, "animals: [{id: a, kind: Bird, legs: 2}]", True),
        ("Bird", {"id": "a"}, "animals: [{id: a, kind: Fish}]", True),
        ("Keeper", {"id": "k", "favourite": "a"}, "keepers: {k: a}", False),
    ],
)
def test_object_in_a_table_and_in_yaml(check, class_name, row, zoo, differ):
    findings = check(("a.csv", class_name, [row]), ("z.yaml", "Zoo", zoo), complete=True)
    assert [finding.rule for finding in findings] == ["duplicate-identifier"] * differ


def test_recommended_slot_is_counted_once_for_a_class(check):
    file = ("a.csv", "Animal", [{"id": "a", "name": "Rex"}, {"id": "b"}, {"id": "c"}])
    (finding,) = check(file, recommended=True)
    assert (finding.rule, finding.line) == ("recommended", 3)
    assert "2 objects lack it" in finding.message
    assert check(file) == []


@pytest.mark.parametrize("junk", [None, True, 1.5, 10**5000, [], [[None]], {}, {1: {2: []}}, [{"id": []}]], ids=type)
def test_invalid_record_is_left_to_the_classes(package, junk):
    checker = DatasetChecker(package, complete=True, recommended=False)
    animal = dict.fromkeys(("kind", "mood", "friends", "owner"), junk) | {"id": "a"}
    zoos = [junk, {"animals": [junk, animal]}, dict.fromkeys(("keepers", "meals", "signs", "things"), junk)]
    findings = [finding for zoo in zoos for finding in checker.check("Zoo", zoo, Place(None, 1))]
    assert findings == []


def test_text_of_a_line_is_not_kept(package):
    checker = DatasetChecker(package, complete=True, recommended=True)
    sources = []
    for line in (1, 2):
        data = {"id": f"a{line}", "pen": "PEN:1"}
        source = JsonSource(Piece(json.dumps(data), line))
        checker.check("Animal", data, Place("a.jsonl", line, True, source=source))
        sources.append(weakref.ref(source))
    gc.collect()
    assert sources[0]() is None
