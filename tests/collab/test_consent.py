"""Restricted records stay on this machine. The check itself is called, so no test can send one anywhere."""

import re
import shutil
from pathlib import Path

import pytest

from cmbench.advisor.redaction import WITHHELD, Redactor
from cmbench.cli import main
from cmbench.collab.consent import refuse_without_consent
from cmbench.collab.world.load import read_world
from cmbench.config.reading import make_config
from cmbench.errors import UserError
from cmbench.pipeline import kinds
from cmbench.pipeline.stages.collect import collect_shard, divide, export
from harness import BAKERY, DEFAULT, PRICE, ROOT, collect, edit, gather, mark_in_unread_column, overlay

HERE = {"provider": "openai", "model": "scripted", "base_url": "http://127.0.0.1:9/v1"}
HOSTED = {"provider": "anthropic", "model": "scripted", "price": PRICE}
SERVICE = {"adapter": "http", "base_url": "https://memory.invalid"}
CLASS = {"adapter": "python", "class": "mine.py:Mine"}
pytestmark = pytest.mark.usefixtures("workdir")


def check(model, world=BAKERY, product=None, name="trial", **run):
    config = {"worlds": {"own": str(world) if isinstance(world, Path) else world}}
    config["runs"] = {
        "trial" if name == "mine" else name: {
            "world": "own",
            **model,
            **run,
            **({"arms": ["E", "mine+text"]} if product else {}),
        }
    }
    config["products"] = {"mine": {"world": "own", **product}} if product else {}
    refuse_without_consent(make_config(config), name)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (HOSTED, "is hosted by anthropic"),
        (HOSTED | {"batch": True}, "is hosted by anthropic"),
        (HERE | {"base_url": "http://192.168.0.9/v1"}, "is at 192.168.0.9"),
        (HERE | {"base_url": "http://localhost.invalid/v1"}, "is at localhost.invalid"),
        (HERE | {"price": PRICE}, "gateway"),
        (HERE | {"model": "gpt-oss:120b-cloud"}, "gateway"),
        ({"provider": "local", "model": "a/b", "local": {"flags": ["--rpc", "node.invalid:1"]}}, "--rpc"),
    ],
)
def test_a_model_elsewhere_needs_consent(model, cause):
    with pytest.raises(UserError, match=f"would send 1 restricted .*{cause}.*send_restricted: true") as refusal:
        check(model)
    assert "21.50" not in str(refusal.value)
    check(model, send_restricted=True)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"])
def test_a_free_model_on_loopback_needs_consent_only_behind_a_proxy(host, monkeypatch):
    check(model := HERE | {"base_url": f"http://{host}:9/v1"})
    monkeypatch.setenv("ALL_PROXY", "http://127.0.0.1:9")
    with pytest.raises(UserError, match="through a proxy"):
        check(model)
    monkeypatch.setenv("NO_PROXY", host.strip("[]"))
    check(model)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["trial", "mine"], ids=["as a live arm", "in its own run"])
@pytest.mark.parametrize(
    ("product", "cause"),
    [
        ({"adapter": "supermemory"}, "is a hosted service"),
        (SERVICE, "is at memory.invalid"),
        ({"adapter": "mem0", "ingest": "llm", "extractor": HOSTED}, "the extractor of mine is hosted"),
        (CLASS | {"pass_env": ["MY_API_KEY"]}, "is handed MY_API_KEY"),
        (CLASS | {"env": {"DB": "postgres://me@db.invalid/x"}}, "is at db.invalid"),
    ],
)
def test_a_product_elsewhere_needs_consent(product, cause, name):
    with pytest.raises(UserError, match=cause):
        check(HERE, product=product, name=name)
    check(HERE, product=product | {"send_restricted": True}, name=name)


def test_a_runs_consent_covers_its_products_but_a_products_does_not_cover_the_model():
    check(HOSTED, product=SERVICE, send_restricted=True)
    with pytest.raises(UserError, match="the model scripted"):
        check(HOSTED, product=SERVICE | {"send_restricted": True})


def test_fiction_and_open_records_need_no_consent(bakery):
    edit(bakery / "records.csv", "accounts;kitchen,yes", ",")
    for world in (bakery, shutil.copytree(DEFAULT, Path("copy")), ROOT / "resources/starter", {"generate": {}}):
        check(HOSTED, world)
    check(HERE, product=CLASS | {"env": {"DB": "postgres://localhost/x"}})


def test_a_row_that_an_unread_column_marks_needs_consent_until_the_column_is_ignored(bakery):
    mark_in_unread_column(bakery)
    with pytest.raises(UserError, match=r"would send 1 restricted .* may restrict .*records\.csv, row 9\."):
        check(HOSTED, bakery)
    check(HOSTED, bakery, send_restricted=True)
    with (bakery / "world.yaml").open("a") as settings:
        settings.write("ignore: [Kenelle]\n")
    check(HOSTED, bakery)


@pytest.mark.slow
def test_a_marked_row_stays_private_in_a_begun_run_and_in_every_copy_of_its_frozen_world(server, bakery):
    mark_in_unread_column(bakery)
    gather(overlay(server, folder=bakery, tracks=["main"], arms=["E"], replicates=1))
    frozen = Path("resources/runs/trial/world")
    shutil.copy(BAKERY / "records.csv", bakery)
    edit(bakery / "records.csv", "accounts;kitchen,yes", ",")  # exported again, without the column
    for world, name in ((bakery, "trial"), (frozen, "again"), (Path(shutil.copytree(frozen, "copy")), "again")):
        with pytest.raises(UserError, match=r"would send 1 restricted .* may restrict"):
            check(HOSTED, world, name=name)
    for reading in map(read_world, (frozen, Path("copy"))):
        assert [r.record_id for r in reading.world.records if Redactor(reading).value(r) == WITHHELD] == ["R-48"]


def test_nothing_is_shown_while_world_yaml_cannot_be_parsed(bakery):
    with (bakery / "world.yaml").open("a") as settings:
        settings.write("private_records: [R-09\n")
    reading = read_world(bakery)
    assert set(map(Redactor(reading).value, reading.world.records)) == {WITHHELD}


def test_decide_does_not_advise_sharing_a_memory_that_has_a_private_record(bakery):
    mark_in_unread_column(bakery)
    assert main(["decide", str(bakery)]) == 0
    page = " ".join(re.sub("<[^>]*>", "", (bakery / "decision.html").read_text("utf-8")).split())
    assert "1 record may be private" in page and "may share one memory" not in page


def test_a_misspelt_private_record_is_refused_and_nothing_is_shown_meanwhile(bakery):
    with (bakery / "world.yaml").open("a") as settings:
        settings.write("private_records: [r-48, R-4100]\n")
    reading = read_world(bakery)
    assert [r.record_id for r in reading.world.records if r.maybe_restricted] == ["R-48"]
    assert set(map(Redactor(reading).value, reading.world.records)) == {WITHHELD}
    with pytest.raises(UserError, match=r"world\.yaml: private_records: unknown record 'R-4100'"):
        check(HOSTED, bakery)


def test_a_world_in_a_shipped_ones_place_is_the_users():
    shutil.copytree(BAKERY, "resources/worlds/default")
    with pytest.raises(UserError, match="of the world default"):
        refuse_without_consent(make_config({"runs": {"trial": {"world": "default", **HOSTED}}}), "trial")


@pytest.mark.slow
def test_no_way_of_collecting_sends_without_consent_and_consent_resumes_a_begun_run(server):
    def config(consent, **settings):
        return overlay(server, tracks=["main"], arms=["E"], replicates=1, send_restricted=consent, **settings)

    for stage in (lambda given: collect(make_config(given), "trial"), lambda given: divide("trial", given)):
        with pytest.raises(UserError, match="send_restricted"):
            stage(config(None, shards=2))
    assert not server.calls and not Path("resources").exists()

    total, replies = len(gather(config(True))), Path("resources/runs/trial/responses.jsonl")
    kinds.run_to_collect(make_config(config(None)), "trial")  # it is whole, so nothing would be sent
    replies.write_text(replies.read_text().splitlines(keepends=True)[0])
    with pytest.raises(UserError, match="send_restricted"):
        collect_shard("trial", config(None, shards=2), 1)
    assert len(server.calls) == total == len(gather(config(True)))
    assert "send_restricted" not in replies.with_name("manifest.json").read_text()


def test_exporting_requests_searches_no_service_without_consent(server, monkeypatch):
    monkeypatch.setattr(
        "cmbench.memory.searches.live_searches.open_store",
        lambda *_: pytest.fail("the service would have been searched"),
    )
    config = overlay(server, arms=["mine"], send_restricted=None) | {"products": {"mine": SERVICE}}
    with pytest.raises(UserError, match=r"machine: the product mine is at memory\.invalid\."):
        export("trial", config)
