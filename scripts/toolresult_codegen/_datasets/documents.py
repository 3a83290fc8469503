"""Take a JSON or YAML record as LinkML's own tools write it."""

from typing import TYPE_CHECKING, Any

from toolresult_files.findings import Place
from toolresult_files.positions import YamlSource
from toolresult_types._support import steps_of

if TYPE_CHECKING:
    from .._cache import Package


def as_record(data: Any, place: Place, package: "Package", class_name: str) -> Any:
    """The data without a top-level `@type` that names the class, and with YAML 1.1's readings where 1.2's do not fit.

    `data` is never changed, and is itself the result if nothing applies.
    """
    target = package.faults.targets[class_name]
    data = target.without_type(data)
    if not isinstance(place.source, YamlSource):
        return data
    from toolresult_types._yaml_1_1 import fitted  # JSON files should not wait for PyYAML's import.

    to_record = [] if place.item is None else [str(place.item)]
    _, node = place.source.nodes_at([*to_record, *steps_of(place.path)])
    return fitted(data, node, place.source.children_of, target.faults)
