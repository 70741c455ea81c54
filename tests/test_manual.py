"""The README and the manual: their links, their length and what they copy from the code."""

import re

import pytest

from cmbench.report import glossary
from cmbench.report.markdown import as_html
from harness import ROOT

README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").rglob("*.md"))


def links(page):
    """Each local link of a page, as the file that it leads to and its anchor."""
    found = re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


@pytest.mark.parametrize("page", [README, ROOT / "CHANGELOG.md", *DOCS], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_every_anchor_to_a_heading(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or f'id="{anchor}"' in as_html(target.read_text("utf-8")), f"{target.name}#{anchor}"


def test_the_readme_is_under_a_thousand_words_and_lists_every_page():
    assert len(README.read_text("utf-8").split()) < 1000
    assert set(DOCS) <= {target for target, _ in links(README)}


def test_no_two_pages_share_a_name_since_the_built_manual_is_one_folder():
    assert len({page.name for page in DOCS}) == len(DOCS)


def test_the_manuals_glossary_is_the_reports():
    tables = re.findall(r"(?m)(?:^\|.*\n)+", (ROOT / "docs/reference/glossary.md").read_text("utf-8"))
    assert len(tables) == 2 and glossary.as_markdown().startswith("\n".join(tables))
