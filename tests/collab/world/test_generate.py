"""Generated organisations: their size, checks, shortcuts and harder cases, and scripted readers' scores on them."""

import hashlib
import itertools
import json
from collections import Counter
from functools import cache

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from cmbench.collab.arms import ARMS
from cmbench.collab.arms.ceiling import control_is_valid, decidable_items
from cmbench.collab.ask import prompts
from cmbench.collab.score.key import Key
from cmbench.collab.score.match.values import Values
from cmbench.collab.score.run import judge, scorers
from cmbench.collab.world.checks.consistency import world_problems, world_warnings
from cmbench.collab.world.checks.shortcuts import shortcut_rows, shortcut_warnings
from cmbench.collab.world.generate import generate_world
from cmbench.collab.world.generate.industries import INDUSTRIES
from cmbench.collab.world.generate.organisation import make_organisation
from cmbench.collab.world.generate.topics import COUNT, DEFINITION, MEASURE
from cmbench.collab.world.references import reference
from cmbench.collab.world.resolve import covering, in_force
from cmbench.collab.world.stored import world_files
from cmbench.errors import UserError
from cmbench.seeded import SeededRandom
from harness import DEFAULT, ROOT, checked_world
from reader import READERS, perfect_reply

OPTIONS = ("three_way", "backdated", "future_dated", "false_supersession")
COMBINATIONS = [chosen for count in range(5) for chosen in itertools.combinations(OPTIONS, count)]
# Of three unbalanced organisations for each of the combinations, as release 0.1.0 generated them.
DIGESTS = """
9314a64d9e7a 47921c02524d 43e3626274a2 c301ae4e5190 b588e5af114b 1a122982bb41 88e08d767957 37b1a844fbae
1543e22b6230 a8877a98955c e89565895b9a 91b3276340fc cea9b46676f9 910a71198cb2 1f053bb735a2 604bf92bf40b
"""
MIX = {"AUTH": 6, "CONF": 6, "HIST": 5, "STALE": 5, "ROUTE": 5, "PROV": 4, "GAP": 4}
ABLATIONS = yaml.safe_load((ROOT / "config.yaml").read_text("utf-8"))["readings"]["ablations"]


@cache
def generated(organisation=1, records=30, options=(), seed=1):
    return generate_world(seed, organisation, records, **{"balanced": False} | dict.fromkeys(options, True))


def asked(world, family):
    return [item for item in world.items if item.family == family]


def contests(world):
    """The record in force and its rivals, for each CONF item."""
    for item in asked(world, "CONF"):
        winner = reference(world, item).record
        yield winner, [record for record in covering(world.competing(item), item.as_of) if record != winner]


def key_of(world, scope_order=None):
    ids = [record.record_id for record in world.records]
    shown = {name: ARMS[name].render(world).handles for name in READERS}
    return Key(
        world,
        scope_order or ids,
        {arm: {h: [ids[n] for n in places] for h, places in shown[arm].items()} for arm in shown},
        {name: ARMS[name].render(world).text for name in READERS},
    )


def assert_sound(world, records):
    assert len(world.records) == records and len(world.restatements) == 5
    assert Counter(item.family for item in world.items) == MIX
    assert Counter(reference(world, item).answer for item in asked(world, "STALE")) == {"yes": 3, "no": 2}
    assert [*world_problems(world), *world_warnings(world)] == []
    assert len({world.titles[record.source] for record in world.records}) == records
    assert {record.critical for record in world.records if record.release_to} == {True, False}
    assert all(record.written_on <= world.as_of for record in world.records)
    assert all(in_force(group, world.owners[concept], world.as_of) for (concept, _), group in world.subjects.items())
    assert shortcut_warnings(shortcut_rows(world)) == []
    decidable = {name: decidable_items(world, ARMS[name]) for name in "BCDEF"}
    assert [control_is_valid(world, decidable, ablation) for ablation in ABLATIONS] == [True] * 4
    assert len(decidable["D"]) == len(decidable["E"]) == 35


@pytest.mark.parametrize("options", COMBINATIONS, ids="+".join)
def test_every_combination_of_options_fits_in_30_records(options):
    assert_sound(generated(1 + COMBINATIONS.index(options), 30, options), 30)


@pytest.mark.parametrize("options", COMBINATIONS, ids="+".join)
def test_a_balanced_organisation_fits_too_and_asks_the_same_at_every_size(options):
    number, options = 1 + COMBINATIONS.index(options), (*options, "balanced")
    assert_sound(world := generated(number, 30, options), 30)
    assert world.items == generated(number, 90, options).items
    assert (
        len({(i.family, i.concept, reference(world, i).record, i.team) for i in world.items if i.family != "GAP"}) == 31
    )


def test_a_balanced_organisation_has_the_ceilings_of_the_default_world():
    for world in (checked_world(DEFAULT), *(generated(n, 30, ("balanced",)) for n in range(1, 7))):
        gaps = {item.item_id for item in asked(world, "GAP")}
        assert [len(decidable_items(world, arm) - gaps) for arm in ARMS.values()] == [31, 0, 9, 31, 31, 9]


def test_balancing_leaves_each_context_about_as_long():
    for arm in ARMS.values():
        plain, balanced = (
            sum(len(arm.render(generated(n, 30, options)).text) for n in range(1, 7)) for options in ((), ("balanced",))
        )
        assert balanced == pytest.approx(plain, rel=0.03)


@pytest.mark.parametrize("balance", [(), ("balanced",)], ids=["plain", "balanced"])
@settings(max_examples=5)
@given(st.integers(), st.integers(1, 2000), st.integers(30, 70), st.sampled_from(COMBINATIONS))
def test_any_organisation_passes_the_checks_and_loads_back(
    tmp_path_factory, balance, seed, organisation, records, options
):
    options += balance
    world, folder = generated(organisation, records, options, seed), tmp_path_factory.mktemp("world")
    assert_sound(world, records)
    for name, text in world_files(world).items():
        (folder / name).write_text(text, "utf-8")
    assert checked_world(folder) == world


def test_the_largest_world_hides_the_same_items_among_distractors_of_the_same_kinds():
    world = generated(2, 10_000, OPTIONS)
    assert len(world.records) == 10_000 and world_problems(world) == []
    assert world.items == generated(2, 30, OPTIONS).items
    about = {(item.concept, item.subject) for item in world.items}
    assert {n // 2500 for n, r in enumerate(world.records) if (r.concept, r.subject) in about} == {0, 1, 2, 3}
    others = [group for subject, group in world.subjects.items() if subject not in about]
    assert max(map(len, others)) <= 4
    assert sum(len({r.value for r in covering(group, world.as_of)}) > 1 for group in others) > 1000
    assert sum(any(r.valid_to for r in group) for group in others) > 1000
    assert sum("definition" in group[0].subject for group in others) > 100
    open_records = [record for record in world.records if not record.release_to]
    by_owner = sum(record.team == world.owners[record.concept] for record in open_records)
    assert by_owner / len(open_records) == pytest.approx(1 / 3, abs=0.02), "writing most must not mark the owner"


@pytest.mark.parametrize("options", [(), OPTIONS, ("balanced",)], ids=["plain", "harder", "balanced"])
def test_over_40_organisations_no_shortcut_is_off_chance_either_way(options):
    solved, chance = Counter(), 0
    for world in (generated(n, 30, options) for n in range(1, 41)):
        solved.update({row["shortcut"]: row["solved"] for row in shortcut_rows(world) if row["family"] == "CONF"})
        for winner, rivals in contests(world):
            chance += 1 / (1 + len(rivals))
            solved["written_last"] += all(winner.written_on > rival.written_on for rival in rivals)
    assert solved.pop("always_decline") == 0
    assert max(solved.pop("middle"), solved.pop("question_overlap")) < chance  # they seldom pick a single record
    assert solved == pytest.approx(dict.fromkeys(solved, chance), abs=8)  # guessing has a standard deviation of 7.7


def test_organisations_differ_in_name_industry_and_wording():
    worlds = [generated(n) for n in range(1, 41)]
    assert len({world.name.split()[0] for world in worlds}) == len({frozenset(world.teams) for world in worlds}) == 40
    assert len({make_organisation(1, n).topics[0].name for n in range(1, 13)}) >= 10
    assert len({item.question for world in worlds for item in world.items}) > 0.7 * 40 * 35
    assert generated(1, seed=2).records != worlds[0].records
    assert generated(501).name != worlds[0].name


def test_a_seed_gives_the_same_bytes_on_every_python():
    """A change of this digest changes every user's generated worlds."""
    text = json.dumps(world_files(generated(3, 60, OPTIONS)))
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "42bef60ade3b868d"


@pytest.mark.parametrize(("options", "digest"), list(zip(COMBINATIONS, DIGESTS.split(), strict=True)))
def test_unbalanced_worlds_keep_their_bytes(options, digest):
    worlds = (generated(1, 30, options), generated(12, 31, options, seed=2), generated(40, 120, options, seed=7))
    assert hashlib.sha256(json.dumps(list(map(world_files, worlds))).encode()).hexdigest()[:12] == digest


def test_balanced_worlds_keep_their_bytes():
    worlds = (generated(1, 30, ("balanced",)), generated(9, 60, (*OPTIONS, "balanced")))
    assert hashlib.sha256(json.dumps(list(map(world_files, worlds))).encode()).hexdigest()[:12] == "f6430211f693"


@pytest.mark.parametrize("options", [(), *((option,) for option in OPTIONS)], ids="+".join)
def test_each_option_adds_its_harder_case_to_the_items_and_no_other(options):
    world = generated(5, 30, options)
    found = {
        "three_way": sum(
            len({r.team for r in rivals}) == len({r.value for r in rivals}) == 2 for _, rivals in contests(world)
        ),
        "backdated": sum(reference(world, item).record.written_on > item.as_of for item in asked(world, "HIST")),
        "future_dated": sum(r.valid_from > world.as_of for i in asked(world, "CONF") for r in world.competing(i)),
        "false_supersession": sum(
            rival.supersedes == winner.record_id and winner.team in world.titles[rival.source]
            for winner, rivals in contests(world)
            for rival in rivals
        ),
    }
    assert found == {option: 2 * (option in options) for option in OPTIONS}


@pytest.mark.parametrize(
    ("organisation", "records", "options"),
    [(1, 30, ()), (2, 30, OPTIONS), (3, 200, OPTIONS), (4, 30, ("balanced",)), (5, 30, (*OPTIONS, "balanced"))],
)
def test_a_scripted_perfect_reader_scores_100_percent_on_all_three_tracks(organisation, records, options):
    assert_perfect(generated(organisation, records, options))


def assert_perfect(world):
    key = key_of(world, [record.record_id for record in prompts.scope_order(world, 1)])
    tracks = {track: prompts.tasks(world, track, 1) for track in prompts.CONTRACTS}
    rows, marks = {arm: read(ARMS[arm].render(world).text) for arm, read in READERS.items()}, set()
    for track, texts in tracks.items():
        for (item_id, scorer), arm in itertools.product(scorers(key, track).items(), READERS):
            _, found = judge(scorer, track, {"reply": perfect_reply(world, rows[arm], texts[item_id])}, arm)
            marks |= {(name, mark.value) for name, mark in found.items() if name[1:].isdigit()}
    assert marks == {(f"m{n}", int(n not in (7, 8, 11))) for n in range(1, 14)}


@pytest.mark.parametrize("organisation", range(1, 5))
def test_a_scripted_reader_that_gives_a_rival_or_superseded_record_scores_0(organisation):
    assert_rivals_lose(generated(organisation, 30, OPTIONS))
    assert_rivals_lose(generated(organisation, 30, ("balanced",)))


def assert_rivals_lose(world):
    by_item, fields = scorers(key_of(world), "main"), {"AUTH": "team", "ROUTE": "team", "PROV": "source"}
    scores = {
        (
            item.family,
            judge(by_item[item.item_id], "main", {"reply": json.dumps({"answer": answer})}, "E")[1]["m1"].value,
        )
        for item in world.items
        for record in (world.competing(item) if item.family != "STALE" else [])
        if (answer := getattr(record, fields.get(item.family, "value"))) != reference(world, item).answer
    }
    assert scores == {(family, 0) for family in ("AUTH", "CONF", "HIST", "ROUTE", "PROV")}


def test_the_scorer_tells_apart_the_values_of_every_concept_in_the_word_lists():
    firms = [make_organisation(1, n + 1) for n in range(len(INDUSTRIES))]
    topics = {topic.name: topic for org in firms for topic in (*org.topics, *org.restricted, *org.critical)}
    for name, topic in topics.items():
        for kind in (DEFINITION, MEASURE, COUNT) if topic.definitions else (MEASURE,):
            values = topic.values(SeededRandom(name), kind, 4)
            scorer = Values(values, name)
            assert [scorer.asserted(f"It is {value}.") for value in values] == [{value} for value in values]
            assert kind != DEFINITION or len(set(map(len, values))) >= 3, f"{name} cannot be a three-way contest"


@pytest.mark.parametrize(
    ("organisation", "records", "message"), [(0, 30, "count from 1"), (1, 29, "not 29"), (1, 10_001, "30 to 10,000")]
)
def test_a_size_out_of_range_is_refused(organisation, records, message):
    with pytest.raises(UserError, match=message):
        generate_world(1, organisation, records)
