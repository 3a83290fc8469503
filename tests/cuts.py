"""Long texts, and ways to cut them and read them back."""

import re

from conversations import with_warnings
from toolresult import to_messages

ROWS = [{"id": number, "name": f"Customer {number}", "paid": number % 3 == 0} for number in range(5000)]
LOG = [f"12:00:{number % 60:02} INFO step {number} is done" for number in range(3000)]


def sent(value, tool="f", spill=None, **limits):
    (message,), warned = with_warnings(to_messages, "openai_chat", [("c1", tool, value)], limits=limits, spill=spill)
    return message["content"], warned


def id_in(text):
    return re.search(r"r_[0-9a-f]{12}", text)[0]


def paged(store, text_id):
    """The whole text, read as a model would."""
    read = ""
    while True:
        page = store.read_result(text_id, offset=len(read))
        more = re.search(r"\n\[[\d,]+ more characters follow; go on with offset=(\d+)\]\Z", page)
        if more is None:
            return read + page
        read += page[: more.start()]
        assert int(more[1]) == len(read)
