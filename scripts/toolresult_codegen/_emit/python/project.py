"""The `pyproject.toml` that lets the package be installed alone."""

import json
import re
from pathlib import Path

from packaging.version import InvalidVersion, Version

from ..._model import Model
from ..._names import package_name
from ..._output import signed
from ..templates import environment

_NO_VERSION = "0"


def project_file(model: Model, templates: Path) -> str:
    env = environment(templates / "python")
    env.filters["toml"] = lambda text: json.dumps(text, ensure_ascii=False)
    package = package_name(model.name)
    content = env.get_template("pyproject.toml.jinja2").render(
        package=package,
        distribution=re.sub("[^a-z0-9]+", "-", package).strip("-"),
        version=_distribution_version(model.version),
        needs_regex=model.needs_regex,
        imports_toolresult=bool(model.borrowed),
    )
    return signed(content)


def _distribution_version(version: str | None) -> str:
    try:
        return str(Version(version or _NO_VERSION))
    except InvalidVersion:
        return _NO_VERSION
