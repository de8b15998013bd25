"""Independent jobs side by side. NumPy does their work, and lets go of the interpreter."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from hiski_linker.progress import Progress, silent

MOST_THREADS = 4  # more only queue for the interpreter, and each takes memory

Job = TypeVar("Job")
Done = TypeVar("Done")


_libraries = cache(ThreadpoolController)  # finding them takes longer than a small job


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Our matrices are small: more threads only spin, and would make sums depend on their count."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


def meanwhile(work: Callable[[], Done], side_by_side: bool) -> Callable[[], Done]:
    """Start the work. What this returns waits for its result."""
    if not side_by_side:
        return cache(work)
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work)
    pool.shutdown(wait=False)
    return future.result


def run_all(
    work: Callable[[Job], Done],
    jobs: Sequence[Job],
    stage: str = "",
    progress: Progress = silent,
    side_by_side: bool = True,
) -> list[Done]:
    """Small jobs are quicker in turn than `side_by_side`."""
    done: list[Done] = []
    if (len(jobs) < 2 or not side_by_side) and progress is silent:
        return [work(job) for job in jobs]
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    with one_blas_thread():
        try:
            progress(stage, 0, len(jobs))
            for result in (pool.map if side_by_side and len(jobs) > 1 else map)(work, jobs):
                done.append(result)
                progress(stage, len(done), len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the whole queue
    return done
