"""The built packages work in an empty environment, away from the checkout."""

import json
import shutil
import sys

import pytest

from support import ALL_BLOCKS, ROOT, output_of, run

pytestmark = pytest.mark.release
USER_PROGRAM = """
from toolresult import ToolResult, image_part
from toolresult_types import ImageContent, TextContent

block = ToolResult("ok", content=[image_part(b"")]).to_call_tool_result().content[0]
match block:
    case TextContent():
        reveal_type(block.text)
    case ImageContent():
        block.text
"""
OLD_SDK_PROGRAM = """
import mcp.types
from toolresult import ToolResult, file_part, image_part, to_messages

parts = [image_part("AAAA", name="a.png"), file_part(b"notes", mime="text/plain", name="b c.txt")]
result = ToolResult({"next": None}, False, "boom", {"k": 1}, parts)
sent = result.to_mcp_sdk()
assert isinstance(sent, mcp.types.CallToolResult) and sent.isError
assert ToolResult.from_mcp(sent) == result, ToolResult.from_mcp(sent).to_dict()

import asyncio, dataclasses
from mcp.server.fastmcp import FastMCP
from toolresult.adapters import for_mcp

server, Count = FastMCP("s"), dataclasses.make_dataclass("Count", [("n", int)])
server.tool(name="count")(for_mcp(lambda: Count(3), output=Count))
assert asyncio.run(server.list_tools())[0].outputSchema["required"] == ["n"]
assert asyncio.run(server.call_tool("count", {})).structuredContent == {"n": 3}
"""


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    output_of("python", "-m", "build", "--outdir", dist, ROOT)
    return {"wheel": next(dist.glob("*.whl")), "sdist": next(dist.glob("*.tar.gz")), "git": f"git+{ROOT.as_uri()}"}


@pytest.fixture
def install(tmp_path, monkeypatch):
    def new_environment(*requirements):
        monkeypatch.chdir(tmp_path)
        output_of(sys.executable, "-m", "venv", "--without-pip", "env")
        output_of("pip", "--python", "env/bin/python", "install", "--quiet", *requirements)
        return tmp_path / "env" / "bin"

    return new_environment


@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
def test_plain_install(install, sources, source):
    bin_ = install(sources[source])
    assert len(json.loads(output_of("pip", "--python", bin_ / "python", "list", "--format", "json"))) <= 12
    program = "from toolresult import *; print(to_messages('gemini', [('c', 'f', ToolResult('ok'))]))"
    assert "functionResponse" in output_of(bin_ / "python", "-c", program)
    assert "0 errors, 0 warnings" in run(bin_ / "toolresult", "validate", ROOT / "examples" / "valid").stderr
    schema = output_of(bin_ / "toolresult", "schema").strip()
    assert schema.startswith(str(bin_.parent))
    done = run(bin_ / "toolresult-gen", schema, "-d", "out")
    assert (done.returncode, "needs the codegen extra" in done.stderr) == (2, True)
    assert "version" in output_of(bin_ / "toolresult-diff", "--version")


def test_codegen_extra_validates_and_regenerates(install, sources, tmp_path):
    bin_ = install("-c", ROOT / "constraints.txt", f"{sources['wheel']}[codegen]")
    schema = output_of(bin_ / "toolresult", "schema").strip()
    assert "No issues found" in output_of(bin_ / "linkml-validate", "-s", schema, ALL_BLOCKS)
    shutil.copytree(ROOT / "schema", "schema")
    output_of(bin_ / "toolresult-gen", "schema/toolresult.yaml", "-d", ROOT / "generated", "--check")
    body = "classes: {Mine: {is_a: TextContent}}"
    (tmp_path / "mine.yaml").write_text(f"id: https://example.org/mine\nname: mine\nimports: [toolresult]\n{body}")
    output_of(bin_ / "toolresult-gen", "mine.yaml", "-d", "out")
    program = "import mine_types; print(mine_types.Mine(text='a').to_json())"
    assert output_of(bin_ / "python", "-c", program, cwd="out/python") == '{"type":"text","text":"a"}\n'


def test_users_strict_mypy_narrows_a_block(install, sources, tmp_path):
    bin_ = install(sources["wheel"])
    (tmp_path / "user.py").write_text(USER_PROGRAM)
    lines = run("mypy", "--strict", "--python-executable", bin_ / "python", "user.py").stdout.splitlines()
    assert len(lines) == 3
    assert lines[0].endswith('str"')
    assert '"ImageContent" has no attribute "text"' in lines[1]


@pytest.mark.parametrize("sdk", [["mcp==1.21.1"], ["mcp<2"]], ids=["oldest", "newest"])
def test_first_generation_of_the_sdk(install, sources, sdk):
    bin_ = install(f"{sources['wheel']}[mcp]", *sdk)
    assert output_of(bin_ / "python", "-c", OLD_SDK_PROGRAM) == ""


def test_generated_package_is_installed_alone(install, tmp_path):
    head = "id: https://example.org/mine\nname: mine\nversion: 1.2.0\nimports: [linkml:types]"
    (tmp_path / "mine.yaml").write_text(f"{head}\nclasses: {{Day: {{attributes: {{date: {{range: date}}}}}}}}")
    (tmp_path / ".gitignore").write_text("out\n*_types\n")
    output_of("toolresult-gen", tmp_path / "mine.yaml", "-d", tmp_path / "out")
    bin_ = install(tmp_path / "out" / "python")
    listed = json.loads(output_of("pip", "--python", bin_ / "python", "list", "--format", "json"))
    versions = {each["name"]: each["version"] for each in listed}
    assert (versions["mine-types"], "toolresult" in versions) == ("1.2.0", False)
    program = (
        "from mine_types import Day; print(Day.from_yaml('date: 2026-01-31').to_json(), len(Day.json_schema()) > 0)"
    )
    assert output_of(bin_ / "python", "-c", program) == '{"date":"2026-01-31"} True\n'
