"""Hypothesis strategies for MCP results and for wrappers."""

from hypothesis import strategies as st

from support import JPEG, PDF, PNG, WAV, ZIP, b64
from toolresult import ToolResult

# Few words, so that an error, an output and a part often say the same.
words = st.sampled_from(["", " ", "ok", "boom", "é\n", "1", "[1]", '{"n":1}', "[no output]"])
json_values = st.recursive(
    st.none() | st.booleans() | st.sampled_from([0, 1, 1.5]) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["n", "$ref"]), inner, max_size=2),
    max_leaves=3,
)
objects = st.dictionaries(st.sampled_from(["n", "k"]), json_values, max_size=2)
raw = st.sampled_from([PNG, JPEG, WAV, PDF, ZIP, b"notes", b""])
mimes = st.sampled_from(["image/png", "IMAGE/JPG", "audio/wav", "application/pdf", "text/plain; charset=utf-8"])
names = st.sampled_from(["a.png", "b c.pdf", "dir/é%20?.txt"])
uris = st.sampled_from(["https://Example.ORG/a.png?x=1", "s3://bucket/b.pdf", "toolresult:///0/a.png", "db:"])
annotations = st.fixed_dictionaries(
    {}, optional={"audience": st.lists(st.sampled_from(["user", "assistant"]), max_size=2), "priority": st.just(0.5)}
)
our_keys = st.sampled_from(["k", "toolresult/name", "toolresult/type", "toolresult/extra", "toolresult/block"])
metas = st.dictionaries(our_keys, json_values | names | st.sampled_from(["image", "file", "text"]), max_size=2)


def shape(required, optional=None, meta=metas):
    hints = {"annotations": annotations, "_meta": meta, "vendor": json_values}
    return st.fixed_dictionaries(required, optional=hints | (optional or {}))


def tag(*tags):
    return {"type": st.sampled_from(tags)}


plain_text = st.fixed_dictionaries(tag("text") | {"text": words})
base64_text = raw.map(b64) | st.just(b64(PNG).rstrip("=") + "\n")
bodies = shape({"uri": uris, "text": words}) | shape({"uri": uris, "blob": base64_text}, {"mimeType": mimes})
blocks = st.one_of(
    plain_text,
    shape(tag("text") | {"text": words}),
    shape(tag("image", "audio") | {"data": base64_text, "mimeType": mimes}, {"name": names, "url": uris}),
    shape(tag("resource_link") | {"uri": uris, "name": names}, {"mimeType": mimes, "size": st.just(3)}),
    shape(tag("resource") | {"resource": bodies}),
)
mcp_results = st.fixed_dictionaries(
    {"content": st.lists(plain_text | blocks, max_size=4)},
    optional={"isError": st.booleans(), "structuredContent": objects | st.lists(json_values), "_meta": objects},
)

media = tag("image", "audio", "file") | {"mime": mimes}
parts = st.one_of(
    plain_text,
    shape(tag("text") | {"text": words}, meta=objects),
    shape(media | {"data": raw | raw.map(b64)}, {"name": names}, meta=objects),
    shape(media | {"url": uris}, {"name": names}, meta=objects),
)
wrappers = st.builds(
    ToolResult,
    output=json_values | objects,
    success=st.booleans(),
    error=st.none() | words,
    metadata=objects,
    content=st.lists(parts, max_size=4),
    model_output=st.none() | words | st.just({"n": 1}),
)
