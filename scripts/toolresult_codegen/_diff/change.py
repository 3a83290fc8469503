"""One change, as it is reported."""

from typing import Any, NamedTuple

from .rules import RULES


class Change(NamedTuple):
    rule: str
    element: str
    message: str

    @property
    def breaking(self) -> bool:
        return bool(RULES[self.rule].hurts)

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"breaking": self.breaking, "hurts": list(RULES[self.rule].hurts)}

    def __str__(self) -> str:
        whom = " and ".join({"python": "Python callers", "data": "stored data"}[x] for x in RULES[self.rule].hurts)
        return f"{self.element}: {f'breaks {whom}' if whom else 'note'}: {self.message} [{self.rule}]"
