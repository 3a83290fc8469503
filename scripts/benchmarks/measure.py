"""Timing, memory and tables."""

import functools
import subprocess
import sys
import timeit
import tracemalloc
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

Job = Callable[[], object]


def path_of(program: str) -> str:
    return str(Path(sys.executable).with_name(program))


def run(program: str, *arguments: object, exit_code: int = 0) -> str:
    """The output of a program of this environment."""
    command = [path_of(program), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != exit_code:
        raise RuntimeError(f"{program} exited with {done.returncode}: {done.stderr}")
    return done.stdout


def best_seconds(jobs: Mapping[str, Job], rounds: int = 15) -> dict[str, float]:
    """The quickest call of each job. Jobs take turns, so that a busy spell on the machine slows them all."""
    timers = {name: timeit.Timer(job) for name, job in jobs.items()}
    for timer in timers.values():
        timer.timeit(1)
    counts = {name: max(1, int(0.02 / timer.timeit(1))) for name, timer in timers.items()}
    turns = [{name: timer.timeit(counts[name]) / counts[name] for name, timer in timers.items()} for _ in range(rounds)]
    return {name: min(turn[name] for turn in turns) for name in jobs}


def best_of(job: Callable[..., object], *arguments: object) -> float:
    return best_seconds({"": functools.partial(job, *arguments)}, rounds=3)[""]


def peak_bytes(job: Job) -> int:
    """The most that Python's allocator held for the job at once. Buffers inside native code are not seen."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(seconds: float) -> str:
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def times(ratio: float) -> str:
    """A loss is a fraction, which says how large it is."""
    if ratio < 0.5:
        return f"1/{1 / ratio:,.1f}x" if ratio > 0.1 else f"1/{1 / ratio:,.0f}x"
    return f"{ratio:.1f}x" if ratio < 100 else f"{ratio:,.0f}x"


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])
