"""The one error that the classes raise for bad data."""

from ._wording import printable


class ValidationError(ValueError):
    """Data does not fit the schema.

    `path` is the JSON Pointer of the faulty field, or "" for the whole value.
    `message` says what was expected and what was found.
    """

    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message, path)
        self.message = message
        self.path = path

    def __str__(self) -> str:
        return f"{printable(self.path, 200)}: {self.message}" if self.path else self.message
