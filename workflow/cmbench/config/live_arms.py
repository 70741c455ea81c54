"""A live arm as a run names it: a product or a baseline, and how it is given governance."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from cmbench.config.folders import function_file
from cmbench.config.products import ProductConfig
from cmbench.config.user_code_files import imported_files

BASELINES = ("bm25", "dense")
GOVERNANCE = {"": "metadata", "+text": "text", "+ungoverned": "none"}  # by what follows the memory's name


def code_digest(product: ProductConfig | None) -> str | None:
    """A digest of a product's class and of the files that it imports, or None if it has no class that is here."""
    files = imported_files(product.class_) if product and product.class_ else None
    return files.digest if files and files.editable else None


@dataclass(frozen=True)
class LiveArm:
    """An arm whose context is what a memory returns. A baseline has no `product`."""

    name: str
    product: ProductConfig | None

    @property
    def memory(self) -> str:
        return self.name.partition("+")[0]

    @property
    def governance(self) -> str:
        return GOVERNANCE[self.name.removeprefix(self.memory)]

    @property
    def instrument(self) -> dict[str, Any]:
        """The settings that could change its answers. A class whose file is not here has no digest."""
        if not (product := self.product):
            return {"governance": self.governance, "adapter": self.memory, "ingest": "direct"}
        about = {"governance": self.governance, **product.instrument}
        if (path := function_file(product.class_)) and path.is_file():
            about["class_sha256"] = sha256(path.read_bytes()).hexdigest()
        return about | ({"extractor": product.extractor.settings} if product.extractor else {})
