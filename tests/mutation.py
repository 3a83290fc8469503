"""Small random changes to JSON data, and the judges whose verdicts on them must agree."""

import copy
import importlib
import json

import jsonschema
from linkml.validator import Validator
from linkml.validator.plugins import JsonschemaValidationPlugin

from toolresult_types import ValidationError

ODD_VALUES = [
    None,
    True,
    False,
    0,
    1,
    -1,
    2,
    0.5,
    1.0,
    1.5,
    101,
    2**70,
    "",
    " ",
    "a b",
    "AAAA",
    "AA\nAA\n",
    "--__",
    "é",
]
ODD_VALUES += [[], {}, [None], [[]], [{}], ["user"], [1], {"a": None}, {"type": "text"}, {"type": "text", "text": ""}]


def places(value):
    """Every (container, key) inside the value."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


def mutants(seeds, donors, count, random):
    """Copies of the seeds with one or two changes each. New keys and values also come from the donors."""
    found = [(key, holder[key]) for donor in donors for holder, key in places(donor)]
    keys = [key for key, _ in found if isinstance(key, str)] + ["unknown", "@type", "extra"]
    for _ in range(count):
        box = [copy.deepcopy(random.choice(seeds))]
        for _ in range(random.choice([1, 1, 2])):
            holder, key = random.choice(list(places(box)))
            alike = [value for name, value in found if name == key] or ODD_VALUES
            value = copy.deepcopy(
                random.choice(random.choice([ODD_VALUES, alike, [random.choice(found or [(0, 0)])[1]]]))
            )
            match random.choice(["replace", "replace", "delete", "add", "wrap"]):
                case "delete" if holder is not box:
                    del holder[key]
                case "add" if isinstance(holder, dict):
                    holder[random.choice(keys)] = value
                case "wrap":
                    holder[key] = [holder[key]]
                case _:
                    holder[key] = value
        yield box[0]


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def accepts(read, value, error=ValidationError):
    try:
        read(value)
    except error:
        return False
    return True


def faults_of(cls, value):
    """The path and the message of every fault."""
    module = importlib.import_module(cls.__module__.removesuffix("_classes") + "_faults")
    target = module.targets[module.python_names.get(cls.__name__, cls.__name__)]
    return [(fault.path, fault.message) for fault in target.faults(value)]


def assert_classes_agree(cls, values, error=ValidationError):
    """The readers and the JSON Schema agree on each value, and what is read is written back. Gives the verdicts."""
    checker = jsonschema.Draft201909Validator
    json_schema = checker(cls.json_schema(), format_checker=checker.FORMAT_CHECKER)
    seen = set()
    for value in values:
        try:
            written, fault = cls.from_dict(value).to_dict(), ""
        except error as caught:
            fault = str(caught)
            assert faults_of(cls, value)[0] == (caught.path, caught.message), value
        seen.add(not fault)
        assert accepts(cls.from_json, json.dumps(value), error) == (not fault), value
        if "breaks the unique key" not in fault:  # JSON Schema has no word for that.
            assert json_schema.is_valid(value) == (not fault), (cls, fault, value)
        if not fault:
            assert faults_of(cls, value) == []
            assert json.dumps(without_nulls(written), sort_keys=True) == json.dumps(
                without_nulls(value), sort_keys=True
            )
            assert json.loads(cls.from_json(json.dumps(value)).to_json()) == written
    return seen


def assert_one_verdict(cls, schema, values, error=ValidationError):
    """Like `assert_classes_agree`, with LinkML's validator as one more judge."""
    values = list(values)
    assert assert_classes_agree(cls, values, error) == {True, False}
    # A new LinkML Validator for each class, because a reused one closes open classes.
    linkml = Validator(str(schema), validation_plugins=[JsonschemaValidationPlugin(closed=True)])
    for value in values:
        if isinstance(value, dict):  # LinkML's validator reads a list as several instances.
            assert (not linkml.validate(value, cls.__name__).results) == accepts(cls.from_dict, value, error), value
