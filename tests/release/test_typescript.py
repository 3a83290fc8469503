"""The generated TypeScript under `tsc --strict`, beside MCP's own SDK and Ajv."""

import itertools
import json
import shutil

import pytest

from pages import blocks_of
from support import DATA, INVALID, ROOT, VALID, class_of, load, output_of, public_schemas, run
from toolresult_codegen._emit.typescript import typescript
from toolresult_codegen._load import load as load_schema

pytestmark = pytest.mark.release
PACKAGES = ["typescript@5", "@modelcontextprotocol/sdk@1", "zod@4", "ajv@8", "ajv-formats@3"]
OPTIONS = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022", "--resolveJsonModule"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("typescript")
    (folder / "package.json").write_text('{"type": "module"}')
    output_of("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", *PACKAGES)
    shutil.copy(ROOT / "generated" / "typescript" / "toolresult.ts", folder)
    shutil.copy(ROOT / "generated" / "jsonschema" / "toolresult.schema.json", folder)
    return folder


@pytest.fixture
def errors(project):
    """What tsc says of these files, by name. An `@ts-expect-error` above a line without an error is one too."""

    def compile_files(files):
        for name, source in files.items():
            (project / name).write_text(source, encoding="utf-8")
        done = run(project / "node_modules" / ".bin" / "tsc", *OPTIONS, "--outDir", "out", *files, cwd=project)
        assert (done.returncode == 0) == (done.stdout == ""), done.stderr
        return done.stdout

    return compile_files


def types_of(schema):
    return typescript(load_schema(schema), ROOT / "templates")


def values(module, cases):
    """A file that assigns each value to its type, and expects an error at those that do not fit."""
    lines = [f'import type * as types from "./{module}.js";']
    for number, (type_, value, fits) in enumerate(cases):
        if not fits:
            lines.append("// @ts-expect-error")
        lines.append(f"export const value{number}: types.{type_} = {json.dumps(value)};")
    return "\n".join(lines)


def test_valid_examples_compile_and_an_image_without_data_does_not(errors):
    cases = [(class_of(path), load(path), True) for path in VALID]
    cases.append(("CallToolResult", {"content": [{"type": "image", "mimeType": "image/png"}]}, False))
    cases.append(("Annotations", {"audience": ["nobody"]}, False))
    assert errors({"examples.ts": values("toolresult", cases)}) == ""


def test_result_of_the_sdk_is_one_of_ours_and_known_fields_keep_their_types(errors):
    source = """
    import type { CallToolResult as Theirs } from "@modelcontextprotocol/sdk/types.js";
    import type { CallToolResult, TextContent } from "./toolresult.js";

    export const ours = (theirs: Theirs): CallToolResult => theirs;
    export const text = (block: TextContent): string => block.text;
    // @ts-expect-error
    export const vendor = (block: TextContent): string => block.vendor;
    // @ts-expect-error
    export const rows = (result: CallToolResult) => result.structuredContent.rows;
    """
    assert errors({"sdk.ts": source}) == ""


def test_dictionaries_families_and_arrays(errors):
    shelves = {"a": 30, "b": {"height": 40}, "c": {"code": "c"}, "d": None}
    library = [("Library", {"shelves": shelves, "plan": [[1], [2, 3]]}, True)]
    library += [("Library", {"shelves": {"a": "tall"}}, False), ("Library", {"books": {"1": None}}, False)]
    tours = [("Tour", load(DATA / "tour.json"), True), ("AnyVehicle", {"kind": "Boat"}, False)]
    files = {f"{name}.ts": types_of(DATA / f"{name}.yaml") for name in ("library", "shipping")}
    assert errors(files | {"a.ts": values("library", library), "b.ts": values("shipping", tours)}) == ""


def test_text_of_a_schema_stays_text(errors, tmp_path):
    hostile = "*/ export const a: number = ''; /* \u2028 @ts-nocheck\n@deprecated {@link B} \\"
    slots = {hostile: {"description": hostile, "deprecated": hostile, "range": "Nested"}}
    classes = {"Array": {"description": hostile, "attributes": slots}, "Empty": {}}
    enums = {"Nested": {"permissible_values": {hostile: {"deprecated": hostile}}}}
    (schema := tmp_path / "a.yaml").write_text(
        json.dumps({"id": "a:b", "name": "a", "classes": classes, "enums": enums})
    )
    source = types_of(schema)
    assert source.count(" @deprecated") == 1
    assert (
        errors(
            {"hostile.ts": source, "c.ts": values("hostile", [("Nested", hostile, True), ("Empty", {"a": 1}, False)])}
        )
        == ""
    )


def test_output_of_every_shared_schema_compiles(errors):
    schemas = [*(DATA / "schemas").iterdir(), *public_schemas()]
    assert errors({f"schema{number}.ts": types_of(schema) for number, schema in enumerate(schemas)}) == ""


def test_examples_of_the_manual_print_what_it_says(errors, project):
    blocks = blocks_of(ROOT / "docs" / "typescript.md")
    examples = [pair for pair in itertools.pairwise(blocks) if pair[0].language == "typescript"]
    assert errors({program.title: program.body for program, _ in examples}) == ""
    printed = [output_of("node", project / "out" / program.title.replace(".ts", ".js")) for program, _ in examples]
    assert printed == [output.body for _, output in examples] != []


def test_ajv_gives_the_verdicts_of_the_examples(project):
    cases = [(class_of(path), load(path)) for path in (*VALID, *INVALID)]
    program = f"""
    const ajv = new (require("ajv/dist/2019").Ajv2019)({{strict: false}});
    ajv.addSchema(require("./toolresult.schema.json"), "ours");
    console.log(JSON.stringify({json.dumps(cases)}.map(([name, data]) => ajv.validate(`ours#/$defs/${{name}}`, data))));
    """
    verdicts = json.loads(output_of("node", "--input-type=commonjs", input=program, cwd=project))
    assert verdicts == [True] * len(VALID) + [False] * len(INVALID)
