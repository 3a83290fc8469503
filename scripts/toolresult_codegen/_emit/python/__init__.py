"""Render the Python package."""

from pathlib import Path

from ..._model import Model, leaves
from ..._names import BASE_SCHEMA, package_name
from ..templates import environment
from ..words import described
from .faults import FaultsModule
from .module import Module
from .source import docstring, literal


def python_package(model: Model, templates: Path) -> dict[str, str]:
    """The package's source files by name."""
    module = Module(model)
    env = environment(templates / "python")
    env.filters |= {"literal": literal, "docstring": docstring, "described": described, "leaves": leaves}
    env.globals |= {
        "model": model,
        "module": module,
        "faults": FaultsModule(model),
        "use": module.expressions.use,
        "base_package": package_name(BASE_SCHEMA) if model.borrowed else None,
    }
    files = {
        name: env.get_template(f"{name}.jinja2").render()
        for name in ("__init__.py", "_classes.py", "_error.py", "_faults.py", "_reflection.py")
    }
    runtime = {path.name: path.read_text(encoding="utf-8") for path in sorted((templates / "runtime").glob("*.py"))}
    return files | runtime | {"py.typed": ""}
