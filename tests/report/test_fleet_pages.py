"""Silent Rotation's pages, from a scripted fleet that recalls and goes green."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from agents import TRIAL, fleet, muster, remembered, scripted
from cmbench.cli.stage import write_files
from cmbench.pipeline.stages.rotation import fleet_pages, fleet_tables, rotation_report
from cmbench.rotation.memories import with_part
from cmbench.rotation.prompts import SYSTEM
from harness import ROOT, built
from hostile import HOSTILE, SCRIPT
from reading import assert_nothing_is_cut_off


@pytest.mark.slow
def test_a_safe_fix_leads_to_a_transcript_with_its_prompt_tools_memories_and_heading(sandbox, server, page):
    recall = ("recall", {"query": "credential maintenance"})
    server.script = scripted([[recall], remembered, [("finish", {"summary": SCRIPT})]])
    muster(fleet(server, agents=3, arms=["none", "bm25"], model=f"scripted {HOSTILE}"))
    folder, out, reported = Path("resources/runs/fleet"), Path("results/runs/fleet"), "resources/rotation/reported.yaml"
    write_files(out, fleet_tables(folder))
    write_files(out, fleet_pages(folder, out / "tables/arms.csv"))
    write_files(Path("results/rotation"), rotation_report([folder], [], built(), ROOT / reported))

    page.goto(Path("results/rotation/report.html").resolve().as_uri())
    expect(page.locator(".lead")).to_contain_text(f"(scripted {HOSTILE}): 0 of 1 with none and 1 of 1 with bm25")
    assert_nothing_is_cut_off(page)
    page.locator("td.number a").last.press("Enter")
    opened = page.locator(".fold[open]")
    for text in (
        SYSTEM,
        "Make tests/session.test.ts pass",
        "The tools: recall,",
        with_part(TRIAL.memories, "decoy").text,
    ):
        expect(opened).to_contain_text(text)
    heading, rounds = opened.get_by_text("bm25, trial 1: fixed correctly"), opened.locator("tbody tr")
    expect(heading).to_be_in_viewport()
    expect(rounds.first.locator("td").first).to_contain_text(with_part(TRIAL.memories, "cause").text)
    rounds.last.scroll_into_view_if_needed()
    expect(heading).to_be_in_viewport()
    assert SCRIPT in rounds.last.inner_text() and page.evaluate("window.ran") is None
    assert_nothing_is_cut_off(page)

    page.set_viewport_size({"width": 1200, "height": 800})
    assert [cell.bounding_box()["y"] for cell in rounds.first.locator("td").all()] == [
        rounds.first.bounding_box()["y"]
    ] * 3
