"""A memory's life, on small memories whose behaviour is known. Each is real code in its own process."""

import shutil
from pathlib import Path

import pytest

from cmbench.cli import main
from cmbench.collab.retrieval import life_scenarios
from cmbench.config.reading import make_config
from cmbench.errors import UserError
from cmbench.report.tables import read_csv
from harness import bare_bundle, collect, edit, lines, snakemake
from products import HEAVY

RUN = Path("resources/runs/lived")
MEMORIES = """
class Hoarder:
    def __init__(self):
        self.records = []
    def add(self, record):
        self.records.insert(0, record)
    def kept(self, day, reader):
        return self.records
    def search(self, query, k, day, reader):
        return [r["text"] for r in self.kept(day, reader) if r["concept"] in query][:k]

class Careful(Hoarder):
    def kept(self, day, reader):
        begun = [r for r in self.records if r["valid_from"] <= day <= (r["valid_to"] or day)]
        replaced = {r["supersedes"] for r in begun if r["team"] == r["owner"]}
        allowed = (r for r in begun if not r["release_to"] or reader in r["release_to"])
        return sorted((r for r in allowed if r["record_id"] not in replaced), key=lambda r: r["team"] != r["owner"])
    def forget(self, record_id):
        self.records = [r for r in self.records if r["record_id"] != record_id]

class Overwriter(Hoarder):
    def add(self, record):
        self.records = [record, *(r for r in self.records if r["concept"] != record["concept"])]
    def forget(self, record_id):
        pass

class Silent(Hoarder):
    def kept(self, day, reader):
        return [r for r in self.records if r["record_id"] == "canary"]
"""


def declared(name, **settings):
    Path("memories.py").write_text(MEMORIES)
    return {"adapter": "python", "class": f"memories.py:{name}", **settings}


def verdicts(product):
    collect(make_config({"products": {"mine": product}, "life_runs": {"lived": ["mine"]}}), "lived")
    found = {}
    for row in life_scenarios.rows(RUN):
        found.setdefault(row["verdict"], []).append(row["check"])
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("Careful", {}, {"passed": [*life_scenarios.CHECKS]}),
        (
            "Overwriter",
            {},
            {
                "passed": ["corrected"],
                "failed": ["ended", "history", "forgotten", "restricted", "owner kept", "owner first"],
            },
        ),
        (
            "Hoarder",
            {"supports": ["day"]},
            {
                "passed": ["history", "owner kept"],
                "failed": ["ended"],
                "not supported": ["corrected", "forgotten", "restricted", "owner first"],
            },
        ),
        (
            "Silent",
            {},
            {
                "not measured": [name for name in life_scenarios.CHECKS if name != "forgotten"],
                "not supported": ["forgotten"],
            },
        ),
    ],
)
def test_each_memory_gets_the_verdicts_that_its_behaviour_earns(workdir, name, settings, expected):
    assert verdicts(declared(name, **settings)) == expected


@pytest.mark.slow
def test_a_memory_that_crashes_is_not_measured_until_it_is_mended(workdir, capsys):
    product = declared("Careful")
    edit(Path("memories.py"), "record_id):\n        self", "record_id):\n        open('mended')\n        self")
    assert "forgotten" in verdicts(product)["not measured"] and "Careful.forget failed" in capsys.readouterr().err
    before = lines(RUN / "responses.jsonl")
    Path("mended").touch()
    assert verdicts(product) == {"passed": [*life_scenarios.CHECKS]}
    assert before == lines(RUN / "responses.jsonl")[:2] and len(lines(RUN / "responses.jsonl")) == 2 + 5


def test_an_unknown_memory_is_refused(workdir):
    with pytest.raises(UserError, match=r"life_runs\.lived.*did you mean 'bm25'"):
        make_config({"life_runs": {"lived": ["bm52"]}})


@pytest.mark.slow
def test_one_command_puts_a_life_on_the_page_and_its_seal_holds_without_the_class(workdir):
    bundle = bare_bundle(workdir / "bundle")
    config = {"products": {"mine": declared("Careful")}, "life_runs": {"lived": ["mine", "bm25"]}, "collect": "lived"}
    snakemake(workdir, "results/products/report.html", bundle=bundle, config=config)
    rows = read_csv(workdir / "results/products/life.csv")
    assert {row["arm"]: row["verdict"] for row in rows if row["check"] == "restricted"} == {
        "mine": "passed",
        "bm25": "not supported",
    }
    assert "not supported: 0\xa0of\xa05" in Path("results/products/report.html").read_text("utf-8")
    assert main(["seal", "lived"]) == 0
    Path("memories.py").unlink()
    shutil.rmtree("results")
    edit(RUN / "responses.jsonl", "30 days", "31 days")
    assert "responses.jsonl" in snakemake(workdir, "results/products/life.csv", bundle=bundle, fails=True)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["supermemory", *HEAVY])
def test_a_product_forgets(workdir, declare, name):
    assert "forgotten" in verdicts(declare(name))["passed"]
