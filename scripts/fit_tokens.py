"""Print the weights of `estimate_tokens`, fitted to o200k by least squares of the relative error."""

import numpy
import tiktoken

from benchmarks.texts import texts
from toolresult._fitting.tokens import WEIGHTS, kinds_in


def main() -> None:
    tokenizer = tiktoken.get_encoding("o200k_base")
    rows = []
    for of_one_kind in texts(for_fitting=True).values():
        for text in of_one_kind:
            kinds = kinds_in(text)
            tokens = len(tokenizer.encode_ordinary(text))
            rows.append([kinds.count(run) / tokens for run in WEIGHTS])
    weights, *_ = numpy.linalg.lstsq(numpy.array(rows), numpy.ones(len(rows)))
    for run, weight in zip(WEIGHTS, weights, strict=True):
        print(f'    b"{run.decode()}": {weight:.3f},')


if __name__ == "__main__":
    main()
