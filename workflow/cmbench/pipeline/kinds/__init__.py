"""The kinds of run, by the `study` in a manifest. Nothing outside this package asks which kind a run is.

Each kind imports its study only when it is used, since the workflow reads this registry on every start.
"""

from collections.abc import Mapping
from typing import Any

from cmbench.config.view import Config
from cmbench.errors import UserError
from cmbench.pipeline.kinds.fleets import Fleets
from cmbench.pipeline.kinds.kind import Kind
from cmbench.pipeline.kinds.questions import Questions
from cmbench.pipeline.kinds.searches import Lives, ProductSearches, Rankings
from cmbench.runs.lifecycle import Design

QUESTIONS, FLEETS, PRODUCTS, RANKINGS = Questions(), Fleets(), ProductSearches(), Rankings()
KINDS: dict[str, Kind] = {"collab": QUESTIONS, "rotation": FLEETS, "products": PRODUCTS, "rankings": RANKINGS}
KINDS["life"] = LIVES = Lives()


def kind_of(manifest: Mapping[str, Any]) -> Kind:
    if (study := str(manifest["study"])) not in KINDS:
        raise UserError(f"A run's manifest names the study {study!r}, which this cmbench does not know; upgrade it")
    return KINDS[study]


def design(config: Config, name: str) -> Design:
    """Lay a run out in order to collect it, refusing one that would send what it has no consent to send."""
    from cmbench.collab.consent import refuse_without_consent

    laid_out = KINDS[config.study(name)].design(config, name)
    if not (laid_out.begun and laid_out.finished()):
        refuse_without_consent(config, name)
    return laid_out
