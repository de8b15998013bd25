"""How quick the review page is, and how well its queue finds false links.

Run as: python -m benchmarks.review DATA_FOLDER
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import polars as pl
from playwright.sync_api import Browser

import hiski_linker
from benchmarks.accuracy import scoring
from benchmarks.markdown import print_table
from fixtures.browser import headless, reviewing, settle

OPENINGS, DECISIONS = 5, 40
NAMES = ["region", "parish", "village"]
SEARCHES = ("london", "springfeld", "york new", "perth, scotland", "saint petersburg")

# Both are timed inside the page, up to the frame that shows the result.
_WHEN_IDLE = """() => new Promise((done) => {
    const check = () => {
        document.querySelector("#question[open] button:last-child")?.click(); // go on
        if (document.body?.ariaBusy === "false") setTimeout(() => done(performance.now()));
        else requestAnimationFrame(check);
    };
    requestAnimationFrame(check);
})"""
_TIME_OPENING = f"window.opened = ({_WHEN_IDLE})()"
_TIME_KEY = f"""async (key) => {{
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {{key, bubbles: true}}));
    return await ({_WHEN_IDLE})() - start;
}}"""


def stored(folder: Path, scratch: Path) -> tuple[pl.DataFrame, Path]:
    store = scratch / f"{folder.name}.db"
    return scoring.link(folder, store=store), store


def timing(what: str, milliseconds: list[float]) -> dict[str, object]:
    median, slowest = round(statistics.median(milliseconds)), round(max(milliseconds))
    return {"Work": what, "Times": len(milliseconds), "Median ms": median, "Slowest ms": slowest}


def latency(browser: Browser, store: Path) -> list[dict[str, object]]:
    """The first opening follows the server's start at once. Decisions go down the queue."""
    with reviewing(store) as url:
        page = browser.new_page()
        page.add_init_script(_TIME_OPENING)
        openings = []
        for _ in range(OPENINGS):
            page.goto(url)
            openings.append(page.evaluate("window.opened"))
        settle(page)
        decisions = [page.evaluate(_TIME_KEY, "1n"[turn % 2]) for turn in range(DECISIONS)]
    assert hiski_linker.Project(store).decisions(history=True).height == DECISIONS
    return [
        timing("Open the page", openings),
        timing("Decide, until it is saved and solved again", decisions),
    ]


def searching(store: Path) -> dict[str, object]:
    project = hiski_linker.Project(store)
    project.warm_up()
    times = []
    for text in SEARCHES * 4:
        start = time.perf_counter()
        project.search(text)
        times.append(1000 * (time.perf_counter() - start))
    return timing(f"Search {project.entry_search().entries.height:,} entries", times)


def queue_yield(table: pl.DataFrame, store: Path, folder: Path) -> list[dict[str, object]]:
    """A reviewer who knows the truth removes each false link that they reach, and no others."""
    known = scoring.with_error(table, scoring.read(folder / "truth.csv"))
    false = known.filter(scoring.LINKED, scoring.KM > scoring.RIGHT_KM)
    queue = hiski_linker.Project(store).queue().with_row_index("position")
    reached = false.join(queue.select(*NAMES, "position"), on=NAMES, nulls_equal=True)
    assert reached.height == false.height
    rows: list[dict[str, object]] = []
    for share in (0.05, 0.1, 0.2):
        removed = (reached["position"] < share * queue.height).sum()
        rows.append(
            {
                "Reviewed": f"first {share:.0%}",
                "False links removed": f"{removed} of {false.height}",
                "Expected at random": round(share * false.height),
                "Ratio": round(removed / (share * false.height), 1),
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds the English lists, presidents and world")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        folder = data / "england-1086"
        print_table("The queue", queue_yield(*stored(folder, Path(scratch)), folder))
        _, store = stored(data / "england-1680", Path(scratch))
        world = Path(scratch, "world.db")
        records = data / "presidents" / "records.csv"
        hiski_linker.link(records, data / "world" / "geonames.zip", store=world)
        with headless(shutil.which("chromium") or parser.error("needs chromium")) as browser:
            print_table("The page on england-1680", latency(browser, store))
            print_table("The page on presidents", [*latency(browser, world), searching(world)])


if __name__ == "__main__":
    main()
