"""Time cmbench against something else in the same run, and print medians and ratios. docs/speed.md has the method."""

import argparse
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from urllib.parse import unquote, urlsplit

from playwright.sync_api import sync_playwright

from exports import SHAPES
from replay import Replay
from timing import Cost, in_turn
from workloads import CONNECTIONS, LATENCY, Workloads

# The work, our figure in each round, what it is compared with and those figures (if anything), and their unit.
Line = tuple[str, list[float], str, list[float], str]


def each(costs: list[Cost], measure: str = "seconds", less: float = 0) -> list[float]:
    return [getattr(cost, measure) - less for cost in costs]


def build(work: Workloads, repeats: int) -> Iterator[Line]:
    ours, touch = in_turn(repeats, work.default_target, work.touch_only)
    yield "Default target, from nothing", each(ours), "A Snakefile that touches a file", each(touch), "s"
    yield "The same, CPU", each(ours, "cpu"), "The same", each(touch, "cpu"), "s"


def collect(work: Workloads, repeats: int) -> Iterator[Line]:
    ours, theirs = in_turn(repeats, work.our_collection(), work.inspect_collection())
    waits = -(-510 // CONNECTIONS) * LATENCY
    yield "Collect 510 calls, less the waits", each(ours, less=waits), "Inspect", each(theirs, less=waits), "s"
    yield "The same, first request to last reply", each(ours, "span"), "The waits", [waits], "s"


def score(work: Workloads, repeats: int) -> Iterator[Line]:
    ours, theirs = in_turn(repeats, work.our_scoring(510), work.inspect_scoring(510))
    yield "Re-score 510 replies", each(ours), "Inspect", each(theirs), "s"
    [loops] = in_turn(repeats, work.looping_replies)
    yield "Score the slowest looping reply, CPU", [float(cost.printed) for cost in loops], "", [], "s"


def growth(what: str, large: list[Cost], against: str, small: list[Cost]) -> Iterator[Line]:
    """Compare the CPU time and the memory of one piece of work at two sizes."""
    yield f"{what}, CPU", each(large, "cpu"), against, each(small, "cpu"), "s"
    yield "The same, memory", each(large, "mib"), against, each(small, "mib"), "MiB"


def scale(work: Workloads, repeats: int) -> Iterator[Line]:
    small, large = in_turn(repeats, work.our_scoring(5100), work.our_scoring(51_000))
    yield from growth("Re-score 51,000 replies", large, "5,100", small)
    small, large = in_turn(repeats, work.organisations(40), work.organisations(400))
    yield from growth("Check and plan 400 organisations", large, "40", small)
    small, large = in_turn(repeats, work.world(1000), work.world(10_000))
    yield from growth("Render and check 10,000 records", large, "1,000", small)


def decide(work: Workloads, repeats: int) -> Iterator[Line]:
    for shape in work.shapes:
        small, large = in_turn(repeats, work.decision(shape, 10_000), work.decision(shape, 100_000))
        yield from growth(f"`decide` on 100,000 records ({shape})", large, "10,000", small)
        yield "Its page", [work.decision_page(shape, 100_000).stat().st_size / 1e6], "", [], "MB"


def start(work: Workloads, repeats: int) -> Iterator[Line]:
    install, refusal = in_turn(repeats, work.installation, work.huge_run)
    yield "Install the environment", each(install), "", [], "s"
    yield "Refuse a run past the limit", each(refusal), "", [], "s"
    yield "The same, memory", each(refusal, "mib"), "", [], "MiB"


def page(work: Workloads, repeats: int) -> Iterator[Line]:
    if not (chromium := shutil.which("chromium")):
        print("The reply browser was not timed: chromium is not on the PATH.")
        return
    address, seconds, loaded = work.reply_browser(51_000).as_uri(), [], set()
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        for _ in range(repeats):
            with browser.new_page() as tab:
                tab.on("request", lambda request: loaded.add(urlsplit(request.url)))
                began = time.perf_counter()
                tab.goto(address)
                tab.wait_for_selector("article")
                seconds.append(time.perf_counter() - began)
    size = sum(Path(unquote(url.path)).stat().st_size for url in loaded if url.scheme == "file")
    yield "Open the browser of 51,000 replies", seconds, "", [], "s"
    yield "What its first screen loads", [size / 1e6], "", [], "MB"


def median_and_range(figures: list[float], unit: str) -> str:
    middle, low, high = (f"{pick(figures):,.{0 if unit == 'MiB' else 1}f}" for pick in (median, min, max))
    return f"{middle} {unit}" + (f" ({low} to {high})" if low != high else "")


def main() -> None:
    cases = {case.__name__: case for case in (build, collect, score, scale, decide, start, page)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=cases, default=cases)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["flawed"], help="the tables given to decide")
    options = parser.parse_args()
    print("| Work | cmbench | Against | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Replay() as server:
        work = Workloads(Path(folder), server, options.shapes)
        for name in options.only:
            for what, ours, against, theirs, unit in cases[name](work, options.repeats):
                other = f"{against}: {median_and_range(theirs, unit)}" if theirs else ""
                ratio = f"{median(ours) / median(theirs):.2f}" if theirs else ""
                print(f"| {what} | {median_and_range(ours, unit)} | {other} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()
