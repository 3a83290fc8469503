"""A server that says what it is told to, byte for byte: each request's `params.say` is a list of lines in Latin-1."""

import json
import sys

for line in sys.stdin.buffer:
    if len(sys.argv) > 1:
        with open(sys.argv[1], "ab") as heard:
            heard.write(line)
    try:
        data = json.loads(line)
    except ValueError:
        continue
    for message in data if isinstance(data, list) else [data]:
        for said in message.get("params", {}).get("say", ()):
            sys.stdout.buffer.write(said.encode("latin-1"))
    sys.stdout.buffer.flush()
