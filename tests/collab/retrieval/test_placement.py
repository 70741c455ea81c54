"""The study of placement: its quick judge against the retrieval track's, its controls, and the stored runs."""

import re
import shutil
from dataclasses import replace
from itertools import product
from zlib import crc32

import numpy as np
import pytest

from cmbench.collab.arms import BUILT_IN_ARMS
from cmbench.collab.pages import placement_views
from cmbench.collab.pages.placement_page import placement_files
from cmbench.collab.retrieval import conditions, placement_searches, track
from cmbench.collab.retrieval.placement_hits import Views
from cmbench.collab.retrieval.placement_summary import by_condition, sealed_table
from cmbench.collab.retrieval.placement_tables import tables
from cmbench.collab.world.checks.consistency import world_problems
from cmbench.collab.world.checks.shortcuts import shortcut_rows, suspect_shortcuts
from cmbench.collab.world.generate import generate_organisations
from cmbench.collab.world.references import reference
from cmbench.collab.world.stored import world_files
from cmbench.config.runs import Retrieval
from cmbench.errors import UserError
from cmbench.report.pages import percent, points
from cmbench.runs.corrections import in_sealed_columns
from cmbench.runs.folder import freeze
from harness import DATA, ROOT, edit

SIZE, K, BUDGET = 120, 8, 2200
DESIGN = {"seed": 3, "organisations": 1, "sizes": [30, SIZE], "k": K, "budgets": [BUDGET]}
GOVERNED = ["A", "D", "D-inside", "E", "E-beside"]


def scripted_embedder(texts):
    """Counts words in 64 bins. No model is behind it."""
    counts = np.array([np.bincount([crc32(w.encode()) % 64 for w in text.split()], minlength=64) for text in texts])
    return counts / np.linalg.norm(counts, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "scripted"
    fields = {"study": "rankings", "claim": "records", "model": "scripted", **DESIGN}
    freeze(folder, fields, *placement_searches.collect(scripted_embedder, DESIGN))
    return folder


@pytest.fixture(scope="module")
def study(folder):
    return placement_searches.read(folder)


@pytest.fixture(scope="module")
def world():
    return generate_organisations(3, 1, SIZE, changes=True)[0]


def test_changes_leave_an_organisation_as_it_was_and_add_items_that_guessing_half_solves():
    plain, changed = (generate_organisations(3, 2, 30, changes=switch) for switch in (False, True))
    for before, after in zip(plain, changed, strict=True):
        assert replace(after, changes=(), items=after.items[:35]) == before and not world_problems(after)
        assert "changes.csv" in world_files(after).keys() - world_files(before).keys()
        assert sorted(reference(after, item).answer for item in after.items[35:]) == ["no", "no", "yes", "yes"]
        assert sum(c.former_owner not in ("", after.owners[c.concept]) for c in after.changes) == 6
    assert not suspect_shortcuts(shortcut_rows(*changed))


@pytest.mark.parametrize("name", [*GOVERNED, "F"])
def test_the_quick_judge_agrees_with_the_retrieval_track_in_every_condition(study, world, name):
    arm, chunks, items = BUILT_IN_ARMS[name], track.chunks(world), placement_searches.answerable(world)
    rankings, seen = study.searches[SIZE, "bm25"][0].rankings, set()
    for condition in dict.fromkeys(conditions.CONDITIONS.values()):
        retriever = track.Retriever(world, Retrieval(k=K, budget=BUDGET, catalogue=condition.catalogue))
        hits = [retriever.retrieve(arm, [chunks[n] for n in ranking]) for ranking in rankings]
        shown = {
            i.item_id: track.shown(conditions.applied(condition, world, arm, p))
            for i, p in zip(items, hits, strict=True)
        }
        slow, view = (
            list(track.measures(world, arm, shown)),
            Views(study).of(SIZE, "bm25", arm, condition.catalogue, BUDGET),
        )
        assert view.characters.tolist() == [len(arm.render(part).text) for part in hits]
        assert not arm.side_catalogue or view.entries.tolist() == [len(part.concepts) for part in hits]
        view = view.handed_over() if condition.handed_over else view
        quick = zip(view.recall, view.decided(condition.rewritten), view.records, strict=True)
        assert [(row["recall"], row["ceiling"], row["records"]) for row in slow] == list(quick)
        seen |= {row["ceiling"] for row in slow}
    assert seen == {True, False}


@pytest.mark.parametrize("name", GOVERNED)
def test_what_is_said_to_travel_with_a_record_is_in_its_text(world, name):
    arm, record = BUILT_IN_ARMS[name], next(record for record in world.records if record.release_to)

    def handed_over(record):
        part = world.part((record,), [record.concept])
        return arm.render(conditions.applied(conditions.CONDITIONS["hand-over"], world, arm, part)).text

    role = next(concept.role for concept in world.concepts if concept.concept == record.concept)
    assert (role in handed_over(record)) == (not arm.side_catalogue)
    assert (handed_over(record) != handed_over(replace(record, release_to=()))) == conditions.lists_on_records(arm)


@pytest.mark.parametrize(("name", "share"), list(product(GOVERNED, (0, 0.5))))
def test_each_record_that_is_not_yet_rewritten_differs_in_one_line(world, name, share):
    arm = BUILT_IN_ARMS[name]
    ids = conditions.not_yet_rewritten(world, arm, share)
    then, now = (arm.render(w).text.split("\n") for w in (conditions.with_outdated(world, world, ids), world))
    assert sum(map(str.__ne__, then, now)) == len(ids) and bool(ids) == conditions.lists_on_records(arm)


def test_hits_that_lack_the_record_or_the_catalogue_entry_decide_less(study):
    def decided(name, catalogue, keep):
        [search] = study.searches[SIZE, "oracle"]
        spoilt = replace(search, rankings=[list(filter(keep, ranking)) for ranking in search.rankings])
        views = Views(replace(study, searches={(SIZE, "oracle"): [spoilt]}))
        view = views.of(SIZE, "oracle", BUILT_IN_ARMS[name], catalogue, BUDGET)
        return view.decided()[~view.items.access].sum()

    assert decided("E", "none", lambda _: True) == decided("A", "retrieved", lambda _: True) == 31
    assert decided("A", "retrieved", lambda n: n < SIZE) == decided("F", "none", lambda _: True) == 9
    assert decided("A", "retrieved", lambda n: n >= SIZE) == 11  # those that ask for the owner alone
    assert decided("E", "none", lambda _: False) == 0


def test_an_own_arm_is_fitted_to_the_stored_rankings_only_while_the_generator_gives_their_records(folder, tmp_path):
    own = {"G": replace(BUILT_IN_ARMS["E"], name="G")}
    rows = tables(placement_searches.read(folder, own))["retrieval"]
    assert len(rows) == 6 and all(0 < row["characters"] <= row["budget"] and row["ceiling"] > 0.5 for row in rows)
    edit(shutil.copytree(folder, tmp_path / "other") / "manifest.json", '"seed": 3', '"seed": 4')
    with pytest.raises(UserError, match="searched other records"):
        placement_searches.read(tmp_path / "other", own)


@pytest.mark.slow
def test_the_first_releases_run_of_one_organisation_still_gives_its_sealed_table():
    folder = DATA / "stored-by-0.1.0/minilm-records"
    sealed, found = (folder / "expected/retrieval/retrieval.csv").read_text(), placement_files(folder, {}, [], [], None)
    assert in_sealed_columns(sealed, found["retrieval.csv"]) == sealed and "one organisation" in found["report.html"]


def test_the_manual_gives_the_sealed_figures_and_each_that_was_searched_has_an_interval_with_width():
    manual, rows = (ROOT / "docs/studies/placement.md").read_text("utf-8"), sealed_table("minilm-twelve")
    for name, row in by_condition(rows).items():
        shown = (
            f"{points(row['difference'])} ({points(row['ci_low'])} to {points(row['ci_high'])})"
            if row["records"]
            else "0.0"
        )
        cells = (percent(row["inside"]), percent(row["beside"]), shown, row["verdict"], row["basis"])
        assert re.search(rf"(?m)^\| `{name}`.* \| {re.escape(' | '.join(cells))} \|$", manual)
    assert all(row["inside_low"] < row["inside_high"] and row["ci_low"] < row["ci_high"] for row in rows[1:])
    assert [by_condition(rows, records)["move"]["records"] for records in (1, 94, 95, 10**6)] == [30, 30, 300, 3000]


def test_the_advice_follows_the_verdicts_and_names_a_budget_that_changes_one():
    rows = sealed_table("minilm-twelve")
    swapped = [
        row | {"verdict": {"inside": "beside", "beside": "inside"}.get(row["verdict"], "either")} for row in rows
    ]
    assert "beside the records if owners change" in placement_views.lead(rows).statement
    assert "inside each record if owners change" in placement_views.lead(swapped).statement
    assert "With 500 tokens of context and a lookup" in placement_views.advice_table(rows).caveats[1].text
