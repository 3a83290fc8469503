"""Paths, media and small helpers that several test modules share."""

import base64
import csv
import functools
import io
import json
import os
import random
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import jsonschema
import pypdf
import pytest
import yaml
from PIL import Image

ROOT = Path(__file__).parents[1]
SCHEMA = ROOT / "schema" / "toolresult.yaml"
DATA = ROOT / "tests" / "data"
VALID = sorted((ROOT / "examples" / "valid").iterdir())
INVALID = sorted((ROOT / "examples" / "invalid").iterdir())
ALL_BLOCKS = ROOT / "examples" / "valid" / "ToolResultContent-all-blocks.json"
OFFICIAL = ROOT.parent / "shared" / "mcp"
REQUESTS = ROOT.parent / "shared" / "requests"
LINKML = ROOT.parent / "shared" / "linkml"
BIN = Path(sys.executable).parent

MODULES = ["toolresult", "toolresult.adapters", "toolresult.linkml", "toolresult.validation", "toolresult_types"]
APIS = ["anthropic", "openai_chat", "openai_responses", "gemini", "bedrock", "ollama"]
HOSTED_APIS = APIS[:-1]
"""Ollama takes no documents, has no limits, and its calls have no ids."""
REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]

hosted_apis = pytest.mark.parametrize("api", HOSTED_APIS)
needs_official = pytest.mark.skipif(not OFFICIAL.is_dir(), reason="MCP's own schemas are not in ../shared/mcp")


def public_schemas():
    """The main file of each schema in ../shared/linkml. Without that folder there is none, and their tests skip."""
    if not LINKML.is_dir():
        return []
    rows = csv.DictReader((LINKML / "SOURCES.tsv").read_text().splitlines(), delimiter="\t")
    return [LINKML / row["folder"] / row["main file"] for row in rows]


def png(width=1, height=1):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((width + 1) * height)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def saved(picture, format="PNG", **options):
    picture.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def noise(width, height, seed=0):
    return Image.frombytes("RGB", (width, height), random.Random(seed).randbytes(width * height * 3))


def pdf(pages=1, password=None):
    writer = pypdf.PdfWriter()
    for number in range(pages):
        writer.add_blank_page(100 + number, 100)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(buffer := io.BytesIO())
    return buffer.getvalue()


def b64(raw):
    return base64.b64encode(raw).decode()


def load(path):
    return yaml.safe_load(path.read_bytes()) if path.suffix == ".yaml" else json.loads(path.read_bytes())


PNG = png()
WAV = base64.b64decode(load(ALL_BLOCKS)["content"][2]["data"])
PDF = base64.b64decode(load(ALL_BLOCKS)["content"][4]["resource"]["blob"])
JPEG, GIF, WEBP = (saved(Image.new("RGB", (1, 1)), format) for format in ("JPEG", "GIF", "WEBP"))
MP3 = b"ID3\3\0\0\0\0\0\0\xff\xfb\x90\0" + bytes(20)
ZIP = b"PK\3\4" + bytes(26)


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def image(**fields):
    """An MCP image block."""
    return {"type": "image", "data": b64(PNG), "mimeType": "image/png", **fields}


def class_of(example):
    return example.name.partition("-")[0]


@functools.cache
def official(revision, class_name):
    """A validator for one class of MCP's own schema, or None if the revision lacks it."""
    schema = load(OFFICIAL / f"{revision}.json")
    section = "$defs" if "$defs" in schema else "definitions"
    if class_name not in schema[section]:
        return None
    return jsonschema.validators.validator_for(schema)(schema | {"$ref": f"#/{section}/{class_name}"})


def run(*command, env=None, **options):
    """Run a command of this environment, free of any `make` that started the tests."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    env = inherited | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | (env or {})
    return subprocess.run(list(map(str, command)), env=env, capture_output=True, encoding="utf-8", **options)


def output_of(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
