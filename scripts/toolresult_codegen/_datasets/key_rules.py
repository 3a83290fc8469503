"""The rules on a dataset's keys and references, and on what its classes do not check."""

from typing import Literal, NamedTuple

from toolresult_files.findings import Finding, Place


class KeyRule(NamedTuple):
    id: str
    severity: Literal["error", "warning"]
    summary: str

    def at(self, place: Place, message: str, *, is_key: bool = False) -> Finding:
        if self.severity == "error":
            return place.error(self.id, message, is_key=is_key)
        return place.warning(self.id, message, is_key=is_key)


DUPLICATE_IDENTIFIER = KeyRule(
    "duplicate-identifier",
    "error",
    "An identifier or a key is in one list twice. With `--complete`, also one identifier on two objects that differ",
)
UNIQUE_KEY = KeyRule("unique-key", "error", "Two objects of one list agree on all the slots of a unique key")
REFERENCE_CLASS = KeyRule("reference-class", "error", "A reference leads only to an object of an unrelated class")
REFERENCE_MISSING = KeyRule("reference-missing", "error", "With `--complete`, a reference leads to no object")
ID_PREFIX = KeyRule("id-prefix", "warning", "An identifier has none of its class's `id_prefixes`")
RECOMMENDED = KeyRule("recommended", "warning", "With `--recommended`, objects lack a recommended slot")
NOT_CHECKED = KeyRule("not-checked", "warning", "A value falls under a constraint that is not enforced")

KEY_RULES = (DUPLICATE_IDENTIFIER, UNIQUE_KEY, REFERENCE_CLASS, REFERENCE_MISSING, ID_PREFIX, RECOMMENDED, NOT_CHECKED)
