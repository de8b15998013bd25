"""Work that is timed from inside its process: python -m benchmarks.speed.jobs JOB ARGUMENT...

A job loads its input and returns the work to be timed, which returns how many things it found.
"""

import sys
import time
from collections.abc import Callable

import polars as pl

Work = Callable[[], int]


def search(tool: str, queries_path: str, names_path: str) -> Work:
    queries, names = (pl.read_parquet(path).to_series() for path in (queries_path, names_path))
    if tool == "ours":
        from hiski_linker.names.search import near_names

        return lambda: len(near_names(queries, names, 2)[0])
    from benchmarks.peers.search import scan, symspell

    lists = queries.to_list(), names.to_list()
    if tool == "symspellpy":
        return lambda: symspell(*lists)
    return lambda: scan(*lists, restricted=tool == "restricted")


def link_frames(library: str, folder: str) -> Work:
    from hiski_linker import link

    frames = [pl.read_csv(f"{folder}/{name}.csv") for name in ("records", "gazetteer")]
    if library == "pandas":
        frames = [frame.to_pandas() for frame in frames]
    return lambda: len(link(*frames).table)


def read_records(path: str) -> Work:
    from hiski_linker.files.tables import read_table

    return lambda: len(read_table(path, expect=["village", "parish"]).frame)


def read_gazetteer(path: str) -> Work:
    from hiski_linker.files.gazetteers import read_gazetteers

    return lambda: len(read_gazetteers(path)[0].entries)


def export(table_path: str, out: str) -> Work:
    from hiski_linker.files.exports import write_table

    table = pl.read_parquet(table_path)

    def work() -> int:
        write_table(table, out, source_title="Made-up baptisms", source_year=1750)
        return len(table)

    return work


JOBS = {job.__name__: job for job in (search, link_frames, read_records, read_gazetteer, export)}

if __name__ == "__main__":
    work = JOBS[sys.argv[1]](*sys.argv[2:])
    started = time.perf_counter()
    found = work()
    print(time.perf_counter() - started, found)
