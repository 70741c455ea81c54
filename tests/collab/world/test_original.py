"""Rebuilding the original study's world. These fixtures have its package's shape, and made-up content."""

import json

from cmbench.cli.stage import write_files
from cmbench.collab.world.original import original_world
from harness import checked_world

ROWS = [
    ("D-1", "shelf_life", "two days", "2025-01-01", "2025-12-31", "PPL-POL-01", {}),
    ("D-2", "shelf_life", "three days", "2026-01-01", None, "PPL-POL-02", {}),
    ("D-3", "shelf_life", "five days", "2026-02-01", None, "SAL-WIKI-01", {}),
    ("S-1", "salary_band", "EUR 40k", "2026-01-01", None, "SAL-PAY-01", {"release_to": ["sales"]}),
]


def test_the_fixtures_are_joined_into_a_world_that_passes_and_says_what_was_inferred(tmp_path):
    flat = [{"attribute": row[1], "value": row[2]} for row in ROWS]
    overlay = [
        {"record_id": name, "valid_from": start, "valid_to": end, "source": source, **rest}
        | {"concept_owner": "sales" if rest else "people", "owner_role": "Head" if rest else "Chief"}
        for name, _, _, start, end, source, rest in ROWS
    ]
    overlay.append({"record_id": "CP-ORG", "source": "ORG-POL-01", "concept_owner": "people"})
    lines = {"fixture-flat.jsonl": flat, "fixture-overlay.jsonl": overlay}
    files = original_world({name: "\n".join(map(json.dumps, rows)).encode() for name, rows in lines.items()})
    write_files(tmp_path, files)
    found = [(r.team, r.version, r.critical, r.release_to) for r in checked_world(tmp_path).records]
    assert found == [("people", 1, 0, ()), ("people", 2, 0, ()), ("sales", 1, 0, ()), ("sales", 1, 1, ("sales",))]
    assert "Apache-2.0" in files["README.md"] and "inferred by cmbench" in files["README.md"]
