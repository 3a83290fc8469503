"""Other people's schemas and LinkML's compliance suite, which are in ../shared/linkml."""

import csv
import json
from random import Random

import pytest
import yaml

from mutation import accepts, assert_classes_agree, mutants
from samples import sample
from support import LINKML, ROOT, output_of
from toolresult_codegen._names import type_name
from toolresult_codegen._problems import SchemaError

pytestmark = pytest.mark.skipif(not LINKML.is_dir(), reason="the public schemas are not in ../shared/linkml")
ROWS = csv.DictReader((LINKML / "SOURCES.tsv").read_text().splitlines(), delimiter="\t") if LINKML.is_dir() else []
SCHEMAS = [f"{row['folder']}/{row['main file']}" for row in ROWS]


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


@pytest.mark.parametrize("schema", SCHEMAS)
def test_public_schema_generates_typed_classes_with_the_right_verdicts(build, schema):
    types, folder = build(LINKML / schema)
    assert "Success" in output_of("mypy", "--strict", "--cache-dir", folder / "cache", folder / "python", cwd=ROOT)
    output_of("ruff", "check", "--isolated", "--no-cache", "--select", "B,F", folder / "python")
    recorded = lines((LINKML / schema).with_name("verdicts.jsonl"))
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


def test_compliance_suite(build, tmp_path):
    right = 0
    for suite in lines(LINKML / "compliance.jsonl"):
        for name, schema in {"entry-point": suite["schema"], **suite["imports"]}.items():
            (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(schema, sort_keys=False))
        try:
            types, _ = build(tmp_path / "entry-point.yaml")
        except SchemaError:
            continue
        for case in suite["cases"]:
            if hasattr(cls := getattr(types, case["class"], None), "from_dict"):
                (verdict,) = assert_classes_agree(cls, [case["instance"]], types.ValidationError)
                right += verdict == case["valid"]
    assert right >= 770
