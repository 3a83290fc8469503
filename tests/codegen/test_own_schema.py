import copy
import pickle
from random import Random

import jsonschema
import pytest

import toolresult_types
from mutation import assert_one_verdict, mutants
from support import DATA, ROOT, load, output_of, run, text
from toolresult import ToolResult

TOUR = load(DATA / "tour.json")
IMPORTING = """
imports: [toolresult]
classes:
  Forecast:
    attributes:
      type: {range: string, required: true}
      chart: {range: ImageContent}
      audience: {range: Role}
  WeatherResult:
    is_a: CallToolResult
    tree_root: true
    slot_usage:
      structuredContent: {range: Forecast, required: true}
"""


@pytest.fixture(scope="module")
def shipping(build):
    return build(DATA / "shipping.yaml")


def test_every_supported_feature_gets_the_verdict_of_linkml(shipping):
    types, folder = shipping
    # LinkML's validator refuses a null beside a fixed value, which the manual lists among the differences.
    values = (value for value in mutants([TOUR], [TOUR], 1500, Random(0)) if "'kind': None" not in str(value))
    assert_one_verdict(types.Tour, folder / "linkml" / "shipping-lab.yaml", values, types.ValidationError)


def test_instance_reads_into_the_right_classes(shipping):
    types, _ = shipping
    tour = types.Tour.from_dict(TOUR)
    assert list(map(type, [*tour.parcels, tour.vehicle, tour.end])) == [
        types.Parcel,
        types.Crate,
        types.Van,
        types.Locker,
    ]
    parcel = tour.parcels[0]
    assert (parcel.tracking_id, parcel.from_, parcel.to_dict_, parcel.postcode) == ("T1", "Oslo", True, "0150")
    assert (parcel.replaces, parcel.inside[0].state, parcel.tries) == ("T0", "in transit", 1)
    assert pickle.loads(pickle.dumps(tour)).to_dict() == TOUR


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("trackingID", "X1"),
        ("weight", -1),
        ("state", "lost"),
        ("full", 101),
        ("list", ["a", "b", "c"]),
        ("corner", [1]),
        ("zip", "150"),
        ("page", "no scheme"),
        ("day", "2026-02-30"),
        ("moment", "2026-02-28"),
        ("hour", "25:00:00Z"),
        ("replaces", {"trackingID": "T0"}),
        ("colour", "red"),
    ],
)
def test_constraint_is_enforced(shipping, key, value):
    types, _ = shipping
    tour = copy.deepcopy(TOUR)
    tour["parcels"][0][key] = value
    with pytest.raises(types.ValidationError) as caught:
        types.Tour.from_dict(tour)
    assert caught.value.path == f"/parcels/0/{key}"


def test_abstract_class_reads_descendants_and_has_no_instances(shipping):
    types, _ = shipping
    assert types.Vehicle.from_dict({"kind": "Bike"}) == types.Bike()
    with pytest.raises(TypeError, match="abstract"):
        types.Vehicle()


def test_descriptions_stay_text(shipping):
    types, folder = shipping
    assert 'has """three""" of them, \\N{nothing}' in types.Parcel.__doc__
    page = (folder / "docs" / "classes" / "Parcel.md").read_text(encoding="utf-8")
    assert "<script>" not in page.partition("```yaml")[0]


def test_generated_code_passes_mypy_and_ruff(shipping, build, write_schema):
    folders = [folder / "python" for _, folder in (shipping, build(write_schema(IMPORTING)))]
    assert "Success" in output_of("mypy", "--strict", "--cache-dir", folders[0].parent / "cache", *folders, cwd=ROOT)
    output_of("ruff", "check", "--isolated", "--no-cache", "--select", "B,E,F,UP,W", "--ignore", "E501", *folders)


def test_importing_schema_reuses_our_classes_and_types_the_output(build, write_schema):
    types, folder = build(write_schema(IMPORTING))
    assert types.ValidationError is toolresult_types.ValidationError
    forecast = types.Forecast(type="rain", chart=toolresult_types.ImageContent(data="AAAA", mime_type="image/png"))
    wire = ToolResult(forecast).to_call_tool_result().to_dict()
    result = types.WeatherResult.from_dict(wire)
    assert isinstance(result, toolresult_types.CallToolResult)
    assert (type(result.content[0]), result.structured_content) == (toolresult_types.TextContent, forecast)
    jsonschema.validate(wire["structuredContent"], types.Forecast.json_schema())
    merged = folder / "linkml" / "mine.yaml"
    assert_one_verdict(types.WeatherResult, merged, mutants([wire], [wire], 300, Random(0)))
    (folder / "untyped.json").write_text(toolresult_types.CallToolResult.from_dict({"content": [text("a")]}).to_json())
    assert "'structuredContent' is a required" in run("linkml-validate", "-s", merged, folder / "untyped.json").stdout
