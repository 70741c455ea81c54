"""A user's own question family, on scripted replies."""

import json
from pathlib import Path

import pytest

from cmbench.cli import main
from cmbench.collab.organisations import checked_organisations
from cmbench.collab.world.references import reference
from cmbench.config.reading import make_config
from cmbench.errors import UserError
from cmbench.runs.lifecycle import preflight
from cmbench.text.dates import spell
from harness import BAKERY, edit, gather, laid_out, overlay, tabulate
from server import DECLINE
from test_extending import FAMILY, FILES

OWN, MAIN = FAMILY["families"], {"tracks": ["main"], "replicates": 1, "arms": ["B", "E"]}
WITHOUT = {"runs": {"trial": {"world": "default", "model": "scripted"}}}
ANSWER = "record.valid_from.isoformat(),"


@pytest.fixture
def since(workdir):
    Path("since.py").write_text(FILES["since.py"])
    return Path("since.py")


def asked(source=str(BAKERY)):
    world = checked_organisations(source, {}, OWN)[""]
    return {item.question: reference(world, item) for item in world.items if item.family == "SINCE"}


def scripted(answers):
    def script(call):
        found = [answer for question, answer in answers.items() if call.prompt.endswith(question)]
        return json.dumps({"answer": found[0]}) if found else DECLINE

    return script


def of_the_family(tables):
    return [(row["accuracy"], row["ceiling"]) for row in tables["families"] if row["family"] == "SINCE"]


@pytest.mark.slow
@pytest.mark.parametrize("retrieval", [None, {"retriever": "oracle"}])
def test_a_run_is_scored_without_the_familys_file_or_config(since, server, retrieval):
    server.script = scripted({text: f"Since {spell(found.record.valid_from)}." for text, found in asked().items()})
    gather(overlay(server, **MAIN, retrieval=retrieval) | FAMILY)
    since.unlink()
    assert of_the_family(tabulate(WITHOUT)) == [(1, 0), (1, 1)]


@pytest.mark.slow
@pytest.mark.parametrize(("reply", "right"), [("No, it is open.", 1), ("Yes", 0), ("No idea", 0), ("No or yes", 0)])
def test_a_yes_or_no_is_read_from_the_answers_opening(since, server, reply, right):
    edit(since, ANSWER, '"no", judged_as="yes-no", compares=lambda world, item: world.competing(item)[0],')
    server.script = scripted(dict.fromkeys(asked(), reply))
    gather(overlay(server, **MAIN) | FAMILY)
    assert of_the_family(tabulate(WITHOUT))[1] == (right, 1)


@pytest.mark.slow
def test_a_run_keeps_the_families_that_it_began_with(since, server):
    earlier, later = overlay(server, "earlier", **MAIN), overlay(server, **MAIN)
    before = gather(earlier)
    assert gather(earlier | FAMILY) == before and len(gather(later | FAMILY)) > len(before)
    with pytest.raises(UserError, match="began with SINCE"):
        laid_out(later)
    edit(since, "valid_from", "written_on")
    edit(since, ".isoformat()", ".ctime()")
    with pytest.raises(UserError, match=r"the instrument has changed since this run began: key\.json"):
        preflight(laid_out(later | FAMILY))


def test_a_generated_world_asks_the_same_at_every_size(since):
    small, large = (list(asked({"generate": {"records": records}})) for records in (30, 90))
    assert small and small == large


def test_rows_in_the_items_table_take_the_place_of_generated_ones(since, bakery, capsys):
    edit(bakery / "items.csv", "CONF-2,CONF", "CONF-2,since")
    assert len(asked(str(bakery))) == 1
    assert main(["check", str(bakery)]) == 1 and "'SINCE' is not one of AUTH" in capsys.readouterr().err
    Path("config.yaml").write_text(json.dumps(FAMILY))
    assert main(["check", str(bakery)]) == 0 and "SINCE 1" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("topic.current and", "topic.curent and", "row 5: family SINCE failed with AttributeError"),
        ("(topic):", "(topic)", "row 4: family SINCE failed with SyntaxError"),
        ("(topic):", "():", "row 4: family SINCE failed with TypeError"),
        ("yield Question(", "yield str(", "row 4: family SINCE must give a Question"),
        ('force?")', 'force?", "2020-01-01")', "row 4: family SINCE asks about the day '2020-01-01'"),
        ('force?")', 'force?", topic.today.min)', "row 4: SINCE-1 has no single answer"),
        (".isoformat()", "", "row 13: family SINCE answers SINCE-1 from"),
        ("classes=", "clases=", "row 9: family SINCE failed with TypeError"),
        ('["validity"]', '["dates"]', "row 9: family SINCE has 'dates' in classes"),
        ('["validity"]', '"validity"', "row 9: family SINCE has classes='validity', which is not a list"),
        ("Family(", "dict(", "row 9: family SINCE must be a Family, not dict"),
    ],
)
def test_a_mistake_gets_its_file_and_row(since, old, new, message):
    edit(since, old, new)
    with pytest.raises(UserError) as refusal:
        asked()
    assert str(refusal.value).startswith(f"since.py, {message}")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"families": {"CONF": "since.py:SINCE"}}, "taken by one of the study's families"),
        ({"families": {"SINCE": "gone.py:SINCE"}}, "gone.py is not a file"),
        ({"runs": {"haiku": {"withhold": [{"family": "SINCE", "reason": "x"}]}}}, "no family called 'SINCE'"),
        ({"readings": {"ablations": [{"a": "E", "b": "F", "family": "CONFF", "control": "HIST"}]}}, "mean 'CONF'"),
    ],
)
def test_a_familys_name_is_checked_with_the_config(since, config, message):
    with pytest.raises(UserError, match=message):
        make_config(config)
