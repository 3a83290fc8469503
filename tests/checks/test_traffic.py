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
