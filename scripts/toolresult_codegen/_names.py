"""Python names for the names in a schema."""

import keyword
import re
import unicodedata

from linkml_runtime.utils.formatutils import camelcase

BASE_SCHEMA = "toolresult"
"""The import that stands for the installed schema."""

# A field would hide these in a generated class, and a class would hide those in the generated module.
_TAKEN_ATTRIBUTES = frozenset(
    {"from_dict", "from_json", "to_dict", "to_json", "from_yaml", "to_yaml", "json_schema", "extra"}
    | {"builtins", "classmethod", "dataclasses", "frozenset", "mro"}
)
_TAKEN_TYPES = frozenset({"Any", "ClassVar", "Literal", "Self", "TypeAlias", "ValidationError"})


def _identifier(text: str, *, prefix: str, taken: frozenset[str] = frozenset()) -> str:
    # Python compares identifiers in NFKC, so clashes must be looked for in that form.
    letters = unicodedata.normalize("NFKC", text)
    name = re.sub("_+", "_", "".join(c if f"a{c}".isidentifier() else "_" for c in letters)).strip("_")
    if not name.isidentifier():
        name = prefix + name
    return f"{name}_" if keyword.iskeyword(name) or name in taken else name


def snake_case(name: str) -> str:
    """`trackingID` gives `tracking_id`, `HTTPStatus` gives `http_status` and `userIDs` gives `user_ids`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])", "_", name).lower()


def attribute_name(slot: str) -> str:
    return _identifier(snake_case(slot), prefix="field_", taken=_TAKEN_ATTRIBUTES)


def migration_function(class_name: str) -> str:
    """The function of a migration script that gets the objects of a class."""
    return _identifier(f"migrate_{snake_case(class_name)}", prefix="")


def type_name(element: str) -> str:
    name = _identifier(camelcase(element), prefix="Type", taken=_TAKEN_TYPES)
    return name[0].upper() + name[1:]


def definition_name(element: str) -> str:
    """As in the JSON Schema that LinkML writes."""
    return str(camelcase(element))


def package_name(schema: str) -> str:
    return _identifier(f"{schema.lower()}_types", prefix="schema_")
