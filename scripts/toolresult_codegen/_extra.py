"""The check that the generator's libraries are installed."""

import importlib.util

_MODULES = ("linkml_runtime", "jinja2", "jsonschema", "packaging", "platformdirs")


def require_extra(what: str) -> None:
    if not all(importlib.util.find_spec(name) for name in _MODULES):
        raise ImportError(f'{what} needs the codegen extra: in a clone of toolresult, pip install ".[codegen]"')
