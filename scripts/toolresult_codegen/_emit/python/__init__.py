"""Render the Python package."""

import ast
import textwrap
from pathlib import Path

import jinja2

from ..._model import Model, leaves
from ..._names import BASE_SCHEMA, package_name, type_name
from .expressions import literal
from .module import PythonModule

_WIDTH = 120


def python_package(model: Model, templates: Path) -> dict[str, str]:
    """The package's source files by name."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates / "python"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"literal": literal, "docstring": docstring, "type_name": type_name, "leaves": leaves}
    context = {
        "model": model,
        "module": PythonModule(model),
        "base_package": package_name(BASE_SCHEMA) if model.borrowed else None,
    }
    body = environment.get_template("definitions.py.jinja2").render(context)
    used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    borrowed = sorted(used & {type_name(name) for name in model.borrowed})
    files = {
        name: environment.get_template(f"{name}.jinja2").render(context, body=body, used=used, borrowed=borrowed)
        for name in ("__init__.py", "_classes.py", "_error.py", "_reflection.py")
    }
    for name, source in files.items():
        ast.parse(source, name)
    runtime = {path.name: path.read_text(encoding="utf-8") for path in sorted((templates / "runtime").glob("*.py"))}
    return files | runtime | {"py.typed": ""}


def docstring(text: str, indent: int = 0) -> str:
    """A docstring literal whose lines after the first are indented."""
    escaped = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text.replace("\\", "\\\\"))
    if escaped.endswith('"') or '"""' in escaped:
        escaped = escaped.replace('"', '\\"')
    wrapper = textwrap.TextWrapper(_WIDTH - indent - 6, break_long_words=False, break_on_hyphens=False)
    lines = [line for paragraph in escaped.split("\n") for line in wrapper.wrap(paragraph) or [""]]
    if len(lines) == 1:
        return f'"""{lines[0]}"""'
    return textwrap.indent("\n".join([f'"""{lines[0]}', *lines[1:], '"""']), " " * indent).lstrip()
