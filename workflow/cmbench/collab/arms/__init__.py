"""An arm is a set of field classes plus a renderer, which sees only those classes."""

from collections.abc import Callable
from dataclasses import dataclass

from cmbench.collab.arms import dimension, graph, vector, wiki
from cmbench.collab.arms.projection import Context, FieldClass, Memory, project
from cmbench.collab.world import World


@dataclass(frozen=True)
class Arm:
    name: str
    label: str
    classes: FieldClass
    renderer: Callable[[Memory], Context]

    def render(self, world: World) -> Context:
        return self.renderer(project(world, self.classes))


_DATED = FieldClass.VALIDITY | FieldClass.SOURCE
_GRAPH = _DATED | FieldClass.WRITE_DATE
_DIMENSION = _DATED | FieldClass.IDENTITY

ARMS = {
    arm.name: arm
    for arm in (
        Arm("A", "shared wiki", _DATED | FieldClass.GOVERNANCE, wiki.render),
        Arm("B", "vector memory", FieldClass.WRITE_DATE, vector.render),
        Arm("C", "temporal graph", _GRAPH, graph.render),
        Arm("D", "graph + catalogue", _GRAPH | FieldClass.GOVERNANCE, graph.render),
        Arm("E", "governed records", _DIMENSION | FieldClass.GOVERNANCE, dimension.render),
        Arm("F", "ungoverned records", _DIMENSION, dimension.render),
    )
}
