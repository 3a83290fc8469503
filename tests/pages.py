"""Run the examples of a Markdown page, in order, in a copy of the project.

python   Runs, in one namespace for the page. A `text` block right after it is what it prints.
console  Each `$` line runs, and must print the lines below it, where `...` stands for any lines.
title=   The block is a file to write, or with `diff`, lines to add to a file or take out of it.

TypeScript examples need npm, so the release tests run them.
"""

import json
import re
from typing import NamedTuple

_FENCE = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
_RUN_LAST = """
import contextlib, io, json, sys
*earlier, last = json.loads(sys.argv[1])
namespace = {"__name__": "__main__"}
with contextlib.redirect_stdout(io.StringIO()):
    for code in earlier:
        exec(code, namespace)
exec(last, namespace)
"""


class Block(NamedTuple):
    language: str
    title: str
    body: str


def blocks_of(page):
    return [Block(*found) for found in _FENCE.findall(page.read_text(encoding="utf-8"))]


def run_examples(page, checkout):
    blocks, programs = blocks_of(page), []
    for block, following in zip(blocks, [*blocks[1:], Block("", "", "")], strict=True):
        if block.language == "diff":
            lines = block.body.splitlines(keepends=True)
            context = "".join(line[1:] for line in lines if not line.startswith("+"))
            checkout.edit(block.title, context, "".join(line[1:] for line in lines if not line.startswith("-")))
        elif block.title:
            (checkout.path / block.title).parent.mkdir(exist_ok=True)
            (checkout.path / block.title).write_text(block.body, encoding="utf-8")
        elif block.language == "python":
            programs.append(block.body)
            done = checkout.run("python", "-c", _RUN_LAST, json.dumps(programs))
            assert (done.stderr, done.stdout) == ("", following.body if following.language == "text" else "")
        elif block.language == "console":
            for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block.body):
                _run_command(command, expected, checkout)


def _run_command(command, expected, checkout):
    if exported := re.fullmatch(r"export (\w+)=(.*)", command):
        checkout.env[exported[1]] = exported[2]
        return
    printed = checkout.run("sh", "-c", f"exec 2>&1; {command}").stdout
    assert re.fullmatch(re.escape(expected).replace(re.escape("...\n"), r"(?:.*\n)*"), printed), (command, printed)


def tables_of(page, *header):
    """The rows of each table whose header starts with these cells, the header first, without backticks."""
    for table in re.findall(r"(?m)(?:^\|.*\n)+", page.read_text(encoding="utf-8")):
        first, _, *rest = (
            [cell.strip().replace("`", "") for cell in row.split("|")[1:-1]] for row in table.splitlines()
        )
        if tuple(first[: len(header)]) == header:
            yield first, *rest
