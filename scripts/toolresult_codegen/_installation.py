"""Where the generator's own files are."""

from pathlib import Path

PACKAGE = Path(__file__).parent


def default_templates() -> Path:
    """Inside the package when it is installed, and at the top of a checkout."""
    installed = PACKAGE / "templates"
    return installed if installed.is_dir() else PACKAGE.parents[1] / "templates"
