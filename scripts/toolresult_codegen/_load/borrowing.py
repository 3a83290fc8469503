"""Keep the names of `imports: [toolresult]` apart from the user's, so that each side's classes use their own."""

from .._names import BASE_SCHEMA
from .._problems import Problems
from .definitions import Definition, expressions_in, listed
from .sources import Source

_PREFIX = f"{BASE_SCHEMA} "
_RANGE_SECTIONS = ("classes", "enums", "types")
_KEYS_THAT_NAME_A_RANGE = ("range", "is_a", "mixins", "union_of", "typeof")


def original_name(name: str) -> str:
    """The name that a borrowed element has in our own schema."""
    return name.removeprefix(_PREFIX)


def keep_names_apart(sources: list[Source], problems: Problems) -> None:
    """Changes the definitions as an author would, so that the merged schema says the same to LinkML's tools."""
    ours = next((source.schema for source in sources if source.origin == "toolresult"), None)
    if ours is None:
        return
    theirs = [source.schema for source in sources if source.origin != "toolresult"]
    for name, slot in _gathered(theirs, "slots").items():
        if name in ours.get("slots", ()):
            _warn(problems, slot)
            _turn_into_attributes(ours, name)
            _prefer_in_subclasses(name, slot, _gathered(theirs, "classes"), ours["classes"])
    their_ranges = _gathered(theirs, *_RANGE_SECTIONS)
    for section in _RANGE_SECTIONS:
        for name in sorted(ours.get(section, {}).keys() & their_ranges.keys()):
            _warn(problems, their_ranges[name])
            _rename(ours, section, name)


def _gathered(schemas: list[Definition], *sections: str) -> dict[str, Definition]:
    definitions: dict[str, Definition] = {}
    for schema in schemas:
        for section in sections:
            definitions |= schema.get(section, {})
    return definitions


def _warn(problems: Problems, definition: Definition) -> None:
    message = f"the schema {BASE_SCHEMA} has this name too; yours holds in your classes, and its own in its classes"
    problems.warn(definition.place, message)


def _turn_into_attributes(ours: Definition, name: str) -> None:
    """A class's attribute goes before a shared slot of the same name."""
    slot = ours["slots"].pop(name)
    for cls in ours["classes"].values():
        if name in cls.get("slots", ()):
            cls.setdefault("attributes", {})[name] = slot


def _prefer_in_subclasses(
    name: str, slot: Definition, their_classes: dict[str, Definition], our_classes: dict[str, Definition]
) -> None:
    """A user's class that lists the user's slot would else inherit our attribute in its place."""
    classes = our_classes | their_classes
    for cls in their_classes.values():
        if name in cls.get("slots", ()) and _inherits_attribute(cls, name, classes):
            cls.setdefault("attributes", {}).setdefault(name, slot)


def _inherits_attribute(cls: Definition, name: str, classes: dict[str, Definition]) -> bool:
    pending = [cls]
    seen = set()
    while pending:
        child = pending.pop()
        if name in child.get("attributes", ()):
            return True
        for parent in (*listed(child, "is_a"), *listed(child, "mixins")):
            if parent in classes and parent not in seen:
                seen.add(parent)
                pending.append(classes[parent])
    return False


def _rename(ours: Definition, section: str, name: str) -> None:
    def renamed(other: str) -> str:
        return _PREFIX + name if other == name else other

    ours[section] = {renamed(other): definition for other, definition in ours[section].items()}
    for expression in expressions_in(ours):
        for key in _KEYS_THAT_NAME_A_RANGE:
            if isinstance(expression.get(key), list):
                expression[key] = [renamed(other) for other in expression[key]]
            elif key in expression:
                expression[key] = renamed(expression[key])
