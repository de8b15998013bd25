"""Independent jobs side by side. NumPy does their work, and lets go of the interpreter."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from hiski_linker.progress import Progress, silent

MOST_THREADS = 4  # more only queue for the interpreter, and each takes memory

Job = TypeVar("Job")
Done = TypeVar("Done")


def run_all(
    work: Callable[[Job], Done], jobs: Sequence[Job], stage: str = "", progress: Progress = silent
) -> list[Done]:
    done: list[Done] = []
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    with threadpool_limits(1, "blas"):  # the runs already fill the cores
        try:
            progress(stage, 0, len(jobs))
            for result in pool.map(work, jobs):
                done.append(result)
                progress(stage, len(done), len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the whole queue
    return done
