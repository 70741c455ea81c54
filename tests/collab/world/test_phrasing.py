"""Generated questions, for subjects that are aspects and for those that are scopes. Replies are scripted."""

import pytest

from cmbench.collab.world import phrasing
from cmbench.collab.world.generate import generate_world
from cmbench.errors import UserError
from cmbench.runs.lifecycle import preflight
from harness import edit, gather, laid_out, overlay


@pytest.mark.parametrize("subject", ["EMEA", "Web app", "Enterprise", "North America", "mobile", "Q2 2026"])
def test_a_place_product_or_period_is_a_scope(subject):
    assert phrasing.is_scope(subject)


@pytest.mark.parametrize("subject", ["definition", "Definition", "Hourly rates", "July 2026 total", "gateway", "SLA"])
def test_what_a_concept_has_is_an_aspect(subject):
    assert not phrasing.is_scope(subject)


def test_no_generated_scenario_is_about_a_scope():
    subjects = {scenario.subject for n in range(1, 81) for scenario in generate_world(1, n, 30).restatements}
    assert subjects and not any(map(phrasing.is_scope, subjects))


@pytest.fixture
def scoped(bakery):
    for table in ("items", "restatements"):
        (bakery / f"{table}.csv").unlink(missing_ok=True)
    edit(bakery / "records.csv", ",definition,", ",EMEA,")
    edit(bakery / "records.csv", ",July 2026 total,", ",Web app,")
    return bakery


def test_questions_and_restatements_name_a_scope_in_english(scoped, server):
    prompts = laid_out(overlay(server, folder=scoped)).instrument.prompts
    for track in ("main", "restatement"):
        text = "\n".join(prompts[track].values())
        assert "the definition of " in text and " for EMEA" in text and "EMEA of" not in text
        assert "the value of " in text and " for Web app" in text
    assert "restates the baker hourly rate of " in text


def test_a_run_that_began_with_scopes_worded_as_aspects_resumes(scoped, server, monkeypatch):
    config = overlay(server, folder=scoped, arms=["E"], replicates=1)
    with monkeypatch.context() as patch:
        patch.setattr(phrasing, "is_scope", lambda _: False)
        began = gather(config)
    journal = laid_out(config).folder / "responses.jsonl"
    journal.write_text(journal.read_text().splitlines(keepends=True)[0])
    assert {reply["request_hash"] for reply in gather(config)} == {reply["request_hash"] for reply in began}
    edit(scoped / "records.csv", ",EMEA,", ",APAC,")
    with pytest.raises(UserError, match="the instrument has changed"):
        preflight(laid_out(config))
