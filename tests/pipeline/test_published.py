"""The published run, rebuilt as a reviewer would rebuild it."""

import base64
import hashlib
import json
import os
import re
import shutil
import tarfile
from itertools import product
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import sync_playwright
from rocrate.rocrate import ROCrate

from cmbench.bundle import published
from cmbench.collab.arms import BUILT_IN_ARMS
from cmbench.collab.ask.requests import lay_out, read_inputs
from cmbench.collab.layout import FIGURES
from cmbench.config.reading import make_config
from cmbench.report.tables import read_csv
from cmbench.runs.seal import open_checked
from harness import DATA, PUBLISHED, ROOT, program, snakemake, snapshot
from reading import (
    assert_claims_reach_their_cells,
    assert_figures_can_be_read,
    assert_nothing_is_cut_off,
    assert_the_answer_fills_the_first_screen,
    assert_verdicts_reach_their_cells,
)

CROSSED = "smollm3-placement"
TARGETS = ("all", "archive")
FIRST_RELEASE = {
    path: columns
    for path, columns in json.loads((DATA / "release-0.1.0.json").read_text())["results"].items()
    if not re.match(r"runs/(mem0|graphiti|hindsight)/tables/ranks", path)  # the changelog gives the upgrade step
}
ENVIRONMENT = {"TZ": "UTC", "LC_ALL": "C.UTF-8", "PYTHONHASHSEED": "1"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The default target. CI names the folder in which it has just built it, and so saves one whole build."""
    workdir = Path(os.environ.get("CMBENCH_BUILT") or tmp_path_factory.mktemp("built"))
    snakemake(workdir, env=ENVIRONMENT)
    return workdir


@pytest.fixture(scope="module")
def extended(built, tmp_path_factory):
    """A copy of that build, with the archive and a sample of what else is built on request."""
    workdir = tmp_path_factory.mktemp("extended")
    for name in ("results", ".snakemake"):
        shutil.copytree(built / name, workdir / name)
    snakemake(workdir, "archive", "pdfs", *(f"results/{path}" for path in FIRST_RELEASE), env=ENVIRONMENT)
    return workdir


def test_every_published_run_is_whole_sealed_and_verified(built):
    runs = json.loads((built / "results/verification.json").read_text())["runs"]
    assert runs.keys() >= {name.split("/")[1] for name in published() if name.startswith("runs/")}
    assert [name for name, run in runs.items() if not (run["sealed"] and run["matched"]) or run.get("missing")] == []
    assert (runs[PUBLISHED.name]["replies"], runs[PUBLISHED.name]["not_checked"]) == (510, [])
    run = open_checked(PUBLISHED)
    assert {reply["model"] for reply in run.responses().values()} == {"HuggingFaceTB/SmolLM2-1.7B-Instruct"}
    assert {"weights", "quantisation", "server"} <= set(run.manifest["provenance"])


def test_no_page_of_the_default_target_has_a_dead_link(built):
    links = {
        page.parent / unquote(link)
        for page in (built / "results").rglob("*.html")
        for link in re.findall(r'<\w[^<>]* (?:href|src)="([^"#?:${}]+)[#?"]', page.read_text("utf-8"))
    }
    assert len(links) > 100 and [link for link in links if not link.exists()] == []


def test_the_twelve_organisations_decide_the_papers_claims(built):
    claims = {row["id"]: row for row in read_csv(built / "results/replication.csv")}
    decided = [(claims[name]["run"], claims[name]["verdict"]) for name in ("e-over-c", "fidelity")]
    assert decided == [("smollm3-twelve", verdict) for verdict in ("agrees", "inconclusive")]
    assert [name for name, row in claims.items() if CROSSED in f"{row['run']} {row['other_runs']}"] == ["e-like-d"]
    assert claims["e-like-d"]["run"] == CROSSED


def test_both_effects_stand_on_the_runs_page_and_on_the_study_of_placement(built):
    placement, syntax, _ = read_csv(built / f"results/runs/{CROSSED}/tables/placement.csv")
    for page in (f"runs/{CROSSED}/report.html", "retrieval/report.html"):
        shown = " ".join(re.sub(r"<[^>]*>", "", (built / "results" / page).read_text("utf-8")).split())
        assert shown.count(f"scored {placement['first']:.0%} with governance inside each entry") == 1
        assert shown.count(f"scored {syntax['first']:.0%} on plain records") == 1


def test_a_comparison_has_one_holms_p_and_losses_add_up_to_the_wrong_answers(built):
    pairs = {(r["a"], r["b"], r["arm_a"], r["arm_b"]): r for r in read_csv(built / "results/models/pairs.csv")}
    models = read_csv(built / "results/models/models.csv")
    assert models and all(r["p_holm"] == pairs[r["a"], r["b"], r["arm"], r["arm"]]["p_holm"] for r in models)
    compared = []
    for tables in (built / f"results/runs/smollm3-{run}/tables" for run in ("live", "extracted")):
        wrong = {row["arm"]: round(row["items"] * (1 - row["accuracy"])) for row in read_csv(tables / "arms.csv")}
        assert {row["arm"]: row["wrong"] for row in read_csv(tables / "memories.csv")}.items() <= wrong.items()
        compared += [(row["a"], row["b"]) for row in read_csv(tables / "comparisons.csv")]
    assert compared.count(("mem0", "hindsight")) == 1


def test_the_live_run_is_no_second_vote_on_the_replies_that_it_reuses(built):
    for table in ((built / "results" / name).read_text() for name in ("replication.csv", "models/models.csv")):
        assert "smollm3-3b" in table and "smollm3-live" not in table
    listed = [(row["run"], row["arm"]) for row in read_csv(built / "results/models/leaderboard.csv")]
    assert [run for run, arm in listed if arm == "mem0"] == ["smollm3-live"] and ("smollm3-live", "E") not in listed


def test_the_retrieval_claim_gives_every_arm_the_same_budgets_at_three_sizes(built):
    rows = read_csv(built / "results/retrieval/retrieval.csv")
    assert {(row["records"], row["arm"]) for row in rows} == set(product((30, 300, 3000), BUILT_IN_ARMS))
    assert all(row["characters"] <= row["budget"] and row["ceiling"] <= row["full_ceiling"] for row in rows)
    assert all(
        row["ceiling"] == row["full_ceiling"]
        for row in rows
        if row["retriever"] == "oracle" and row["budget_tokens"] >= 1000
    )


@pytest.mark.slow
def test_every_target_and_column_of_the_first_release_can_still_be_built(extended):
    for path, columns in FIRST_RELEASE.items():
        assert (extended / "results" / path).exists()
        if columns:
            header = (extended / "results" / path).read_text("utf-8").partition("\n")[0]
            assert f"{header},".startswith(f"{columns},"), path


@pytest.mark.slow
def test_the_powered_run_has_a_plan_within_its_cap(extended):
    plan = json.loads((extended / "results/runs/powered/plan.json").read_text())
    assert plan["calls"] == 40 * 420 and 0 < plan["usd"] < plan["max_usd"]


def test_todays_world_arms_and_prompts_are_those_of_the_published_run(workdir):
    today = lay_out(read_inputs(make_config({}), PUBLISHED.name), {})
    assert today.files() == open_checked(PUBLISHED).instrument.files()


@pytest.mark.slow
def test_every_figure_comes_as_svg_and_pdf(extended):
    drawn = [*(extended / "results").glob("*/**/*.svg")]  # all but the README's
    assert drawn and [path for path in drawn if not path.with_suffix(".pdf").exists()] == []
    figures = snapshot(extended / "results/runs" / PUBLISHED.name / "figures")
    assert all(figures[f"{name}.pdf"].startswith(b"%PDF") and b"<svg" in figures[f"{name}.svg"] for name in FIGURES)
    assert not any(b"no replies for this figure" in content for content in figures.values())


@pytest.mark.slow
def test_the_published_pages_are_small_whole_on_a_phone_and_true_to_their_cells(built):
    results = built / "results"
    assert max(path.stat().st_size for path in results.rglob("*.html")) < 3e6
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program("chromium")) as browser:
        page = browser.new_page(viewport={"width": 360, "height": 740})
        assert assert_claims_reach_their_cells(page, results) > 20
        assert assert_verdicts_reach_their_cells(page, results) > 12
        page.set_viewport_size({"width": 390, "height": 740})
        for path in (path for path in results.rglob("*.html") if re.search(r"<(img|svg)\b", path.read_text("utf-8"))):
            page.goto(path.as_uri())
            assert_figures_can_be_read(page)
        for width, height in ((390, 844), (1280, 800)):
            page.set_viewport_size({"width": width, "height": height})
            page.goto((results / "index.html").as_uri())
            assert_the_answer_fills_the_first_screen(page)
        page.set_viewport_size({"width": 360, "height": 740})
        live = (f"runs/smollm3-{run}/report.html" for run in ("live", "extracted"))
        for name in ("index.html", "replication.html", *live, "rotation/report.html"):
            page.goto((results / name).as_uri())
            assert_nothing_is_cut_off(page)
        assert "Production" in page.inner_text("#text-cause") and "staging" in page.inner_text("#text-decoy").lower()


def test_what_the_readme_quotes_has_not_drifted(built):
    name = "results/headline.md"
    quoted = re.search(rf"(?s)<!-- {name} -->\n(.*?)<!-- end -->", (ROOT / "README.md").read_text("utf-8"))
    assert quoted[1] == (built / name).read_text("utf-8")


def test_the_readmes_figure_is_the_overviews(built):
    figure = (ROOT / "docs/headline.svg").read_bytes()
    assert figure == (built / "results/headline.svg").read_bytes()
    assert base64.b64encode(figure) in (built / "results/index.html").read_bytes()


def test_the_overview_has_no_lesser_run_or_identifier_and_every_run_and_world_is_listed(built):
    results = built / "results"
    shown = re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", (results / "index.html").read_text("utf-8"))
    assert re.findall(r"(?i)pilot|SmolLM2|\w_\w|smollm3-(?!3b)|balanced-|Yours|Not all of this", shown) == []
    listed, runs = (results / "runs.html").read_text("utf-8"), json.loads((results / "verification.json").read_text())
    assert all(f">{name}</code>" in listed for name in runs["runs"]) and f"all {len(runs['runs'])} runs match" in shown
    assert all(f'href="{page.relative_to(results)}"' in listed for page in results.glob("*s/*/report.html"))


@pytest.mark.slow
def test_the_archive_reproduces_the_same_bytes_in_another_folder_zone_locale_and_core_count(built, extended, tmp_path):
    with tarfile.open(extended / "results/cmbench.tar.gz") as archive:
        assert archive.getmember("cmbench/envs/run").mode == 0o755
        archive.extractall(tmp_path / "else where é", **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    copy = tmp_path / "else where é" / "cmbench"
    sums = dict(reversed(line.split("  ")) for line in (copy / "SHA256SUMS").read_text().splitlines())
    assert sums == {
        name: hashlib.sha256(data).hexdigest() for name, data in snapshot(copy).items() if name != "SHA256SUMS"
    }
    crate = ROCrate(copy)
    assert crate.mainEntity.id == "Snakefile" and len(crate.data_entities) == len(sums) - 1

    (copy / "matplotlibrc").write_text("font.size: 20\n")
    targets = (*TARGETS, f"results/runs/{PUBLISHED.name}/figures/accuracy.pdf", "results/runs/haiku/plan.json")
    snakemake(copy, *targets, bundle=copy, cores=3, env={"TZ": "Asia/Kathmandu", "LC_ALL": "C", "PYTHONHASHSEED": "2"})
    ours, theirs = snapshot(extended / "results"), snapshot(copy / "results")
    assert snapshot(built / "results").keys() <= theirs.keys()
    assert [name for name in theirs if name != "README.md" and ours.get(name) != theirs[name]] == []


@pytest.mark.slow
def test_snakemakes_own_report_has_the_captions(built, tmp_path):
    snakemake(built, "--report", tmp_path / "report.html")
    assert "items that can be decided from what it carries" in (tmp_path / "report.html").read_text("utf-8")
