"""What our own writers keep from a model in a result's `_meta`, as blocks for the user that can be made lighter."""

from toolresult_types import CallToolResult, TextContent

from .._content.blocks import HIDDEN_KEY, user_only
from .._mcp.hidden import revealed
from .exact_json import Json, encoded


def has_meta_blocks(result: Json) -> bool:
    return HIDDEN_KEY in result.get("_meta", ()) and revealed(CallToolResult.from_dict(result)) is not None


class MetaBlocks:
    """`blocks` are those for the user, and last the hidden output as a text."""

    def __init__(self, result: Json) -> None:
        self._meta: Json = result["_meta"]
        self._carried: Json = self._meta[HIDDEN_KEY]
        by_index = {int(index): block for index, block in self._carried.get("blocks", {}).items()}
        self._output_block: Json | None = None
        if (output := self._carried.get("output")) is not None:
            text = output if isinstance(output, str) else encoded(output).decode()
            self._output_block = TextContent(text=text, annotations=user_only()).to_dict()
            last_index = max([len(result["content"]) + len(by_index), *by_index])
            by_index[last_index + 1] = self._output_block
        self._indexes = sorted(by_index)
        self.blocks = [by_index[index] for index in self._indexes]

    def meta_with(self, written: list[list[Json]]) -> Json:
        """The result's `_meta`, given the blocks that now stand for each of `blocks`."""
        carried = {key: value for key, value in self._carried.items() if key not in ("output", "blocks")}
        by_index: Json = {}
        next_index = 0
        for index, blocks in zip(self._indexes, written, strict=False):
            if blocks == [self._output_block]:
                carried["output"] = self._carried["output"]
                continue
            next_index = max(next_index, index)
            for block in blocks:
                by_index[str(next_index)] = block
                next_index += 1
        if by_index:
            carried["blocks"] = by_index
        return self._meta | {HIDDEN_KEY: carried}
