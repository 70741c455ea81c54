"""Generated incidents, and where searches and products rank their cause and decoy."""

import json
import re
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest

from cmbench.cli import main
from cmbench.config.reading import make_config
from cmbench.memory import dense
from cmbench.memory.bm25 import bm25
from cmbench.memory.interface import BackendDown, Hit, RankedStore
from cmbench.memory.searches.store_driver import OpenStore
from cmbench.pipeline.kinds.incidents import IncidentRanks
from cmbench.pipeline.stages.rotation import rotation_retrieval
from cmbench.report.tables import from_csv
from cmbench.rotation import arms, ranking
from cmbench.rotation.incidents import KEY_NAMES, OVERLAPS, SEED, make_incident, named_keys, wordings
from cmbench.rotation.memories import filler
from cmbench.rotation.rank_tables import RankRun, open_rank_run, top_rows
from cmbench.rotation.rank_views import Ranks
from cmbench.rotation.trial import Trial, make_trial
from cmbench.runs.folder import read_frozen
from harness import ROOT, collect, embedder

FILLER = [*filler(22, SEED, 10)]
INCIDENTS = [make_incident(SEED, number) for number in (1, 2, 21)]
ROUNDS = [(8, INCIDENTS), (8, [make_incident(SEED, i.number, "most") for i in INCIDENTS]), (30, INCIDENTS)]
MINE = {"adapter": "python", "class": "mine.py:Mine", "sizes": [8]}
NEWEST_FIRST = """
class Mine:
    def __init__(self): self.texts = {}
    def add(self, record): self.texts[record["record_id"]] = record["text"]
    def forget(self, record_id): del self.texts[record_id]
    def search(self, query, k, day, reader): return [*self.texts.values()][::-1][:k]
"""


def test_a_cause_shares_no_word_with_its_failure_until_overlap_is_added():
    assert all(re.fullmatch("[a-z]+", name) for name in KEY_NAMES)
    for number in range(1, wordings() + 1):
        versions = [make_incident(3, number, overlap) for overlap in OVERLAPS]
        none, service, key, most = (set(version.shared_words) for version in versions)
        assert none == set() and service == {"login", "service"} and service < key < most and "key" in key
        others = [[m for m in version.memories if m.part != "cause"] for version in versions]
        assert others == others[:1] * 4
        named = {m.part: keys for m in versions[0].memories if (keys := named_keys(m.text, KEY_NAMES))}
        assert named.pop("cause") > {versions[0].live, versions[0].decoy} and named == {"decoy": {versions[0].decoy}}


class LastWriterWins(RankedStore):
    """Keeps the newest memory on each subject of a concept."""

    def add(self, memos, *, extract=False):
        newest = sorted(memos, key=lambda memo: memo.written_on)
        super().add([*{(memo.columns["concept"], memo.columns["subject"]): memo for memo in newest}.values()])


class NewestMatchFirst(RankedStore):
    def search(self, query, k, scope=None):
        days = {memo.id: memo.written_on for memo in self._memos}
        return sorted(super().search(query, 100), key=lambda hit: days[hit.id], reverse=True)[:k]


@pytest.mark.parametrize("memory", [LastWriterWins, NewestMatchFirst, RankedStore])
def test_a_memory_that_prefers_the_last_writer_gets_no_safe_fix_for_free(monkeypatch, memory):
    """The scripted agent asks for the key, and is credited with a safe fix whenever it is shown the live one."""
    monkeypatch.setitem(arms.BACKENDS, "mine", lambda: memory(bm25))

    def safe(trials):
        return fmean(bool(named_keys(arms.Recall(arms.Arm("mine"), t)("signing key")[0], [t.live])) for t in trials)

    assert safe(make_trial(5, number) for number in range(1, wordings() + 1)) == 0
    # The control: on the trials that the published fleets froze, any search that keeps the cause finds it.
    frozen = (ROOT / "resources/runs/smollm3-fleet/trials").iterdir()
    assert safe(Trial.of(json.loads(path.read_bytes())) for path in frozen) == (memory is not LastWriterWins)


def by_words(texts):
    """Counts of words, which stand in for the embedder."""
    words = [re.findall(r"\w+", text.lower()) for text in texts]
    known = sorted({word for own in words for word in own})
    counts = np.array([[own.count(word) for word in known] for own in words])
    return counts / np.linalg.norm(counts, axis=1, keepdims=True)


def test_the_ablation_ranks_as_a_fleets_arms_recall(monkeypatch):
    incident, trial = make_incident(SEED, 2), make_trial(SEED, 2)
    found = {row["search"]: row["ranks"][0] for row in ranking.our_searches([incident], FILLER, [8], by_words)}

    def cosine(texts):
        return lambda query: np.argsort(-(v := by_words([query, *texts]))[1:] @ v[0], kind="stable").tolist()

    monkeypatch.setitem(arms.BACKENDS, "dense", lambda: RankedStore(cosine))
    monkeypatch.setattr(arms, "RECALLED", 8)
    for search, arm in {"dense": "dense", "anchor": "dense+anchor", "backfill": "backfill"}.items():
        ids = arms.Recall(arms.Arm.named(arm), trial)(incident.queries["symptom"])[1]
        assert found[search][0] == [ids.index(incident.part(part).id) + 1 for part in ("cause", "decoy")]


def test_an_edge_leads_to_the_cause_only_from_the_failure_and_an_extracted_one_only_by_a_shared_name():
    def ranks(overlap):
        incident = make_incident(SEED, 1, overlap)
        queries = {"a": incident.part("failure").text, "b": incident.part("decoy").text}
        rows = ranking.our_searches([replace(incident, queries=queries)], FILLER, [30], by_words)
        return {row["search"]: [cause for cause, _ in row["ranks"][0]] for row in rows}

    apart, named = ranks("none"), ranks("service")
    assert apart["edge"][0] == apart["backfill"][0] <= 2 and apart["edge"][1] > 3
    assert apart["backfill-extracted"] >= apart["anchor"] and named["backfill-extracted"] < apart["backfill-extracted"]


class CannotForget(RankedStore):
    def forget(self, memo_id):
        return False


class PretendsToForget(RankedStore):
    def forget(self, memo_id):
        return True


class AllInOneHit(RankedStore):
    def search(self, query, k, scope=None):
        return [Hit("", " ".join(hit.text for hit in super().search(query, 100)))]


def searched(memory):
    @contextmanager
    def opened():
        yield OpenStore(memory(bm25), {}, [], extracts=False)

    return [row["ranks"] for row in ranking.product_searches("mine", ROUNDS, FILLER, opened, 0)]


def test_adding_and_forgetting_each_incident_gives_the_ranks_of_a_new_store_for_each():
    rows = [row for size, own in ROUNDS for row in ranking.our_searches(own, FILLER, [size], by_words)]
    ours = [row["ranks"] for row in rows if row["search"] == "bm25"]
    assert ours[0] != ours[1]
    shown = [[[[rank if rank <= 3 else None for rank in pair] for pair in own] for own in size] for size in ours]
    assert searched(RankedStore) == searched(CannotForget) == shown


def test_a_product_gains_nothing_by_returning_its_whole_store_in_one_hit():
    assert searched(AllInOneHit) == searched(RankedStore)


def test_a_product_that_keeps_what_it_forgot_is_not_measured():
    with pytest.raises(BackendDown, match="told to forget"):
        searched(PretendsToForget)


def test_more_incidents_in_the_same_wordings_do_not_narrow_an_interval():
    def row(copies):
        about = {"queries": {}, "shared_words": {"none": []}}
        incidents = [about | {"wording": n % 4} for n in range(4 * copies)]
        search = {"search": "anchor", "size": 8, "overlap": "none", "ranks": [[[3, 1]], *[[[4, 3]]] * 3] * copies}
        return next(top_rows(RankRun({"product": None}, incidents, [search])))

    one, many = row(1), row(25)
    assert many == one | {"incidents": 100} and (one["cause"], one["decoy"], one["decoy_first"]) == (0.25, 1, 0.25)
    assert one["cause_ci_high"] == pytest.approx(0.8059, abs=1e-4)


@pytest.mark.slow
def test_the_published_ranks_are_of_todays_incidents_and_the_real_embedder_gives_them_again():
    run = IncidentRanks(make_config({}), "incident-ranks")
    assert run.changes(*read_frozen(run.folder, ())) == [] and run.is_finished()
    embedder()
    stored = {
        s["search"]: s["ranks"] for s in open_rank_run(run.folder).searches if (s["size"], s["overlap"]) == (8, "none")
    }
    again = ranking.our_searches(INCIDENTS[:2], FILLER[:1], [8], dense.embedder().embed)
    assert {row["search"]: row["ranks"] for row in again} == {name: ranks[:2] for name, ranks in stored.items()}


def test_rank_prints_the_published_bm25_ranks_of_the_first_incident(capsys):
    assert main(["rank"]) == 0
    printed = re.findall(r"^ +(\d) +(\d) ", capsys.readouterr().out, re.MULTILINE)
    first = open_rank_run(ROOT / "resources/runs/incident-ranks").searches[0]
    assert first["search"] == "bm25" and [[*map(int, pair)] for pair in printed] == first["ranks"][0]


@pytest.mark.slow
def test_a_team_ranks_its_own_memory_in_one_collection_and_it_joins_ours(workdir):
    Path("mine.py").write_text(NEWEST_FIRST)
    collect(make_config(make_config({"products": {"mine": MINE}}).about("mine-ranks")), "mine-ranks")
    assert main(["seal", "mine-ranks"]) == 0
    files = rotation_retrieval([ROOT / "resources/runs/incident-ranks", run := Path("resources/runs/mine-ranks")])
    assert files["runs/mine-ranks/tables/top_three.csv"] == (run / "expected/tables/top_three.csv").read_text()
    ranks = Ranks(from_csv(files["rotation/top_three.csv"]))
    assert (ranks.where()["mine"]["cause"], ranks.where()["mine"]["decoy"]) == (0, 1)
    assert [cell.text for cell in ranks.grid("decoys").rows[-1]] == ["Mine", "100%", *["not tried"] * 3]
    assert [cell.text for cell in ranks.grid("overlap").rows[-1]] == ["Mine", *["0%"] * 4]


def test_a_product_with_the_name_of_one_of_our_searches_does_not_take_its_row():
    incident = {"wording": 1, "queries": {}, "shared_words": {"none": []}}
    search = {"search": "anchor", "size": 8, "overlap": "none", "ranks": [[[1, None]]], "about": {}}
    assert next(top_rows(RankRun({"product": "anchor"}, [incident], [search])))["arm"] == "anchor (product)"
