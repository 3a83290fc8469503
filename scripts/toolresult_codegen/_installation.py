"""Where the generator's own files are, and whether its libraries are installed."""

import importlib.util
from pathlib import Path

PACKAGE = Path(__file__).parent
_MODULES = ("linkml_runtime", "jinja2", "jsonschema", "packaging", "platformdirs", "python_calamine", "regex")


def default_templates() -> Path:
    """Inside the package when it is installed, and at the top of a checkout."""
    installed = PACKAGE / "templates"
    return installed if installed.is_dir() else PACKAGE.parents[1] / "templates"


def require_extra(what: str) -> None:
    if not all(importlib.util.find_spec(name) for name in _MODULES):
        raise ImportError(f'{what} needs the codegen extra: in a clone of toolresult, pip install ".[codegen]"')
