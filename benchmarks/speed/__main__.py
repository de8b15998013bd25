"""Time hiski-linker beside its peers. docs/speed.md explains each part."""

import argparse
import compileall
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks.markdown import print_table
from benchmarks.speed import downloads, features, races
from benchmarks.speed.bench import ROOT, Bench, add_bench_options

PARTS = {
    part.__name__: part
    for part in (
        *(races.small, races.geofinder, races.villages, races.archive, races.order),
        *(features.features, races.dump, downloads.auto),
    )
}
ON_REAL_DATA = ("small", "geofinder", "villages", "order", "dump")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    add("--geofinder", type=Path, metavar="PYTHON", help="a Python that has geodata==1.7.0")
    add_bench_options(parser)
    options = parser.parse_args(arguments)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, scale {options.scale:g}\n")
    compileall.compile_dir(ROOT / "hiski_linker", quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HISKI_LINKER_CACHE"] = str(Path(scratch, "cache"))
        python = options.geofinder and options.geofinder.absolute()
        bench = Bench(Path(scratch), options.data.resolve(), options.scale, options.repeats, python)
        for name in options.only:
            if name in ON_REAL_DATA and not (options.data / "world").is_dir():
                print(f"{name} is left out: name the real sets with --data.", file=sys.stderr)
            elif name == "geofinder" and not python:
                print(f"{name} is left out: name its Python with --geofinder.", file=sys.stderr)
            else:
                print_table(f"{PARTS[name].__doc__} (`{name}`)", PARTS[name](bench))


if __name__ == "__main__":
    main()
