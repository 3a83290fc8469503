"""The arrays and tables of NumPy and pandas as plain data. Neither library is imported."""

from typing import Any

from .objects import by_unique_name


def from_numpy(value: Any) -> Any:
    kind = value.dtype.kind
    if value.dtype.names:
        return list(value) if value.ndim else {name: value[name] for name in value.dtype.names}
    if kind == "f" and value.dtype.itemsize != 8:
        return value.astype(str).astype(float).tolist()  # Else a float32 0.1 gains eight digits.
    if kind in "mM" and value.dtype.name.endswith(("ns]", "ps]", "fs]", "as]")):
        return value.astype(f"{kind}8[us]").tolist()  # Else it becomes a bare count.
    if kind == "c" and not value.ndim:
        return str(value)
    return value.tolist()


def _cells(column: Any) -> Any:
    return from_numpy(column.to_numpy()) if str(column.dtype) in ("float16", "float32") else column.tolist()


def _has_labels(index: Any) -> bool:
    """Whether the index says more than the rows' positions, 0 to n-1."""
    if any(name is not None for name in index.names):
        return True
    if len(index) == 0:
        return False
    return index.dtype.kind not in "iu" or index.hasnans or index.tolist() != list(range(len(index)))


def _index_columns(frame: Any) -> list[tuple[Any, Any]]:
    """The name and the cells of each level of an index that has labels."""
    if not _has_labels(frame.index):
        return []
    columns = []
    for level, name in enumerate(frame.index.names):
        if name is None:
            # As in reset_index, a column that is called "index" keeps its name.
            name = f"level_{level}" if "index" in frame.columns else "index"
        columns.append((name, frame.index.get_level_values(level).tolist()))
    return columns


def from_pandas_frame(frame: Any) -> Any:
    columns = [(name, _cells(column)) for name, column in frame.items()]
    # An index may repeat a column. They are compared as text, since a NaN equals nothing.
    labels = [label for label in _index_columns(frame) if repr(label) not in map(repr, columns)]
    table = by_unique_name(labels + columns)
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def _can_be_keys(index: Any) -> bool:
    """Whether the labels still differ in JSON, where 404 is "404" and every kind of gap is null."""
    if index.nlevels > 1 or not index.is_unique or index.isna().sum() > 1:
        return False
    labels = index.tolist()
    if any(isinstance(label, bytes) for label in labels):
        return False
    return len(set(map(str, labels))) == len(labels)


def from_pandas_series(series: Any) -> Any:
    if not _has_labels(series.index):
        return _cells(series)
    if _can_be_keys(series.index):
        return dict(zip(series.index.tolist(), _cells(series), strict=True))
    return series.to_frame("value" if series.name is None else series.name)
