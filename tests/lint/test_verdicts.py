import json
from random import Random

import pytest

import toolresult_types
from mutation import accepts, mutants
from support import DATA, REVISIONS, VALID, class_of, load, needs_official, official
from toolresult.validation import validate, validate_file

CASES = [json.loads(line) for line in (DATA / "verdicts.jsonl").read_text(encoding="utf-8").splitlines()]
EXAMPLES = [load(path) for path in VALID]


def errors(value, **options):
    return [finding for finding in validate(value, **options) if finding.severity == "error"]


@pytest.mark.parametrize("is_class_named", [True, False])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case_gets_its_verdict(case, is_class_named):
    value, name = case["instance"], case["class"] if is_class_named else None
    assert [error.path for error in errors(value, class_name=name)] == ([] if case["valid"] else [case["path"]])
    if "warns" in case:
        assert bool(validate(value, class_name=name)) == case["warns"]
    assert [r for r in REVISIONS if not errors(value, class_name=name, protocol=r)] == case.get("valid_in", [])


@pytest.mark.parametrize("example", VALID, ids=lambda path: path.name)
def test_clean_example_has_no_finding(example):
    assert validate_file(example) == validate_file(example, class_name=class_of(example)) == []


@needs_official
@pytest.mark.parametrize("name", ["CallToolResult", "SamplingMessage", "ToolResultContent"])
def test_revision_verdicts_match_the_official_schemas(name):
    seeds = [load(path) for path in VALID if class_of(path) == name]
    if name == "CallToolResult":
        blocks = [
            block for example in EXAMPLES if isinstance(example.get("content"), list) for block in example["content"]
        ]
        seeds += [{"content": [block], "resultType": "complete"} for block in blocks]
    read, verdicts = getattr(toolresult_types, name).from_dict, set()
    for value in [*seeds, *mutants(seeds, EXAMPLES, 1000, Random(name))]:
        for revision in REVISIONS if accepts(read, value) else ():
            theirs, found = official(revision, name), errors(value, class_name=name, protocol=revision)
            # MCP's schema takes any resultType, though its text names the known ones.
            found = [error for error in found if "does not know" not in error.message]
            assert (not found) == (theirs is not None and theirs.is_valid(value)), (revision, found, value)
            verdicts.add(not found)
    assert verdicts == {True, False}


def test_no_mutant_raises():
    values = list(mutants(EXAMPLES, EXAMPLES, 3000, Random(0)))
    rules = {finding.rule for value in values for finding in validate([value], protocol="2025-06-18")}
    assert {"schema", "protocol", "null-field"} <= rules


@pytest.mark.parametrize("options", [{"class_name": "Nothing"}, {"protocol": "2020"}])
def test_unknown_option_lists_the_choices(options):
    with pytest.raises(ValueError, match="use one of"):
        validate({}, **options)
