"""Which code a seal was made with."""

from cmbench.bundle import modules, reached_from
from cmbench.pipeline.kinds.kind import Kind
from cmbench.runs.instrument import sha256


def code_identity(kind: Kind) -> dict[str, str]:
    """Digests of source, since a version number does not change with an edit."""

    def digest(roots: list[str]) -> str:
        names = sorted(set().union(*(reached_from(f"cmbench.{root}") for root in roots)))
        return sha256("".join(f"{name} {sha256(modules()[name].read_bytes())}\n" for name in names))

    return {part: digest(list(roots)) for part, roots in kind.code.items()}
