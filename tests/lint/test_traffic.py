import json

import pytest

from support import text
from toolresult.validation import validate

BAD = {"content": [text(5)]}


def request(method, number=1, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def response(result, number=1):
    return {"jsonrpc": "2.0", "id": number, "result": result}


def faults(*messages):
    """The findings on traffic that ends with one good answer, so that there is something to check."""
    found = validate([*messages, response({"content": []}, "last")])
    return [(finding.record, finding.path) for finding in found]


def test_answer_to_a_tool_call_is_checked():
    assert faults(request("tools/call"), response({})) == [(2, "/result/content")]


def test_response_without_its_request_is_checked_if_it_has_content():
    assert faults(response(BAD), response({"tools": []}, 2)) == [(1, "/result/content/0/text")]


@pytest.mark.parametrize(
    "answer",
    [
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32602, "message": "no such tool"}},
        response({"resultType": "input_required", "inputRequests": {}}),
        response({"task": {"taskId": "t1"}}),
        response({"resultType": "task", "taskId": "t1"}),
    ],
)
def test_answer_that_is_no_result_is_passed_over(answer):
    assert faults(request("tools/call"), answer) == []


def test_answer_to_another_method_is_passed_over():
    assert faults(request("elicitation/create"), response({"action": "accept", "content": {"a": 1}})) == []


def test_messages_of_a_sampling_request_are_checked():
    use = {"role": "assistant", "content": {"type": "tool_use", "id": "c1", "name": "f", "input": {}}}
    sampling = request("sampling/createMessage", messages=[{"role": "system", "content": text("a")}, use])
    assert faults(sampling) == [(1, "/params/messages/0/role"), (1, "/params/messages/1/content/id")]


def test_both_sides_may_use_the_same_id():
    reply = {"role": "assistant", "content": text("a"), "model": "m"}
    traffic = [request("tools/call"), request("sampling/createMessage", messages=[]), response(reply), response({})]
    assert faults(*traffic) == [(4, "/result/content")]


def test_ids_of_different_types_differ():
    assert faults(request("tools/call", 1), response({}, "1"), request("tools/call", [1])) == []


@pytest.mark.parametrize("answer", [{"action": "accept", "content": {"a": 1}}, {"action": "decline"}])
@pytest.mark.parametrize("asked", [[request("elicitation/create")], []], ids=["both sides", "its request is missing"])
def test_elicitations_answer_is_no_result_though_it_has_the_calls_id(asked, answer):
    traffic = [request("tools/call"), *asked, response(answer), response({})]
    assert faults(*traffic) == [(len(traffic), "/result/content")]


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        (BAD, [(2, "/result/content/0/text")]),
        ({"role": "assistant", "content": text("a"), "model": "m"}, []),
        ({"action": "accept", "content": {"a": 1}}, []),
    ],
)
def test_answer_to_a_task_is_checked_if_it_is_a_tools(answer, found):
    assert faults(request("tasks/result", taskId="t"), response(answer)) == found


def test_arguments_and_other_answers_are_not_searched():
    read = [request("resources/read", 2), response({"contents": [{"uri": "a:b", "text": json.dumps(BAD)}]}, 2)]
    assert faults(request("tools/call", arguments=BAD), *read) == []


SCHEMA = {"type": "object", "required": ["at"], "properties": {"at": {"type": "string", "format": "date"}}}


def promised(result, schema=SCHEMA, name="clock"):
    listing = [request("tools/list"), response({"tools": [{"name": "clock", "outputSchema": schema}]})]
    found = validate([*listing, request("tools/call", 2, name=name), response({"content": [text("a")]} | result, 2)])
    return [(finding.rule, finding.path.removeprefix("/result/structuredContent")) for finding in found]


@pytest.mark.parametrize(
    ("result", "found"),
    [
        ({"structuredContent": {"at": "2026-01-02"}}, []),
        ({"structuredContent": {"at": "today"}}, [("output-schema", "/at")]),
        ({}, [("structured-missing", "")]),
        ({"isError": True}, []),
        ({"isError": True, "structuredContent": {"why": "a"}}, [("output-schema", "")]),
    ],
)
def test_result_is_held_to_its_tools_output_schema(result, found):
    assert (promised(result), promised(result, name="other")) == (found, [])


def test_tasks_result_is_held_to_the_schema_of_the_tool_that_started_it():
    listing = [request("tools/list"), response({"tools": [{"name": "clock", "outputSchema": SCHEMA}]})]
    start = [request("tools/call", 2, name="clock"), response({"task": {"taskId": "t"}}, 2)]
    assert faults(*listing, *start, request("tasks/result", 3, taskId="t"), response({"content": []}, 3)) == [
        (6, "/result/structuredContent")
    ]


def test_schema_that_refers_to_a_file_is_reported_and_the_file_is_not_read(tmp_path):
    (tmp_path / "a.json").write_text("true")
    assert promised({"structuredContent": {}}, {"$ref": (tmp_path / "a.json").as_uri()}) == [("output-schema", "")]


@pytest.mark.parametrize("schema", [{"type": 5}, {"$ref": "#/nothing"}, {"pattern": "("}, "object", [], 5])
def test_schema_that_cannot_be_used_draws_a_warning(schema):
    assert promised({"structuredContent": {}}, schema) == [("output-schema", "")]
