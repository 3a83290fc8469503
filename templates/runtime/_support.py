"""What the hand-written packages of toolresult use of this one, beyond its public names."""

from ._json import MAX_DEPTH, TOO_DEEP, check_json, parse, syntax_error, within, write
from ._record import Record
from ._reflection import CLASSES, ClassInfo, SlotInfo
from ._wording import describe, describe_base64, near_miss, pointer, printable, quoted, steps_of

__all__ = [
    "CLASSES",
    "MAX_DEPTH",
    "TOO_DEEP",
    "ClassInfo",
    "Record",
    "SlotInfo",
    "check_json",
    "describe",
    "describe_base64",
    "near_miss",
    "parse",
    "pointer",
    "printable",
    "quoted",
    "steps_of",
    "syntax_error",
    "within",
    "write",
]
