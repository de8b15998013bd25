"""Install hiski-linker into .venv, then link the example or run the tests. Needs only Python."""

import argparse
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PROGRAMS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
LINK_EXAMPLE = (
    "link fixtures/example/records.csv --gazetteer fixtures/example/gazetteer.csv -o geocoded.csv"
)
TEST_PROCESSES = min((os.cpu_count() or 1) + 1, 5)  # one more, since many tests wait for a browser


def run(program: str, *arguments: str) -> None:
    print("$", program, *arguments, flush=True)
    if code := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT):
        sys.exit(code)


def install(extra: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before pip can check)
        sys.exit("hiski-linker needs Python 3.11 or later.")
    if not any(PROGRAMS.glob("pip*")):
        venv.create(PROGRAMS.parent, with_pip=True)
    run("python", "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", nargs="?", choices=["example", "test"], default="example")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="passed on to the job")
    given = parser.parse_args()
    if given.job == "test":
        install("test")
        run("python", "-m", "compileall", "-q", "hiski_linker")  # many tests start the command
        run("pytest", f"--numprocesses={TEST_PROCESSES}", "--dist=loadfile", *given.options)
    else:
        install("all")
        run("hiski-linker", *LINK_EXAMPLE.split(), *given.options)


if __name__ == "__main__":
    main()
