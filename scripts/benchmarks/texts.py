"""Texts of each kind that tools return, in two sets with nothing in common: one to fit to, and one to measure on.

Prose, code, HTML and some JSON are files of Python, of the installed packages and of the system's documentation. Other
languages are the system's translations of its programs. The rest is made up, from a seed.
"""

import base64
import csv
import gettext
import io
import json
import random
import sysconfig
import uuid
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_LENGTH = 6000
_TEXTS_OF_A_KIND = 60
_PACKAGES = Path(sysconfig.get_path("purelib"))
_DOCUMENTATION = Path("/usr/share/doc")
_TRANSLATIONS = Path(gettext.bindtextdomain("messages"))
_LANGUAGES = ["ar", "de", "el", "es", "fr", "he", "hi", "it", "ja", "ko", "pl", "ru", "th", "tr", "uk", "vi", "zh_CN"]
_WORDS = [
    "order",
    "paid",
    "pending",
    "Berlin",
    "Lisbon",
    "invoice",
    "north",
    "blue",
    "refund",
    "widget",
    "Alice",
    "Tanaka",
    "shipped",
    "retry",
    "cache",
]


def _is_for_fitting(name: str) -> bool:
    return zlib.crc32(name.encode()) % 2 == 0


def _from_files(folder: Path, pattern: str, for_fitting: bool) -> list[str]:
    paths = [path for path in sorted(folder.glob(pattern)) if path.is_file() and path.stat().st_size > _LENGTH]
    paths = [path for path in paths if _is_for_fitting(str(path.relative_to(folder))) == for_fitting]
    chance = random.Random(0)
    chance.shuffle(paths)
    passages = []
    for path in paths[:_TEXTS_OF_A_KIND]:
        text = path.read_text("utf-8", "replace")
        start = chance.randint(0, max(0, len(text) - _LENGTH))
        passages.append(text[start : start + _LENGTH])
    return passages


def _translated(language: str, for_fitting: bool) -> Iterator[str]:
    for folder in {_TRANSLATIONS, Path("/usr/share/locale")}:
        for path in sorted(folder.glob(f"{language}/LC_MESSAGES/*.mo")):
            # Lists of countries and currencies are no running text.
            if _is_for_fitting(path.name) == for_fitting and not path.name.startswith("iso"):
                try:
                    catalog = vars(gettext.GNUTranslations(io.BytesIO(path.read_bytes())))["_catalog"]
                except ValueError:  # Python cannot read some old headers.
                    continue
                text = "\n".join(message for key, message in catalog.items() if key)
                if len(text) > _LENGTH:
                    yield text[-_LENGTH:]


def _cell_makers(chance: random.Random) -> dict[str, Callable[[], Any]]:
    makers: dict[str, Callable[[], Any]] = {
        "id": lambda: chance.randrange(10**6),
        "uuid": lambda: str(uuid.UUID(int=chance.getrandbits(128))),
        "price": lambda: round(chance.uniform(0, 500), 2),
        "score": chance.random,
        "status": lambda: chance.choice(_WORDS),
        "description": lambda: " ".join(chance.choices(_WORDS, k=5)),
        "created_at": lambda: f"2026-0{chance.randint(1, 9)}-{chance.randint(10, 28)}T10:{chance.randint(10, 59)}:00Z",
        "commit": lambda: chance.randbytes(20).hex(),
        "address": lambda: ".".join(str(chance.randrange(256)) for _ in range(4)),
        "path": lambda: "/" + "/".join(chance.choices(_WORDS, k=3)).lower(),
        "isActive": lambda: chance.random() < 0.5,
        "email": lambda: f"{chance.choice(_WORDS).lower()}{chance.randrange(999)}@example.org",
    }
    return dict(chance.sample(sorted(makers.items()), chance.randint(3, 6)))


def _rows(chance: random.Random) -> list[dict[str, Any]]:
    makers = _cell_makers(chance)
    return [{name: make() for name, make in makers.items()} for _ in range(150)]


def _json(chance: random.Random) -> str:
    layout: dict[str, Any] = chance.choice([{}, {"indent": 2}, {"separators": (",", ":")}])
    return json.dumps(_rows(chance), **layout)


def _csv(chance: random.Random) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(row.values() for row in _rows(chance))
    return text.getvalue()


def _log(chance: random.Random) -> str:
    lines = []
    for row in _rows(chance):
        time = f"2026-03-14 09:{chance.randint(10, 59)}:{chance.randint(10, 59)},{chance.randint(100, 999)}"
        facts = " ".join(f"{name}={value}" for name, value in row.items())
        lines.append(f"{time} {chance.choice(['INFO', 'DEBUG', 'WARNING'])} [app.worker] handled {facts}")
    return "\n".join(lines)


def _numbers(chance: random.Random) -> str:
    digits = chance.randint(1, 12)
    scale = chance.choice([1, 1, 100])
    numbers = [chance.randrange(10**digits) for _ in range(1500)]
    return chance.choice([",", ", ", " ", "\n"]).join(str(each if scale == 1 else each / scale) for each in numbers)


def _base64(chance: random.Random) -> str:
    return base64.b64encode(chance.randbytes(_LENGTH)).decode()


def _chat(chance: random.Random) -> str:
    marks = "\U0001f600\U0001f680\U0001f389\U0001f4e6\U0001f41b\u2705\u274c\u2192\u2014"
    pieces = []
    for _ in range(1000):
        if chance.random() < 0.7:
            pieces.append(chance.choice(_WORDS))
        else:
            pieces.append("".join(chance.choices(marks, k=chance.randint(1, 3))))
    return " ".join(pieces)


def texts(*, for_fitting: bool) -> dict[str, list[str]]:
    """By their kind. A language that the system has no translations for is left out."""
    chance = random.Random(int(for_fitting))

    def made(make: Callable[[random.Random], str]) -> list[str]:
        return [make(chance)[:_LENGTH] for _ in range(_TEXTS_OF_A_KIND)]

    by_kind = {
        "Prose": _from_files(_PACKAGES, "*.dist-info/METADATA", for_fitting),
        "Licences": _from_files(_DOCUMENTATION, "*/copyright", for_fitting),
        "JavaScript": _from_files(_PACKAGES, "**/*.js", for_fitting),
        "Python": _from_files(Path(sysconfig.get_path("stdlib")), "*.py", for_fitting),
        "JSON files": _from_files(_PACKAGES, "botocore/data/*/*/*.json", for_fitting),
        "JSON rows": made(_json),
        "CSV": made(_csv),
        "HTML": _from_files(_DOCUMENTATION, "**/*.html", for_fitting),
        "Logs": made(_log),
        "Numbers": made(_numbers),
        "Base64": made(_base64),
        "Words and emoji": made(_chat),
        "Other languages": [text for name in _LANGUAGES for text in list(_translated(name, for_fitting))[:5]],
    }
    return {kind: found for kind, found in by_kind.items() if found}
