"""Random documents in many styles get random edits. The text must read as the edited data, and keep its comments."""

import copy
import itertools
import json
import random
import re

import pytest
import yaml

from toolresult_codegen._migrate.json_edits import edited_json
from toolresult_codegen._migrate.yaml_edits import edited_yaml
from toolresult_types._yaml import parse

SPELLINGS = [
    "1",
    "1.0",
    "true",
    "1.50",
    "0x1F",
    "~",
    "word",
    "two words",
    "'it''s'",
    '"\\u00e9 # no"',
    "é😀",
    "[]",
    "{}",
]
NEW_VALUES = [1, 1.0, True, None, 1e22, "08540", "no", "2026-01-02", "", "a: b", "a, b", "x\ny\n", " #", "\x85", "<<"]
NEW_VALUES += [[], {}, [1, [2]], {"p": {"q": ["r"]}}, [{"p": 1, "q": 2}]]


class Author:
    """Writes a YAML document. Each key is different, and the comments of a key have its name."""

    def __init__(self, chance, *, has_anchors):
        self.chance = chance
        self.numbers = itertools.count()
        self.has_anchors = has_anchors
        self.anchors = []
        self.mappings = []

    def sometimes(self, text):
        return text if self.chance.random() < 0.3 else ""

    def comment(self, name):
        return self.sometimes(f"  # {name} c{next(self.numbers)};")

    def document(self):
        body = self.block(0, 3, is_mapping=self.chance.random() < 0.7)
        text = self.sometimes("# top c;\n") + self.sometimes("---\n") + body + self.sometimes("# top end;\n")
        if self.sometimes("no last line break"):
            text = text.removesuffix("\n")
        return text.replace("\n", self.chance.choice(["\n", "\r\n"]))

    def block(self, column, depth, *, is_mapping):
        text = ""
        indent = " " * column
        if is_mapping and self.mappings and self.sometimes("merge"):
            text += f"{indent}<<: *{self.chance.choice(self.mappings)}\n"
        for _ in range(self.chance.randint(1, 4)):
            name = f"k{next(self.numbers)}" if is_mapping else "item"
            text += self.sometimes("\n") + self.sometimes(f"{indent}# {name} c{next(self.numbers)};\n")
            head = self.chance.choice([f"{name}:", f"'{name}':"]) if is_mapping else "-"
            text += indent + head + self.value(name, column, depth)
        return text

    def value(self, name, column, depth):
        anchor = f"a{next(self.numbers)}" if self.has_anchors and self.sometimes("anchor") else ""
        mark = f" &{anchor}" if anchor else ""
        comment = self.comment(name)
        inner = " " * (column + 2)
        kind = self.chance.choice(["scalar", "text", "flow", "alias"] + ["mapping", "list"] * depth)
        if kind == "alias" and self.anchors:
            return f" *{self.chance.choice(self.anchors)}{comment}\n"
        if kind in ("mapping", "list"):
            step = self.chance.choice([0, 2] if kind == "list" and name != "item" else [2, 4])
            block = self.block(column + step, depth - 1, is_mapping=kind == "mapping")
            text = f"{mark}{comment}\n{block}"
            if name == "item" and not mark + comment and block.lstrip(" ")[0] not in "#\n":
                text = block[column + 1 :]
        elif kind == "text":
            header = self.chance.choice(["|", ">-", "|+", "|2"])
            block = f" {header}{comment}\n{inner}one\n\n{inner} # two\n"
            others = [f" one\n{inner}two{comment}\n", f"{comment}\n{inner}a, b\n", f"{comment}\n"]
            text = mark + self.chance.choice([block, block, *others])
        else:
            text = f"{mark} {self.flow(inner, 2 if kind == 'flow' else 0)}{comment}\n"
        if anchor:
            self.anchors.append(anchor)
            self.mappings += [anchor] * (kind == "mapping")
        return text

    def flow(self, indent, depth):
        if not depth or self.sometimes("scalar"):
            return self.chance.choice(SPELLINGS)
        opening, closing = self.chance.choice(["[]", "{}"])
        is_spread = self.sometimes("a line for each")
        text = opening
        for left in reversed(range(self.chance.randint(1, 3))):
            name = f"k{next(self.numbers)}" if opening == "{" else "item"
            key = f"{name}: " if opening == "{" else ""
            entry = key + self.flow(indent + " ", depth - 1) + ("," if left else self.sometimes(","))
            text += f"\n{indent}{entry}{self.comment(name)}" if is_spread else f"{entry} "
        return text + (f"\n{indent}" if is_spread else "") + closing


class Traced:
    """A value that knows where it stood. `content` is a scalar, or a list or dict of more of these."""

    def __init__(self, value, path=None):
        self.path = path
        self.content = value
        if isinstance(value, dict | list):
            self.content = copy.copy(value)
            for step in steps_in(value):
                self.content[step] = Traced(value[step], None if path is None else (*path, step))

    def walk(self, path=()):
        yield path, self
        for step in steps_in(self.content):
            yield from self.content[step].walk((*path, step))

    def data(self):
        data = copy.copy(self.content)
        for step in steps_in(data):
            data[step] = data[step].data()
        return data


def steps_in(value):
    if isinstance(value, dict):
        return list(value)
    return list(range(len(value))) if isinstance(value, list) else []


def holding(content, path=None):
    traced = Traced(None, path)
    traced.content = content
    return traced


def insert(chance, root, value):
    target = chance.choice([item.content for _, item in root.walk() if isinstance(item.content, dict | list)])
    if isinstance(target, dict):
        target[f"new{chance.randrange(10**9)}"] = value
    else:
        target.insert(chance.randint(0, len(target)), value)


def edit(chance, root):
    places = [(item.content, step) for _, item in root.walk() for step in steps_in(item.content)]
    kind = chance.choice(["add", "remove", "move", "copy", "replace", "rename", "wrap", "unwrap", "convert", "shuffle"])
    if kind == "add" or not places:
        insert(chance, root, Traced(chance.choice(NEW_VALUES)))
        return
    parent, step = chance.choice(places)
    value = parent[step]
    inner = [value.content[step] for step in steps_in(value.content)]
    if kind == "remove":
        del parent[step]
    elif kind == "move":
        insert(chance, root, parent.pop(step))
    elif kind == "copy":
        insert(chance, root, copy.deepcopy(value))
    elif kind == "replace":
        parent[step] = Traced(chance.choice(NEW_VALUES))
    elif kind == "rename" and isinstance(parent, dict):
        parent[f"new{chance.randrange(10**9)}"] = parent.pop(step)
    elif kind == "wrap":
        parent[step] = holding(chance.choice([[value], {"value": value, "unit": Traced("m")}]))
    elif kind == "unwrap" and inner:
        parent[step] = inner[0]
    elif kind == "convert" and isinstance(value.content, dict):
        value.content = inner
    elif kind == "convert" and inner:
        value.content = {f"new{index}": item for index, item in enumerate(inner)}
    elif isinstance(parent, list):
        chance.shuffle(parent)


def edited(chance, old):
    """The new data, and the old path for each new one."""
    root = Traced(old, ())
    for _ in range(chance.randint(1, 5)):
        edit(chance, root)
    return root.data(), {path: item.path for path, item in root.walk()}


def exactly(data):
    return json.dumps(data, sort_keys=True)


def unknown(path):
    return None


def check_yaml(seed):
    chance = random.Random(seed)
    has_anchors = seed % 2
    text = Author(chance, has_anchors=has_anchors).document()
    old = parse(text)
    new, origins = edited(chance, old)
    assert edited_yaml(text, old, copy.deepcopy(old), unknown) == text
    assert exactly(parse(edited_yaml(text, old, new, unknown))) == exactly(new)
    result = edited_yaml(text, old, new, origins.get)
    assert exactly(parse(result)) == exactly(new)
    assert exactly(yaml.safe_load(result)) == exactly(new)
    if "\r\n" in text:
        assert "\n" not in result.replace("\r\n", "")
    staying = {"top"} | {path[-1] for path in origins.values() if path}
    old_paths = [path for path in origins.values() if path]
    has_copies = has_anchors or len(old_paths) > len(set(old_paths))
    for comment, name in re.findall(r"(# (\w+) \w+;)", text):
        if name in staying:
            assert comment in result
        if not has_copies:
            assert result.count(comment) <= 1


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_yaml_reads_as_the_new_data_and_keeps_its_comments(first_seed):
    for seed in range(first_seed, first_seed + 100):
        check_yaml(seed)


@pytest.mark.parametrize("seed", range(50))
def test_key_added_to_yaml_leaves_every_line_as_it_was(seed):
    text = Author(random.Random(seed), has_anchors=True).block(0, 3, is_mapping=True)
    old = parse(text)
    assert edited_yaml(text, old, old | {"added": 1}, unknown) == text + "added: 1\n"


@pytest.mark.parametrize("style", [{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}])
def test_json_reads_as_the_new_data_and_keeps_its_style(style):
    for seed in range(60):
        chance = random.Random(seed)
        old = parse(Author(chance, has_anchors=False).block(0, 3, is_mapping=True))
        text = json.dumps(old, ensure_ascii=False, **style)
        new, origins = edited(chance, old)
        for origin_of in (origins.get, unknown):
            result = edited_json(text, old, new, origin_of)
            assert exactly(json.loads(result)) == exactly(new)
            assert result == json.dumps(json.loads(result), ensure_ascii=False, **style)
