"""Problems of a call's id. An id is never changed, since it must match the call's."""

from .._apis.api import Terms


def id_fault(terms: Terms, call_id: str, earlier: set[str]) -> str | None:
    """The id is added to the `earlier` ones."""
    if call_id and call_id in earlier:
        return "its id is that of an earlier result too, which the API may refuse"
    earlier.add(call_id)
    if terms.call_id and not terms.call_id.fullmatch(call_id):
        return f"the API refuses an id that does not match {terms.call_id.pattern}"
    return None
