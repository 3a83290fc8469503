"""Check `structuredContent` against a tool's `outputSchema`, as strict clients do."""

import itertools
import re
from typing import Any, NoReturn

from toolresult_types._support import pointer

_MOST_FAULTS = 5
_DURATION = re.compile(r"P(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?)", re.ASCII)


def _is_duration(text: str) -> bool:
    """RFC 3339 lets no unit be skipped. Pydantic writes PT1H2S, and ajv, the TypeScript SDK's validator, takes it."""
    return _DURATION.fullmatch(text) is not None and not text.endswith(("P", "T"))


def _refuse_to_fetch(uri: str) -> NoReturn:
    raise ValueError("other files are not fetched")


class OutputSchema:
    """Raises ValueError for what is no JSON Schema, or refers to another file."""

    def __init__(self, schema: dict[str, Any]) -> None:
        import jsonschema_rs

        try:
            # The mask keeps values out of the messages, since an output may be huge or hidden.
            self._validator = jsonschema_rs.validator_for(
                schema,
                formats={"duration": _is_duration},
                validate_formats=True,
                retriever=_refuse_to_fetch,
                mask="the value",
            )
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            raise ValueError(str(error).partition("\n")[0]) from None

    def faults(self, data: Any) -> list[tuple[str, str]]:
        """The first few, as (path, message)."""
        errors = itertools.islice(self._validator.iter_errors(data), _MOST_FAULTS)
        return [(pointer(*error.instance_path), error.message) for error in errors]
