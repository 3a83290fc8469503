"""Other people's schemas and LinkML's compliance suite, which are in ../shared/linkml."""

import json
import re
from random import Random

import pytest
import yaml
from linkml_runtime import SchemaView
from linkml_runtime.utils.formatutils import underscore

from mutation import accepts, assert_classes_agree, mutants
from samples import sample
from support import DATA, LINKML, ROOT, output_of, public_schemas
from toolresult_codegen._load import load
from toolresult_codegen._names import type_name

pytestmark = pytest.mark.skipif(not LINKML.is_dir(), reason="the public schemas are not in ../shared/linkml")
SCHEMAS = pytest.mark.parametrize("schema", public_schemas(), ids=lambda path: path.name)


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


@SCHEMAS
@pytest.mark.release
def test_public_schema_gives_code_that_passes_mypy_and_ruff(build, schema):
    _, folder = build(schema)
    assert "Success" in output_of("mypy", "--strict", "--cache-dir", folder / "cache", folder / "python", cwd=ROOT)
    output_of("ruff", "check", "--isolated", "--no-cache", "--select", "B,F", folder / "python")


@SCHEMAS
@pytest.mark.release
def test_public_schema_gives_classes_with_the_right_verdicts(build, schema):
    types, _ = build(schema)
    recorded = lines(schema.with_name("verdicts.jsonl"))
    for case in recorded:
        cls = getattr(types, type_name(case["class"]))
        assert accepts(cls.from_dict, case["instance"], types.ValidationError) == case["valid"], case
    random = Random(0)
    classes = [cls for name in types.__all__ if hasattr(cls := getattr(types, name), "json_schema")]
    verdicts = set()
    for cls in random.sample(classes, min(len(classes), 25)):
        seeds = [sample(cls.json_schema(), random) for _ in range(4)]
        seeds += [case["instance"] for case in recorded if type_name(case["class"]) == cls.__name__]
        verdicts |= assert_classes_agree(cls, [*seeds, *mutants(seeds, seeds, 25, random)], types.ValidationError)
    assert verdicts == {True, False}


def test_compliance_suite_passes_but_for_the_pinned_cases(build, tmp_path):
    failed = []
    for suite in lines(LINKML / "compliance.jsonl"):
        for name, schema in {"entry-point": suite["schema"], **suite["imports"]}.items():
            (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(schema, sort_keys=False))
        types, _ = build(tmp_path / "entry-point.yaml")
        for case in suite["cases"]:
            (verdict,) = assert_classes_agree(getattr(types, case["class"]), [case["instance"]], types.ValidationError)
            if verdict != case["valid"]:
                failed.append(f"{suite['schema']['name']} {case['name']}")
    pinned = (DATA / "compliance-exceptions.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(failed) == sorted(line for line in pinned if line and not line.startswith("#"))


FLAGS = ["multivalued", "inlined_as_list", "identifier", "key", "designates_type"]
VALUES = ["range", "minimum_value", "maximum_value", "equals_string", "ifabsent", "description"]
VALUES += ["minimum_cardinality", "maximum_cardinality", "exact_cardinality", "subproperty_of"]


@SCHEMAS
def test_slots_are_those_that_schema_view_induces(schema):
    model, view = load(schema), SchemaView(str(schema))
    assert model.classes
    for name, cls in (model.classes | model.mixins).items():
        assert sorted(slot.name for slot in cls.slots) == sorted(view.class_slots(name)), name
        for slot in cls.slots:
            ours, theirs = slot.definition, view.induced_slot(slot.name, name)
            place = (name, slot.name)
            assert (slot.key, slot.required) == (underscore(theirs.alias or theirs.name), bool(theirs.required)), place
            assert [bool(ours.get(key)) for key in FLAGS] == [bool(theirs[key]) for key in FLAGS], place
            assert [ours.get(key) for key in VALUES] == [theirs[key] for key in VALUES], place
            # The manual lists this difference: LinkML leaves as text a setting of another file, or one
            # in a pattern that does not say `interpolated`.
            if not re.search(r"\{[a-zA-Z]\w+\\?\}", theirs.pattern or ""):
                assert ours.get("pattern") == theirs.pattern, place
            assert [option.get("range") for option in ours.get("any_of", ())] == [o.range for o in theirs.any_of], place
