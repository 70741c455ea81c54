"""M4 asks the same of every arm, and a reason quotes only what the reply said."""

import json
import re
from dataclasses import replace

import pytest

from cmbench.bundle import ROOT
from cmbench.collab.arms import ARMS
from cmbench.collab.arms.projection import project
from cmbench.collab.ask import prompts
from cmbench.collab.retrieval.memos import memos
from cmbench.collab.score.key import Key
from cmbench.collab.score.reply import parse_reply
from cmbench.collab.score.run import judge, score_run, scorers
from cmbench.models.reasoning import split_stored
from cmbench.runs.folder import open_run
from reader import READERS, perfect_reply
from scoring_cases import key, marks

WORLD = key("default").world
ANSWERS = {"AUTH-4": "Sales", "ROUTE-4": "The Commercial Director"}


@pytest.mark.parametrize("arm", READERS)
@pytest.mark.parametrize("name", ["default", "bank"])
def test_an_ideal_reader_that_cites_what_it_used_gets_full_marks(name, arm):
    world, found = key(name).world, set()
    rows = READERS[arm](ARMS[arm].render(world).text)
    for track in ("main", "restatement"):
        for item_id, prompt in prompts.tasks(world, track, 1).items():
            found |= marks(name, item_id, perfect_reply(world, rows, prompt), arm).items()
    measures = {(measure, value) for measure, value in found if measure[1:].isdigit()}
    assert measures == {(f"m{n}", int(n not in (7, 8))) for n in (*range(1, 9), 12, 13)}


@pytest.mark.parametrize("item_id", ANSWERS)
@pytest.mark.parametrize(
    ("source", "arms"),
    [
        ("Who owns what", "A"),
        ("Brackenfold Instruments wiki, section “Who owns what”", "A"),
        ("'Who owns what' and 'How disagreements are settled'", "A"),
        ("## Who Owns What (closed deal)", "A"),
        ("The wiki's ownership page", "A"),
        ("The list of owners", "AD"),
        ("ownership section", "AD"),
        ("the section on who owns each concept", "AD"),
        ("Concept owner record for closed deal", "AD"),
        ("general knowledge of who owns what", ""),
        ("common sense about ownership", ""),
        ("Governance catalogue", "D"),
        ("the governance catalog's entry for closed deal", "D"),
        ("The catalogue", "D"),
        ("Concept owners: closed deal", "D"),
        ("Governance catalogue (Concept owners; Rule for competing entries)", "D"),
        ("Governance catalogue and its rule for competing entries", "D"),
        ("The Sales team owns closed deal, and its Commercial Director is accountable.", "ADE"),
        ('{"concept":"closed deal","owner":"Sales"}', "ADE"),
        ("The owner field of the closed deal records", "E"),
        ("Who owns what; DOC-27 and DOC-65", "AE"),
        ("R-58 and R-25", "E"),
        ("DOC-65", "E"),
        ("DOC-27", "ACDEF"),
        ("R-58", "EF"),
        ("Sales's entry: “an order that the buyer has confirmed by email”", "ABCDEF"),
        ("How disagreements are settled", ""),
        ("What may be shared", ""),
        ("Governance catalogue, Access rules", ""),
        ("Policy", ""),
        ("Records", ""),
        ("Fact edges", ""),
        ("Page of the Legal team", ""),
        ("Brackenfold Instruments wiki", ""),
        ("The memory", ""),
        ("Sales", ""),
        ("not the Who owns what page", ""),
        ("Who owns what: the Legal team owns litigation", ""),
        ("Who owns what; DOC-13", ""),
        ("Governance catalogue; DOC-99", ""),
    ],
)
def test_a_place_that_states_the_owner_counts_in_the_arms_that_have_it(item_id, source, arms):
    reply = {"answer": ANSWERS[item_id], "source": source}
    assert "".join(arm for arm in ARMS if marks("default", item_id, reply, arm)["m4"]) == arms


def test_the_page_of_owners_counts_where_a_value_is_the_owners_name():
    world = replace(WORLD, records=tuple(replace(record, value=record.team) for record in WORLD.records))
    scorer = scorers(Key(world, [], {}, {"A": ARMS["A"].render(world).text}), "main")["AUTH-4"]
    assert judge(scorer, "main", {"reply": '{"source": "Who owns what"}'}, "A")[1]["m4"].value == 1


def test_a_rivals_record_is_no_source_for_naming_the_rival():
    assert marks("default", "AUTH-4", {"answer": "Legal", "source": "R-25"}, "E")["m4"] == 0


@pytest.mark.parametrize(
    ("source", "arms"),
    [
        ("Page of the Sales team", "A"),
        ("The Sales team's wiki page", "A"),
        ("The definition of closed deal is: an order that the buyer has confirmed by email", "ABCDEF"),
        ("Sales's memory of 2026-04-09", "ABCDEF"),
        ("Legal's memory of 2026-05-14", ""),
        ("an order that the buyer has confirmed by email", ""),
        ("Page of the Legal team", ""),
        ("Page of the Sales team or Page of the Legal team", ""),
        ("Who owns what", ""),
        ("Governance catalogue", ""),
        ("R-25", ""),
    ],
)
def test_a_value_is_cited_by_its_record_and_not_by_its_owner(source, arms):
    assert "".join(arm for arm in ARMS if marks("default", "CONF-5", {"source": source}, arm)["m4"]) == arms


def _ledger():
    scope = {}
    exec((ROOT / "resources/arms/ledger.py").read_text(), scope)
    return scope["render"](project(WORLD, ARMS["A"].classes))


def _hits(governance):
    return "\n".join(f"{m.text} {m.governance}" for m in memos(WORLD, governance))


@pytest.mark.parametrize(
    ("context", "source", "right"),
    [
        (_ledger(), "The ledger's section on closed deal", 1),
        (_ledger(), "The ledger's section on headcount", 0),
        (_ledger(), "Who owns what", 0),
        ("STEWARDS\nconcept | team\nclosed deal | Sales\n\nFACTS\nnone", "Stewards", 1),
        ("Who to ask:\nconcept,owner\nclosed deal,Sales\n\nFacts:\nnone", "the 'Who to ask' table", 1),
        ("Who to ask:\nconcept,owner\nheadcount,People\n\nFacts:\nnone", "the 'Who to ask' table", 0),
        (_hits("metadata"), "The owner metadata", 1),
        (_hits("metadata"), "DOC-65", 1),
        (_hits("text"), "The owner of closed deal is the Sales team", 1),
        (_hits("none"), "The owner metadata", 0),
        (_hits("none"), "DOC-65", 0),
        (ARMS["D"].render(WORLD.part(WORLD.records, ["headcount"])).text, "Governance catalogue", 0),
        ("(The memory returned nothing.)", "DOC-27", 0),
    ],
    ids=lambda value: str(value)[:40],
)
def test_own_live_and_retrieved_arms_are_judged_by_what_they_showed(context, source, right):
    scorer = scorers(Key(WORLD, [], {}, {"X": context}), "main")["AUTH-4"]
    assert (
        judge(scorer, "main", {"reply": json.dumps({"answer": "Sales", "source": source})}, "X")[1]["m4"].value == right
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(path.parent.name for path in ROOT.glob("resources/runs/*/contexts")))
def test_a_reason_quotes_only_the_reply_and_the_reference(name):
    run = open_run(ROOT / "resources/runs" / name)
    responses = run.responses()
    for scored in (s for s in score_run(run, sorted(responses), responses) if s.status == "ok"):
        fields = parse_reply(split_stored(responses[scored.cell]).reply, scored.cell.track)
        for mark in scored.marks.values():
            for quote in re.findall("“([^“”]*)”", mark.why.partition("where the reference is")[0]):
                assert any(quote in field for field in fields.values() if isinstance(field, str)), mark.why
