"""Prints how fast ONNX Runtime runs an exported model, as ofr-core's `predict_speed` example does for the library.

    python onnx_speed.py MODEL.onnx [THREADS]

Each figure is that of the runtime's best arrangement among those tried.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import onnxruntime
from numpy.typing import NDArray

ROWS = 1_000_000
TRIAL_ROWS = 50_000
SINGLE_ROWS = 500
BATCH_SIZES = (256, 1024, 4096, 25_000)

Rows = NDArray[np.float64]


def open_session(path: str, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def random_rows(session: onnxruntime.InferenceSession) -> Rows:
    """Uniform within the training ranges, as the file describes them."""
    about = session.get_modelmeta()
    ranges = iter(re.findall(r"trained from (\S+) to (\S+)$", about.description, re.MULTILINE))
    random = np.random.default_rng(0)
    columns = [
        random.integers(len(column["codes"]), size=ROWS)
        if "codes" in column
        else random.uniform(*map(float, next(ranges)), size=ROWS)
        for column in json.loads(about.custom_metadata_map["columns"])
    ]
    return np.column_stack(columns).astype(np.float64)


def seconds(work: Callable[[], None]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def run_batches(session: onnxruntime.InferenceSession, callers: int, size: int, rows: Rows) -> None:
    batches = ({"inputs": rows[start : start + size]} for start in range(0, len(rows), size))
    with ThreadPoolExecutor(callers) as pool:
        list(pool.map(partial(session.run, ["prediction"]), batches))


def run_singly(session: onnxruntime.InferenceSession, feeds: list[dict[str, Rows]]) -> None:
    for feed in feeds:
        session.run(["prediction"], feed)


def main() -> None:
    path = sys.argv[1]
    threads = int(sys.argv[2]) if len(sys.argv) > 2 else os.cpu_count() or 1
    serial, threaded = open_session(path, 1), open_session(path, threads)
    rows = random_rows(serial)

    feeds = [{"inputs": rows[row : row + 1]} for row in range(SINGLE_ROWS)]
    single = min(seconds(partial(run_singly, session, feeds)) for session in (serial, threaded) for _ in range(10))

    # Threads within each operator, or a caller on each thread.
    ways = [partial(run_batches, *way, size) for way in ((threaded, 1), (serial, threads)) for size in BATCH_SIZES]
    best = min(ways, key=lambda way: seconds(partial(way, rows[:TRIAL_ROWS])))
    whole = min(seconds(partial(best, rows)) for _ in range(2))
    print(json.dumps({"rows_per_second": round(ROWS / whole), "microseconds_per_row": 1e6 * single / SINGLE_ROWS}))


if __name__ == "__main__":
    main()
