"""What becomes of a record's values: by themselves, by an option, and by a script."""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from support import DATA
from toolresult_codegen._cli import migrate

CASES = [json.loads(line) for line in (DATA / "migrations.jsonl").read_text(encoding="utf-8").splitlines()]

OLD = """
enums:
  Diet: {permissible_values: {meat: , plants: }}
classes:
  Farm:
    tree_root: true
    attributes:
      name: {}
      fax: {}
      zip: {range: integer}
      open: {range: boolean}
      tags: {multivalued: true}
      soil: {}
      animals: {range: Animal, multivalued: true}
      barns: {range: Barn, multivalued: true}
      wells: {range: Well, multivalued: true, inlined: true}
      gates: {range: Gate, multivalued: true, inlined_as_list: true}
      fences: {range: Fence, multivalued: true, inlined: true}
      roof: {range: Inches}
      extras: {range: Free}
  Free: {extra_slots: {allowed: true}}
  Named:
    mixin: true
    attributes: {label: {}}
  Animal:
    mixins: [Named]
    attributes:
      kind: {designates_type: true}
      height: {range: float, unit: {ucum_code: cm}}
      collar: {}
  Goat: {is_a: Animal}
  Dodo: {is_a: Animal}
  Barn:
    attributes:
      size: {range: float}
      unit: {ifabsent: string(ft)}
      diet: {range: Diet, ifabsent: Diet(meat)}
      paint: {ifabsent: string(red)}
      pet: {range: Animal}
  Well:
    attributes: {number: {identifier: true, range: integer}, water: {}}
  Gate:
    attributes: {id: {identifier: true}, side: {}}
  Fence:
    attributes: {id: {identifier: true}, length: {range: float, unit: {ucum_code: cm}}}
  Inches:
    attributes: {span: {range: float, unit: {ucum_code: in_i}}}
"""
NEW = """
enums:
  Diet: {permissible_values: {carnivore: {aliases: [meat]}, plants: }}
  Soil: {permissible_values: {clay: {aliases: [C, heavy]}, loam: {aliases: [heavy, clay]}}}
classes:
  Holding:
    tree_root: true
    aliases: [Farm]
    attributes:
      name: {}
      zip: {}
      open: {range: boolean}
      tags: {}
      soil: {range: Soil}
      animals: {range: Animal, multivalued: true}
      sold: {range: Animal, multivalued: true}
      barns: {range: Barn, multivalued: true}
      wells: {range: Well, multivalued: true, inlined_as_list: true}
      gates: {range: Gate, multivalued: true, inlined: true}
      fences: {range: Fence, multivalued: true, inlined: true}
      roof: {range: Metres}
      extras: {range: Free}
  Free: {extra_slots: {allowed: true}}
  Named:
    mixin: true
    attributes: {title: {aliases: [label]}}
  Animal:
    mixins: [Named]
    attributes:
      kind: {designates_type: true}
      height: {range: float, unit: {ucum_code: m}}
  Goat: {is_a: Animal}
  Bird: {is_a: Animal}
  Barn:
    attributes:
      size: {range: float}
      unit: {}
      diet: {range: Diet, ifabsent: Diet(carnivore)}
      pet: {range: Animal}
  Well:
    attributes: {number: {identifier: true, range: integer}, water: {}}
  Gate:
    attributes: {id: {identifier: true}, side: {}}
  Fence:
    attributes: {id: {identifier: true}, length: {range: float, unit: {ucum_code: m}}}
  Inches:
    attributes: {span: {range: float, unit: {ucum_code: in_i}}}
  Metres:
    attributes: {span: {range: float, unit: {ucum_code: m}}}
"""
TO_METRES = "def migrate_animal(obj):\n    obj['height'] /= 100\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(write_schema):
    """Migrate one file to a folder, unless the options say otherwise. The result has the new `text`, or None."""

    def run_(content, *options, script=None, old=OLD, new=NEW, name="a.yaml"):
        Path(name).write_text(content)
        arguments = [str(write_schema(old)), str(write_schema(new)), name, *options]
        if script is not None:
            Path("script.py").write_text(script)
            arguments += ["--script", "script.py"]
        written = Path(name)
        if "--in-place" not in options:
            arguments += ["-d", "out"]
            written = Path("out", name)
        done = CliRunner().invoke(migrate, arguments, catch_exceptions=False)
        done.text = written.read_text() if done.exit_code == 0 else None
        if done.exit_code:
            assert (Path(name).read_text(), Path("out", name).exists()) == (content, False)
        return done

    return run_


def data_of(done):
    assert done.exit_code == 0, done.output
    return yaml.safe_load(done.text)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case_has_its_outcome(run, case):
    old, new, data = (json.dumps(case[key]) for key in ("old", "new", "data"))
    done = run(data, *case["options"], script=case.get("script"), old=old, new=new, name="a.json")
    if case["migrated"] is None:
        assert done.exit_code == 1
    else:
        assert data_of(done) == case["migrated"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("barns: [{size: 1}, {unit: null}, {unit: m}]", "barns: [{size: 1, unit: ft}, {unit: ft}, {unit: m}]"),
        ("animals: [{height: null}]", "animals: [{height: null}]"),
        ("zip: 1234", "zip: '1234'"),
        ("zip: 01234", "zip: '01234'"),
        ("tags: [a]", "tags: a"),
        ("{name: a, tags: []}", "name: a"),
        ("soil: C", "soil: clay"),
        ("soil: clay", "soil: clay"),
        ("wells: {1: good, 2: , 3: {number: 3}}", "wells: [{number: 1, water: good}, {number: 2}, {number: 3}]"),
        ("gates: [{id: a, side: n}, {id: b}]", "gates: {a: {side: n}, b: {}}"),
        ("{tags: [a], '@type': Farm}", "{tags: a, '@type': Holding}"),
    ],
)
def test_change_that_loses_nothing_is_automatic_and_made_once(run, old, new):
    first = run(old, "--in-place")
    assert data_of(first) == yaml.safe_load(new)
    assert run(first.text, "--in-place").text == first.text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("animals: [{height: 0}]", "1:12 /animals/0/height: error: the unit went from cm to m; a --script must assign"),
        ("fences: {a: 180}", "/fences/a: error: the unit went from cm to m"),
        ("roof: {span: 3}", "/roof/span: error: the unit went from in_i to m"),
        ("soil: heavy", '/soil: error: in the new schema, expected "clay" or "loam"'),
        ("gates: [{id: a}, {id: a, side: n}]", '/gates/1: error: the objects now stand under their "id"'),
        ("wells: {1: {number: 2}}", '/wells/1: error: the entry\'s "number" is not its key'),
        ("fax: x", "use --rename Farm.fax=NEW, --drop Farm.fax or a --script [slot-removed]"),
    ],
)
def test_change_that_would_lose_something_is_refused(run, content, words):
    done = run(content)
    assert (done.exit_code, words in done.stdout) == (1, True), done.output


def test_default_that_keeps_its_number_and_changes_its_unit_is_not_passed_over(run):
    old = "classes: {R: {tree_root: true, attributes: {h: {range: float, ifabsent: float(2), unit: {symbol: cm}}}}}"
    new = old.replace("cm", "m")
    assert "the unit went from cm to m" in run("{}", old=old, new=new).stdout
    assert data_of(run("{}", old=old, new=new, script="def migrate_r(r): r['h'] /= 100")) == {"h": 0.02}


def test_short_entry_is_spelled_out_for_its_old_default(run):
    old = """
    classes:
      R: {tree_root: true, attributes: {all: {range: E, multivalued: true, inlined: true}}}
      E: {attributes: {id: {key: true}, v: {range: integer, required: true}, unit: {ifabsent: string(cm)}}}
    """
    done = run("all: {a: 1}", old=old, new=old.replace("cm", "m"))
    assert data_of(done) == {"all": {"a": {"v": 1, "unit": "cm"}}}


def test_yaml_1_1_is_read_as_validate_reads_it_and_stays_as_written(run):
    done = run("name: 08540\nopen: yes\ntags: [a]\n", script="def migrate_farm(farm): assert farm['open'] is True")
    assert done.text == "name: 08540\nopen: yes\ntags: a\n", done.output


def test_drop_reaches_subclasses_and_counts(run):
    done = run("animals: [{collar: a}, {kind: Goat, collar: b}]", "--drop", "Animal.collar")
    assert data_of(done) == {"animals": [{}, {"kind": "Goat"}]}
    assert "dropped 2 values of Animal.collar" in done.stderr


@pytest.mark.parametrize(
    ("drop", "words"),
    [
        ("fax", "expected CLASS.SLOT"),
        ("Frm.fax", "no class Frm; did you mean Farm?"),
        ("Farm.faxx", "no slot faxx in the old schema; did you mean fax?"),
        ("Farm.name", "the new schema still has this slot"),
    ],
)
def test_faulty_drop_is_a_wrong_call(run, drop, words):
    done = run("{}", "--drop", drop)
    assert (done.exit_code, words in done.stderr) == (2, True), done.output


def test_functions_run_inner_objects_first_and_parents_before_subclasses(run):
    script = """
calls = []
def migrate_goat(obj): calls.append("goat")
def migrate_animal(obj): calls.append("animal")
def migrate_named(obj): calls.append("named:" + obj["label"])
def migrate_barn(obj): calls.append(f"barn:{obj['unit']}:{obj['paint']}")
def migrate_free(obj): calls.append("free")
def migrate_farm(obj): obj["name"] = " ".join(calls)
"""
    done = run("barns: [{pet: {kind: Goat, label: G}}]\nextras: {a: 1}", script=script)
    assert data_of(done) == {
        "barns": [{"pet": {"kind": "Goat", "title": "G"}, "unit": "ft"}],
        "extras": {"a": 1},
        "name": "named:G animal goat barn:ft:red free",
    }


def test_function_runs_once_for_an_object_with_aliases(run):
    script = f"calls = []\n{TO_METRES}    calls.append(1)\ndef migrate_farm(obj): obj['name'] = str(len(calls))"
    done = run("animals:\n- &a {height: 180}  # Tall.\n- *a\n", script=script)
    assert done.text.startswith("animals:\n- &a {height: 1.8}  # Tall.\n- *a\n")
    assert data_of(done)["name"] == "1"


def test_two_outer_objects_do_not_convert_a_shared_one_twice(run):
    script = "def migrate_barn(obj): obj['pet']['height'] /= 100"
    done = run("barns:\n- {unit: m, pet: &a {height: 180}}\n- {unit: m, pet: *a}\n", script=script)
    assert [barn["pet"] for barn in data_of(done)["barns"]] == [{"height": 1.8}, {"height": 1.8}]


def test_object_that_the_root_moves_is_still_migrated_as_its_class(run):
    script = "def migrate_farm(obj): obj['sold'] = [obj['animals'].pop(0)]"
    done = run("animals:\n- label: A  # First.\n- label: B  # Second.\n", script=script)
    assert data_of(done) == {"animals": [{"title": "B"}], "sold": [{"title": "A"}]}
    assert ("title: A  # First." in done.text, "title: B  # Second." in done.text) == (True, True), done.text


def test_script_can_give_an_object_another_class(run):
    done = run("animals: [{kind: Dodo, label: D}]", script="def migrate_dodo(obj): obj['kind'] = 'Bird'")
    assert data_of(done) == {"animals": [{"kind": "Bird", "title": "D"}]}


@pytest.mark.parametrize(
    ("body", "animal"),
    [
        ("obj['height'] = obj['height']", {"height": 180}),
        ("obj.update(height=1.8)", {"height": 1.8}),
        ("obj |= {'height': 1.8}", {"height": 1.8}),
        ("del obj['height']", {}),
    ],
)
def test_assigning_or_removing_a_key_settles_its_meaning(run, body, animal):
    done = run("animals: [{height: 180}]", script=f"def migrate_animal(obj): {body}")
    assert data_of(done) == {"animals": [animal]}


@pytest.mark.parametrize(
    "body",
    [
        "obj['name'] = str(obj['animals'][0]['height'])",
        "obj['sold'] = obj.pop('animals')",
        "obj['animals'] = [dict(animal) for animal in obj['animals']]",
        "obj['animals'] = copy.deepcopy(obj['animals'])",
    ],
)
def test_reading_moving_or_copying_does_not(run, body):
    done = run("animals: [{height: 180}]", script=f"import copy\ndef migrate_farm(obj): {body}")
    assert "/animals/0/height: error: the unit went from cm to m" in done.stdout


def test_short_entry_is_given_as_an_object_and_stays_short(run):
    done = run("fences:\n  a: 180  # North.\n", script="def migrate_fence(obj): obj['length'] /= 100")
    assert done.text == "fences:\n  a: 1.8  # North.\n"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "obj['weight']",
            "a.yaml:3:3 /animals/1: error: migrate_goat failed: script.py:2: KeyError: 'weight' [script]",
        ),
        ("raise NotImplementedError", "script.py:2: NotImplementedError [script]"),
        ("raise SystemExit(0)", "script.py:2: SystemExit: 0 [script]"),
        ("return {'label': 'x'}", "migrate_goat returned another dict"),
        ("obj['label'] = {1}", "/animals/1/label: error: after the script, expected a JSON value"),
        ("obj['label'] = obj", "[script]"),
        ("obj['height'] = float('nan')", "a value that JSON cannot hold"),
        ("obj['label'] = 5", "/animals/1/label: error: in the new schema, expected a string"),
    ],
)
def test_function_that_fails_leaves_the_file_whole(run, body, words):
    done = run("animals:\n- label: A\n- kind: Goat\n", "--in-place", script=f"def migrate_goat(obj):\n    {body}\n")
    assert (done.exit_code, words in done.stdout) == (1, True), done.output


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (
            "def migrate_gaot(obj): pass",
            "migrate_gaot is named for no class of the old schema; did you mean migrate_goat?",
        ),
        ("def migrate_bird(obj): pass", "migrate_bird is named for no class of the old schema"),
        ("migrate_goat = 1", "migrate_goat must be a plain function"),
        ("def migrate_goat(obj): yield", "migrate_goat must be a plain function"),
        ("\ndef migrate_goat(obj)", "script.py:2: SyntaxError"),
        ("\nimport no_such_module", "script.py:2: ModuleNotFoundError"),
    ],
)
def test_faulty_script_is_a_wrong_call(run, script, words):
    done = run("{}", script=script)
    assert (done.exit_code, words in done.stderr) == (2, True), done.output


def test_record_that_fits_only_the_new_schema_is_copied_as_it_is(run):
    content = "animals: [{title: A, height: 1.8}]\nbarns: [{size: 1}]\n"
    done = run(content, script=TO_METRES)
    assert (done.text, "0 migrated, 1 needed no change" in done.stderr) == (content, True)


def test_in_place_refuses_a_result_that_a_second_run_would_change(run):
    done = run("animals: [{height: 180}]", "--in-place", script=TO_METRES)
    assert "/animals/0/height: error: a second run would change this again" in done.stdout
    assert "-d [not-repeatable]" in done.stdout


def test_in_place_takes_a_result_that_no_longer_fits_the_old_schema(run):
    done = run("animals: [{label: A, height: 180}]", "--in-place", script=TO_METRES)
    assert done.text == "animals: [{title: A, height: 1.8}]"


def test_trial_of_a_second_run_leaves_the_counters_of_a_script_alone(run):
    script = "import itertools\nn = itertools.count(1)\ndef migrate_farm(obj): obj.setdefault('name', f'f{next(n)}')"
    assert data_of(run("[{}, {}]", "--in-place", script=script)) == [{"name": "f1"}, {"name": "f2"}]
