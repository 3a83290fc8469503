"""Random values that mostly fit a JSON Schema, as seeds for mutation."""

from urllib.parse import unquote

BY_FORMAT = {"date": "2026-01-31", "date-time": "2026-01-31T09:30:00Z", "time": "09:30:00Z", "uri": "ex:a"}
BY_TYPE = {"string": ["a", "b", "ex:1"], "integer": [0, 1, 5, 50], "number": [0, 0.5, 7], "boolean": [True, False]}


def sample(schema, random, root=None, depth=0):
    root = root or schema

    def inner(part, step=1):
        return sample(part, random, root, depth + step)

    if depth > 5:  # A class may require itself.
        return None
    if "$ref" in schema:
        target = root
        for step in schema["$ref"].split("/")[1:]:
            target = target[unquote(step)]
        return inner(target, 0)
    if "const" in schema or "enum" in schema:
        return random.choice(schema.get("enum") or [schema["const"]])
    if "anyOf" in schema:
        return inner(random.choice([o for o in schema["anyOf"] if o != {"type": "null"}] or schema["anyOf"]), 0)
    if "allOf" in schema and "additionalProperties" not in schema:
        part = random.choice(schema["allOf"]) if "type" in schema else schema["allOf"][0]
        return inner(part.get("then", part), 0)
    kind = schema.get("type", "string")
    kind = kind if isinstance(kind, str) else next(name for name in kind if name != "null")
    if kind == "array":
        return [
            inner(schema["items"]) for _ in range(max(schema.get("minItems", 0), random.randrange(3) * (depth < 4)))
        ]
    if kind == "object" and isinstance(schema.get("additionalProperties"), dict):
        return {key: inner(schema["additionalProperties"]) for key in random.sample("abc", 2 * (depth < 4))}
    if kind == "object":
        properties, required = schema.get("properties", {}), schema.get("required", [])
        some = random.sample(sorted(properties), min(len(properties), random.randrange(5) * (depth < 4)))
        return {key: inner(properties[key]) for key in (*required, *some)}
    return BY_FORMAT.get(schema.get("format"), schema.get("minimum", random.choice(BY_TYPE.get(kind, [None]))))
