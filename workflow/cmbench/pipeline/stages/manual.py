"""The glossary, and a copy of the docs that the pages can link to wherever the results are kept."""

from pathlib import Path

from cmbench.pipeline.stages import Files
from cmbench.report import glossary
from cmbench.report.markdown import as_html
from cmbench.report.pages import render_page


def run(docs: list[Path]) -> Files:
    texts = {path.stem: path.read_text("utf-8").partition("\n") for path in docs}
    titles = {name: first.removeprefix("# ") for name, (first, _, _) in texts.items()}
    return {
        "results/glossary.html": render_page("glossary.html", root="", docs=titles),
        "glossary.md": glossary.as_markdown(),
        **{
            f"docs/{name}.html": render_page("doc.html", root="../", name=name, title=titles[name], text=as_html(rest))
            for name, (_, _, rest) in texts.items()
        },
    }
