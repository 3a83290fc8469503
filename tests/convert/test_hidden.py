"""A marker in every hidden place, nested at random, reaches no model."""

import collections
import dataclasses
import re
from types import SimpleNamespace
from typing import Any

import attrs
import httpx
import mcp.types
import numpy as np
import pandas as pd
import pydantic
import pydantic_ai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from praisonaiagents.tools import base as theirs

from frameworks import returning
from support import APIS, PNG, b64, image, png, text
from toolresult import CallToolResult, DeliveryWarning, ToolResult, image_part, to_messages
from toolresult.adapters import for_langchain, for_mcp, for_openai_agents, for_praisonai, for_pydantic_ai
from toolresult_types import SamplingMessage, TextContent, ToolResultRecord
from vendors import media_in

MARKER, SECRET_PICTURE = "marker", png(7, 7)
FOR_USER = {"annotations": {"audience": ["user"]}}
META = {"_meta": {"k": MARKER}}
URL = f"https://example.org/{MARKER}.png"

STANDARD_BLOCKS = [
    text("ok", **META),
    image(**META),
    text(MARKER, **FOR_USER),
    image(data=b64(SECRET_PICTURE), **FOR_USER),
    {"type": "resource_link", "uri": URL, "name": MARKER, **FOR_USER},
    {"type": "resource", "resource": {"uri": "db://a", "text": MARKER}, **FOR_USER},
    {"type": "resource", "resource": {"uri": "db://a", "text": "ok", **META}},
]
BLOCKS = [
    *STANDARD_BLOCKS,
    {"type": "resource", "resource": {"uri": "db://a", "text": MARKER, **FOR_USER}},
    {"type": "resource", "resource": {"uri": "db://a", "blob": b64(SECRET_PICTURE), **FOR_USER}},
    text(MARKER, audience=["user"]),
]
PARTS = [
    *BLOCKS,
    {"type": "image_url", "image_url": {"url": URL}, **FOR_USER},
    {"type": "image_url", "image_url": {"url": URL, **FOR_USER}},
    image_part(url=URL) | FOR_USER,
]


@dataclasses.dataclass
class Box:
    inner: Any


class Model(pydantic.BaseModel):
    inner: Any


class Typed(pydantic.BaseModel):
    results: list[mcp.types.CallToolResult]


Pair = collections.namedtuple("Pair", "inner")


@attrs.define
class Attrs:
    inner: Any


class Printed:
    def __init__(self, inner):
        self.held = {"inner": inner}

    def __repr__(self):
        return f"Printed({self.held})"


class Said:
    __slots__ = ("inner",)

    def __init__(self, inner):
        self.inner = inner

    def __str__(self):
        return f"it gave {self.inner}"


class Shortened(Said):
    def __str__(self):
        return repr(self.inner)[:-2]


class Computed(pydantic.BaseModel):
    _inner: Any

    @pydantic.computed_field
    def inner(self) -> Any:
        return [self._inner]


def computed(inner):
    model = Computed()
    model._inner = inner
    return model


@pydantic.dataclasses.dataclass
class ComputedInDataclass:
    @pydantic.computed_field
    def inner(self) -> Any:
        return self._inner


def computed_in_dataclass(inner):
    holder = ComputedInDataclass()
    holder._inner = inner
    return Model(inner=holder)


def in_array(inner):
    array = np.empty(1, dtype=object)
    array[0] = inner
    return array


class Abridged(Said):
    def __str__(self):
        return str(self.inner)[:-2]


class BesideACache:
    def __init__(self, inner):
        self.cache = [[number] for number in range(5000)]
        self.calls = [{"last": [inner]}]

    def __str__(self):
        return str(self.calls[0]["last"])


WRAPS = {
    "dict": lambda inner: {"inner": inner},
    "dataclass": Box,
    "attrs": Attrs,
    "repr": Printed,
    "str": Said,
    "exception": lambda inner: ValueError("bad", inner),
    "group": lambda inner: ExceptionGroup("all", [KeyError(inner)]),
    "model": lambda inner: Model(inner=inner),
    "deque in a model": lambda inner: Model(inner=collections.deque([inner])),
    "named tuple in a model": lambda inner: Model(inner=Pair(inner)),
    "computed field": computed,
    "nested computed field": lambda inner: Model(inner=computed(inner)),
    "computed field of a dataclass": computed_in_dataclass,
    "array in an exception": lambda inner: ValueError(in_array(inner)),
    "beside a cache": BesideACache,
}


def wire(blocks):
    fields = {"content": st.lists(st.sampled_from(blocks), max_size=3).map(lambda some: [text("ok"), *some])}
    return st.fixed_dictionaries(fields, optional={"isError": st.booleans()}).map(
        lambda data: data | META | {"structuredContent": {"k": MARKER}}
    )


ours, sdks = (
    wire(BLOCKS).map(CallToolResult.from_dict),
    wire(STANDARD_BLOCKS).map(mcp.types.CallToolResult.model_validate),
)
mcp_objects = st.one_of(
    ours,
    sdks,
    (ours | sdks).map(lambda result: result.content),
    sdks.map(lambda result: Typed(results=[result])),
    st.just(SamplingMessage(role="user", content=TextContent.from_dict(text(MARKER, **FOR_USER)), meta={"k": MARKER})),
)


def holders(inner):
    secrets = st.sampled_from([MARKER, {"k": MARKER}, SimpleNamespace(_repr_png_=lambda: SECRET_PICTURE)])
    common = {"metadata": st.just({"k": MARKER}), "content": st.lists(st.sampled_from(PARTS), max_size=2)}
    results = st.one_of(
        st.builds(ToolResult, inner, **common),
        st.builds(ToolResult, secrets | inner, model_output=st.just("") | inner, **common),
        st.builds(ToolResult, st.none(), st.just(False), inner, **common),
        st.builds(ToolResult, st.just("ok"), st.just(True), inner, **common),
    )
    return st.one_of(
        results,
        results.map(lambda result: SimpleNamespace(**vars(result))),
        results.map(lambda result: ToolResultRecord.from_dict(result.to_dict())),
        st.lists(inner, min_size=1, max_size=2),
        st.builds(lambda wrap, value: WRAPS[wrap](value), st.sampled_from(list(WRAPS)), inner),
    )


@pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
@given(st.recursive(mcp_objects | st.just("ok"), holders, max_leaves=4))
def test_nothing_hidden_reaches_a_model(value):
    check_nothing_leaks(value)
    check_no_writer_leaks(value)


@pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
@pytest.mark.parametrize("wrap", WRAPS)
@settings(max_examples=10)
@given(inner=mcp_objects)
def test_no_holder_opens_an_mcp_object(wrap, inner):
    check_nothing_leaks(WRAPS[wrap](inner))


def test_holders_text_keeps_what_may_be_seen():
    (message,) = to_messages("openai_chat", [("c1", "f", Said(ToolResult(MARKER, model_output="3 rows")))])
    assert message["content"] == "it gave 3 rows"


@pytest.mark.parametrize("holder", [Shortened, Abridged, lambda inner: Said(pd.Series(in_array(inner)))])
@pytest.mark.parametrize(
    "result",
    [
        theirs.ToolResult([MARKER] * 9, model_output="ok"),
        mcp.types.CallToolResult.model_validate({"content": []} | META),
    ],
)
def test_holder_that_spells_a_result_in_its_own_way_becomes_a_note(holder, result):
    with pytest.warns(DeliveryWarning, match="may show what a result in it hides"):
        (message,) = to_messages("openai_chat", [("c1", "f", holder(result))])
    assert message["content"] == f"[an object of type {type(holder(result)).__name__} left out]"


def check_nothing_leaks(value):
    result = ToolResult.of(value)
    for route in (value, ToolResult.from_json(result.to_json()), result.to_call_tool_result()):
        for api in APIS:
            messages = to_messages(api, [("c1", "f", route)])
            assert MARKER not in str(messages)
            assert set(media_in(messages)) <= {PNG}
            assert str(messages).count("iVBOR") == (0 if api == "bedrock" else len(media_in(messages)))


def check_no_writer_leaks(value):
    result = ToolResult.of(value)
    result.mcp_original = None  # Else it is written as the server wrote it.
    written = [
        result.to_call_tool_result(),
        result.to_call_tool_result("2024-11-05"),
        result.to_tool_result_content("c"),
    ]
    wires = [each.to_dict() for each in written]
    wires += [each.model_dump(by_alias=True) for each in (result.to_mcp_sdk(), for_mcp(returning(result))())]
    texts = [str(result), repr(result), str([result]), *(str(without_meta(wire)) for wire in wires)]
    texts += [str(for_langchain(returning(value)).invoke({})), str(for_openai_agents(returning(value))())]
    texts.append(str(for_praisonai(returning(value))()))
    try:
        texts.append(str(for_pydantic_ai(returning(value))().return_value))
    except pydantic_ai.ToolFailed as failure:
        texts.append(failure.message)
    for each in texts:
        assert MARKER not in each and b64(SECRET_PICTURE) not in each
    # The wrapper puts nothing hidden into a block's _meta, which some clients show.
    assert not any(re.search(rf"(?<!'k': '){MARKER}", str(wire["content"])) for wire in wires)


def without_meta(data):
    if isinstance(data, dict):
        return {key: without_meta(value) for key, value in data.items() if key != "_meta"}
    return [*map(without_meta, data)] if isinstance(data, list) else data


class Login(pydantic.BaseModel):
    user: str = "ann"
    password: str = pydantic.Field(MARKER, exclude=True)


@dataclasses.dataclass
class Account:
    password: str = dataclasses.field(default=MARKER, repr=False)


def test_field_that_is_kept_out_of_a_repr_is_not_sent_as_structured_content():
    sent = ToolResult(Account()).to_call_tool_result()
    assert (sent.structured_content, ToolResult.from_mcp(sent).output) == (None, {"password": MARKER})
    assert MARKER not in for_mcp(returning(Account()))().model_dump_json()


@pytest.mark.parametrize(
    "output",
    [
        httpx.ConnectError(f"No route to {URL}"),
        Login(),
        [Model(inner=Login())],
        theirs.ToolResult(MARKER, model_output="ok"),
    ],
)
def test_str_and_repr_show_no_more_of_an_output_than_a_model_sees(output):
    assert MARKER not in str(ToolResult(output)) + repr(ToolResult(output)) + repr(ToolResult(None, False, output))
