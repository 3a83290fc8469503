"""A deprecation reaches every output, in its author's words."""

import json

import pytest

from support import DATA
from toolresult.validation import validate

SCHEMA = DATA / "deprecated.yaml"


@pytest.fixture(scope="module")
def built(build):
    return build(SCHEMA)


def test_docstrings(built):
    types, folder = built
    source = (folder / "python" / "garage_types" / "_classes.py").read_text(encoding="utf-8")
    assert types.Steamer.__doc__ == "Deprecated: replaced by Car"
    assert "Where to send forms.\n\n    Deprecated: Write an email." in source
    assert 'The value "leaded" is deprecated: No longer sold.' in source


def test_json_schema(built):
    definitions = json.loads((built[1] / "jsonschema" / "garage.schema.json").read_bytes())["$defs"]
    fax, phone = (definitions["Garage"]["properties"][key] for key in ("fax", "phone"))
    assert (fax["deprecated"], fax["description"]) == (True, "Where to send forms.\n\nDeprecated: Write an email.")
    assert definitions["Steamer"]["deprecated"] is True
    assert "No longer sold." in definitions["Fuel"]["description"]
    assert "deprecated" not in phone.keys() | definitions["Fuel"].keys()


@pytest.mark.parametrize(
    ("page", "words"),
    [("classes/Garage", "Write an email."), ("classes/Steamer", "replaced by Car"), ("enums/Fuel", "No longer sold.")],
)
def test_reference(built, page, words):
    assert f"**Deprecated:** {words}" in (built[1] / "docs" / f"{page}.md").read_text(encoding="utf-8")


def test_validate_warns_of_each_use():
    cars = [{"fuels": ["petrol", "leaded"]}, {"boiler": "big"}]
    pumps = {"1": "leaded", "2": {"fuel": "leaded"}, "3": None}
    findings = validate({"fax": "1", "phone": "2", "cars": cars, "pumps": pumps}, schema=SCHEMA)
    assert {(finding.severity, finding.rule) for finding in findings} == {("warning", "deprecated")}
    leaded = 'the value "leaded" is deprecated: No longer sold.'
    assert [(finding.path, finding.message) for finding in findings] == [
        ("/fax", '"fax" is deprecated: Write an email.'),
        ("/cars/0/fuels/1", leaded),
        ("/cars/1", "the class Steamer is deprecated: replaced by Car"),
        ("/pumps/1", leaded),
        ("/pumps/2/fuel", leaded),
    ]
    assert validate({"fax": None}, schema=SCHEMA) == []


def test_typescript(built):
    source = (built[1] / "typescript" / "garage.ts").read_text(encoding="utf-8")
    assert "   * Where to send forms.\n   *\n   * @deprecated Write an email.\n   */\n  fax?: string | null;" in source
    assert "/** @deprecated replaced by Car */\nexport interface Steamer {" in source
    assert '/** The value "leaded" is deprecated: No longer sold. */\nexport type Fuel' in source
