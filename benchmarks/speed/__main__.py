"""Time hiski-linker beside its peers. docs/speed.md explains each part."""

import argparse
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks.markdown import print_table
from benchmarks.speed import formats, growth, interfaces, peers
from benchmarks.speed.bench import Bench, add_bench_options

PARTS = {
    part.__name__: part
    for part in (
        *(peers.search, peers.splink, peers.exhaustive, peers.archive),
        *(growth.repeats, growth.growth),
        *(interfaces.parish, interfaces.startup, interfaces.install),
        *(interfaces.library, interfaces.stores),
        *(formats.records, formats.gazetteers, formats.exports),
    )
}
ON_REAL_DATA = ("splink", "exhaustive", "repeats")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run"
    )
    add_bench_options(parser)
    options = parser.parse_args(arguments)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, scale {options.scale:g}\n")
    for name in options.only:
        if name in ON_REAL_DATA and not (options.data / "finland").is_dir():
            print(f"{name} is left out: name the real sets' folder with --data.", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch), options.data.resolve(), options.scale, options.repeats)
            print_table(f"{PARTS[name].__doc__} (`{name}`)", PARTS[name](bench))


if __name__ == "__main__":
    main()
