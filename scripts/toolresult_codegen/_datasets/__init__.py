"""Check files against any LinkML schema. Nothing is searched, and our rules on tool results do not apply."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from .._installation import require_extra
from .options import CannotJoin, DatasetOptions, UnusableSchema, unusable

if TYPE_CHECKING:
    from .dataset import Dataset

__all__ = ["CannotJoin", "DatasetOptions", "UnusableSchema", "dataset_for"]


def dataset_for(
    schema: Path, options: DatasetOptions, before_generating: Callable[[], object] = lambda: None
) -> "Dataset":
    """Raises ImportError without the codegen extra, and UnusableSchema."""
    require_extra("checking against a schema")
    from .._cache import package_for
    from .._problems import SchemaError
    from .dataset import Dataset

    try:
        package = package_for(schema, options.importmap, before_generating)
    except SchemaError as error:
        raise unusable(*error.args) from None
    return Dataset(schema, package, options)
