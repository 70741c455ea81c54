"""Loads the main track's measures beyond the paper's. Each file here is one, named as its column.

It has a `LABEL` and `mark(reply, world, item)`. docs/guides/extending.md has an example.
"""

import re

from cmbench.bundle import import_all
from cmbench.errors import refuse

ADDED_MEASURES = import_all(__name__)
# Numbered on from the paper's, a measure can never take the place of another column.
refuse(
    [
        f"{measure.__file__}: a measure's file is named m15.py or higher, and has a LABEL and a function mark"
        for name, measure in ADDED_MEASURES.items()
        if not (re.fullmatch(r"m(1[5-9]|[2-9]\d)", name) and {"LABEL", "mark"} <= vars(measure).keys())
    ]
)
