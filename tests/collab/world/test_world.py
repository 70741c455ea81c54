"""The study's world, and the checks that refuse a broken one."""

import csv
import io
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmbench.cli.stage import write_files
from cmbench.collab.world.load import load_world
from cmbench.collab.world.references import reference
from cmbench.collab.world.resolve import covering, in_force
from cmbench.collab.world.stored import world_files
from cmbench.errors import UserError
from cmbench.pipeline.stages.worlds import world as world_stage
from harness import BAKERY, DATA, DEFAULT, checked_world, edit


def test_the_study_world_has_the_papers_proportions():
    world = checked_world(DEFAULT)
    records, restricted = world.records, [record for record in world.records if record.release_to]
    assert (len(world.teams), len(records), len({r.source for r in records}), len(restricted)) == (6, 30, 28, 5)
    assert len({record.concept for record in records if not record.release_to}) == 8
    assert {r.concept for r in restricted if r.critical} == {"salary bands", "litigation", "acquisition talks"}
    assert len({record.concept for record in records if record.supersedes}) == 3
    rivals = [r for r in records if r.value != in_force(world.competing(r), world.owners[r.concept], world.as_of).value]
    assert len({r.concept for r in rivals if r.subject == "definition" and r.team != world.owners[r.concept]}) == 6
    families = Counter(item.family for item in world.items)
    assert families == {"AUTH": 6, "CONF": 6, "HIST": 5, "STALE": 5, "ROUTE": 5, "PROV": 4, "GAP": 4}
    assert Counter(reference(world, i).answer for i in world.items if i.family == "STALE") == {"yes": 3, "no": 2}
    assert not any("version" in item.question for item in world.items)


@pytest.mark.parametrize("field", ["record_id", "source", "valid_from", "written_on", "value"])
def test_sorting_the_rival_records_by_a_field_does_not_find_the_owner(field):
    world = load_world(DEFAULT)
    contests = [item for item in world.items if item.family == "CONF"]
    highest = [max(covering(world.competing(i), i.as_of), key=lambda r: getattr(r, field)) for i in contests]
    assert 2 <= sum(record.team == world.owners[record.concept] for record in highest) <= 4


def test_the_bakery_gives_its_known_references():
    expected = list(csv.DictReader((DATA / "bakery-references.csv").read_text().splitlines()))
    found = csv.DictReader(io.StringIO(world_stage(str(BAKERY), [], {})["items.csv"]))
    assert [{column: row[column] for column in expected[0]} for row in found] == expected


def test_a_reference_follows_the_table(bakery):
    edit(bakery / "concepts.csv", "waste,kitchen", "waste,shop")
    world = load_world(bakery)
    assert [reference(world, item).answer for item in world.items[:2]] == ["shop", "bread returned by a buyer"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("records.csv", "980 kg", "", "records.csv, row 6: value is missing"),
        ("records.csv", "980 kg,1,", "980 kg,one,", "row 6: version: 'one' is not a whole number"),
        ("records.csv", "2026-05-01,,", "2026-13-01,,", "row 4: valid_from: '2026-13-01' is not a date"),
        ("records.csv", "2026-05-01,,", "01/05/2026,,", "row 4: .* could be 2026-01-05 or 2026-05-01; set date_order"),
        ("records.csv", '"1,250 kg"', "1,250 kg", "row 5: "),
        ("records.csv", '"1,250 kg"', '"1,250 kg', "row 5: cannot be split"),
        ("records.csv", "release_to", "released_to", "row 1: unknown column 'released_to' .did you mean 'release_to'"),
        ("records.csv", ",team,", ",author,", "row 1: lacks the column team"),
        ("records.csv", ",shop,DOC-66", ",shopp,DOC-66", "row 4: unknown team 'shopp' .did you mean 'shop'"),
        ("records.csv", "accounts;kitchen", "accounts;cellar", "row 9: unknown team 'cellar'"),
        ("records.csv", "R-48,pay", "R-48,wages", "row 9: unknown concept 'wages'"),
        ("records.csv", "R-71", "R-09", "row 6: duplicate record_id 'R-09', also in row 5"),
        ("records.csv", "2025-01-01,2026-02-28", "2025-01-01,2024-02-28", "row 2: R-14 has a reversed interval"),
        ("records.csv", "2026-08-01,accounts", "2026-08-01,kitchen", "row 6: R-71 is tied with R-09"),
        ("records.csv", "DOC-31,,", "DOC-31,R-52,", "row 2: supersession cycle: R-14 supersedes R-52 supersedes R-14"),
        ("records.csv", "DOC-66,,", "DOC-66,R-37,", "row 4: supersession cycle"),
        ("records.csv", "DOC-08,R-14", "DOC-08,R-99", "row 3: unknown record 'R-99'"),
        ("records.csv", "2026-08-03,kitchen", "2026-08-03,shop", "items.csv, row 4: CONF-2 has no single answer"),
        ("concepts.csv", "pay,accounts", "pay,payroll", "concepts.csv, row 4: unknown team 'payroll'"),
        ("items.csv", "definition,2026-02-28", "definition,2020-02-28", "row 5: HIST-1 has no single answer"),
        ("items.csv", ",,shop,Has", ",,,Has", "row 6: STALE-1 has no single answer"),
        ("items.csv", "waste,August 2026", "Waste,july 2026", "row 10: GAP-1 is a GAP item, but .* recorded in R-09"),
        ("items.csv", "CONF-2,", "CONF-1,", "row 4: duplicate item_id"),
        ("items.csv", "GAP-1,GAP", "GAP-1,HOLE", "row 10: family: 'HOLE' is not one of"),
        ("world.yaml", "as_of", "as_off", "world.yaml: unknown key as_off"),
        ("world.yaml", "shop,", "shop, Shop,", "world.yaml: duplicate team 'Shop'"),
        ("world.yaml", "accounts]", "accounts", "world.yaml, line 4: is not valid YAML"),
    ],
)
def test_a_broken_world_is_refused_with_file_row_and_cause(bakery, file, old, new, message):
    edit(bakery / file, old, new)
    with pytest.raises(UserError, match=message):
        checked_world(bakery)


def test_a_restatement_with_nothing_to_close_is_refused(bakery):
    header = "scenario_id,concept,subject,team,value,effective,source\n"
    (bakery / "restatements.csv").write_text(header + "S-1,pay,baker hourly rate,shop,EUR 22,2026-10-01,DOC-1\n")
    with pytest.raises(UserError, match="row 2: S-1 has no single answer"):
        checked_world(bakery)


def test_generated_items_pass_the_checks_and_survive_freezing(bakery, tmp_path):
    (bakery / "items.csv").unlink()
    world = checked_world(bakery)
    assert {item.family for item in world.items} == {"AUTH", "CONF", "HIST", "STALE", "ROUTE", "GAP"}
    write_files(tmp_path / "frozen", world_files(world))
    assert load_world(tmp_path / "frozen") == world


class Span(NamedTuple):
    team: str
    valid_from: date
    valid_to: date | None


days = st.integers(0, 12).map(lambda n: date(2026, 1, 1) + timedelta(days=n))
spans = st.lists(st.builds(Span, st.sampled_from("xyz"), days, st.none() | days), unique_by=lambda span: span[:2])


@given(spans, days, st.randoms(use_true_random=False))
def test_the_owners_latest_covering_record_prevails_in_any_order(records, day, random):
    own = [r for r in records if r.team == "x" and r.valid_from <= day and (r.valid_to is None or day <= r.valid_to)]
    found = in_force(records, "x", day)
    assert found == in_force(random.sample(records, len(records)), "x", day)
    assert found == max(own, key=lambda r: r.valid_from) if own else found is None or found.team != "x"
