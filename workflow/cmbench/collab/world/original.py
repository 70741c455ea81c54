"""Builds a world from what appear to be the original study's records, which its authors ship as test fixtures."""

import json
import re
from collections import Counter
from collections.abc import Mapping

from cmbench.report.tables import to_csv

PACKAGE = ("vercy", "0.2.0", "f3f87bf554d4d900045feea2a8db70a91b8222f7309ab01e11fa538f42649647")
FIXTURES = ("fixture-flat.jsonl", "fixture-overlay.jsonl")

_SUBJECTS = {"D": "definition", "N": "reported figure", "S": "latest note"}
_CRITICAL = ("salary", "litigation", "acquisition")
_ABOUT = """\
# The original study's records, as far as they can be recovered

The values, ids, dates, sources, owners, roles and release lists are those of `tests/fixtures/` in the source package
`{} {}`, by the Vercy authors (`ver-cy/vercy-py`), under Apache-2.0. Its files are joined line by line. That they are
the study's own records is our inference, from their agreement with the paper's counts.

These are **inferred by cmbench**, and are not in the package:

| Field | Inferred from |
|---|---|
| `team`, the writer | The first part of the source's name, read as a team's abbreviation |
| `subject` | The first letter of the record's id |
| `version` | The order of one team's records on a subject |
| `written_on` | `valid_from` |
| `critical` | The paper's three kinds: salary, litigation and acquisition |
| `as_of` | The paper's run date |
| The items and restatements | Generated from the records. The study's own questions are not in the package. |
"""


def original_world(fixtures: Mapping[str, bytes]) -> dict[str, str]:
    """The files of a world folder. A last line of the overlay, which states the conflict rule, has no value to join."""
    flat, overlay = ([json.loads(line) for line in fixtures[name].splitlines() if line.strip()] for name in FIXTURES)
    teams, versions = sorted({row["concept_owner"] for row in overlay}), Counter[tuple[str, ...]]()
    records, concepts = [], {}
    for said, kept in zip(flat, overlay, strict=False):
        concept, subject = said["attribute"].replace("_", " "), _SUBJECTS[kept["record_id"][0]]
        versions[concept, subject, team := _writer(kept["source"], teams)] += 1
        concepts[concept] = {"concept": concept, "owner": kept["concept_owner"], "role": kept["owner_role"]}
        records.append(
            {name: kept[name] for name in ("record_id", "valid_from", "valid_to", "source")}
            | {"concept": concept, "subject": subject, "value": said["value"], "team": team}
            | {"version": versions[concept, subject, team], "release_to": ";".join(kept.get("release_to", ()))}
            | {"critical": "yes" if concept.startswith(_CRITICAL) else ""}
        )
    return {
        "records.csv": to_csv(list(records[0]), records),
        "concepts.csv": to_csv(("concept", "owner", "role"), concepts.values()),
        "world.yaml": f"name: The original study's organisation\nas_of: 2026-09-07\nteams: {json.dumps(teams)}\n",
        "README.md": _ABOUT.format(*PACKAGE),
    }


def _writer(source: str, teams: list[str]) -> str:
    """The one team whose name has the prefix's letters in order."""
    [team] = (team for team in teams if re.match(".*".join(source.partition("-")[0]), team, re.IGNORECASE))
    return team
