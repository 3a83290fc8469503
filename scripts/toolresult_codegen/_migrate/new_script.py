"""Write the script that a migration starts from."""

from collections.abc import Sequence

from .._diff import compare
from .._model import Model
from .._names import migration_function


def new_script(old: Model, new: Model, slot_renames: Sequence[str] = (), drops: Sequence[str] = ()) -> str:
    """Python source with a function for each class that has a break."""
    breaks: dict[str, list[str]] = {}
    for change in compare(old, new, slot_renames):
        name = change.element.partition(".")[0]
        if change.breaking and name in old.classes and change.element not in drops:
            breaks.setdefault(name, []).append(str(change))
    functions = []
    for name, lines in breaks.items():
        functions.append(
            f"def {migration_function(name)}(obj):\n    {' '.join(lines)!r}\n    raise NotImplementedError\n"
        )
    return "\n\n".join(functions)
