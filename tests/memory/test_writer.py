"""Taking a store through steps, and journalling its searches."""

from datetime import date
from types import SimpleNamespace

from cmbench.config.live_arms import LiveArm
from cmbench.config.reading import make_config
from cmbench.memory import dense
from cmbench.memory.bm25 import bm25
from cmbench.memory.interface import BackendDown, Memo
from cmbench.memory.searches.journal import read_searches, write_searches
from cmbench.memory.searches.rankings import open_rankings
from cmbench.memory.searches.steps import Add, Forget, Release, Search, Transfer
from cmbench.memory.searches.store_driver import open_store
from cmbench.pipeline.kinds import rankings
from cmbench.rotation import retrieval
from cmbench.runs import lifecycle

DAY = date(2026, 1, 5)


def test_each_search_sees_the_writes_before_it_and_a_missing_method_is_not_supported():
    rye, spelt, bread = Memo("1", "rye bread", DAY), Memo("2", "spelt bread", DAY), Search("bread", 5)
    steps = [Add([rye]), bread, Add([spelt]), bread, Forget("1"), bread, Release("2", []), Transfer("c", "o", "r", DAY)]
    with open_store(LiveArm("bm25", None), DAY) as store:
        outcomes = list(store.run(steps))
    assert [sorted(hit.id for hit in o.hits) for o in outcomes if o.step is bread] == [["1"], ["1", "2"], ["2"]]
    assert [outcome.supported for outcome in outcomes] == [True] * 6 + [False] * 2


def test_a_part_that_fails_keeps_its_rows_and_stops_no_other(workdir):
    def failing(*rows):
        yield from rows
        raise BackendDown("it crashed")

    assert write_searches(workdir, {"a": failing({"n": 1}), "b": [{"n": 2}]}) == {"a": "it crashed"}
    assert [row["n"] for _, row in read_searches(workdir)[1]] == [1, 2]
    write_searches(workdir, {"a": failing()})
    assert read_searches(workdir) == (1, [])


def test_a_run_of_the_embedder_stores_its_rankers_order(workdir, monkeypatch):
    """BM25 stands in for the embedder, which would need a download."""
    for module in (dense, rankings):
        monkeypatch.setattr(module, "embedder", lambda: SimpleNamespace(provenance={"model": "bm25"}))
    monkeypatch.setattr(dense, "dense", bm25)
    files = retrieval.materials(30)
    monkeypatch.setattr(retrieval, "materials", lambda: files)
    lifecycle.collect(run := rankings.EmbedderRankings(make_config({"rankings": {"rotation": "mine"}}), "mine"))
    [corpus] = retrieval.corpora(files)
    assert open_rankings(run.folder).of(corpus) == {query: bm25(corpus.texts)(query) for query in corpus.queries}
