import pytest
from linkml_runtime import SchemaView

from support import ROOT, SCHEMA, output_of


@pytest.fixture(scope="module")
def view():
    return SchemaView(str(SCHEMA))


def test_tool_result_content_has_exactly_its_slots(view):
    cls = view.get_class("ToolResultContent")
    assert (cls.tree_root, cls.mixins, cls.extra_slots) == (True, ["HasMeta"], None)
    assert view.get_uri(cls, expand=True) == "https://w3id.org/lmodel/mcp/ToolResultContent"
    slots = {s.name: (s.range, bool(s.required), bool(s.multivalued)) for s in view.class_induced_slots(cls.name)}
    assert slots == {
        "content": ("ContentBlock", True, True),
        "type": ("string", True, False),
        "toolUseId": ("string", True, False),
        "isError": ("boolean", False, False),
        "structuredContent": ("StructuredContentData", False, False),
        "_meta": ("MetaObject", False, False),
    }


def test_everything_has_a_description(view):
    attributes = [slot for cls in view.all_classes().values() for slot in cls.attributes.values()]
    values = [value for enum in view.all_enums().values() for value in enum.permissible_values.values()]
    assert [
        element for element in [*view.all_elements().values(), *attributes, *values] if not element.description
    ] == []


@pytest.mark.release
@pytest.mark.parametrize("generator", ["gen-python", "gen-pydantic", "gen-typescript"])
def test_stock_generator_runs(generator):
    code = output_of(generator, SCHEMA)
    assert "ToolResultContent" in code
    if generator != "gen-typescript":
        output_of("python", "-", input=code)


def reference(name):
    return (ROOT / "generated" / "docs" / "classes" / f"{name}.md").read_text(encoding="utf-8")


def row(name, slot):
    return next(line for line in reference(name).splitlines() if line.startswith(f"| [{slot}]"))


def test_reference_page_has_every_section():
    for part in ("```mermaid", "Inheritance", "Slots", "mcp:ToolResultContent", "mappings", "Direct", "Induced"):
        assert part in reference("ToolResultContent")


def test_reference_tells_the_true_cardinality_and_range():
    assert "1..*" in row("ToolResultContent", "content")
    assert "0..*" in row("CallToolResult", "content")
    assert "string" in row("CallToolResult", "resultType")
    assert "string" not in row("CallToolResult", "structuredContent")
    assert "BlobResourceContents" in row("EmbeddedResource", "resource")


def test_generated_paths_differ_in_more_than_case():
    paths = [str(path).lower() for path in (ROOT / "generated").rglob("*")]
    assert len(paths) == len(set(paths))
