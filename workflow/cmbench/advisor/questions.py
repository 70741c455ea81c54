"""Collects a team's questions, and works out which of them a shape can decide while some flaws remain."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

from cmbench.advisor.missing_fields import CompletedWorld, Flaw, Scope
from cmbench.collab.arms import Shape
from cmbench.collab.arms.ceiling import decidable_items
from cmbench.collab.arms.projection import FieldClass
from cmbench.collab.world import Item, World
from cmbench.collab.world.families import families_of, family_of
from cmbench.collab.world.families.own import with_own_families
from cmbench.collab.world.items import generate_items
from cmbench.collab.world.references import reference
from cmbench.errors import UserError

# The problems of an item's row that leave its question as it was meant.
_ELSEWHERE = re.compile("^unknown concept|^duplicate|^item_id is missing|has no single answer")
_RESOLVING = FieldClass.VALIDITY | FieldClass.GOVERNANCE


@dataclass(frozen=True)
class Retrieved:
    """The ids of the items for which a search missed a deciding record, and of those for which it missed the owner."""

    no_records: set[str] = field(default_factory=set)
    no_owner: set[str] = field(default_factory=set)

    def add(self, item_id: str, *, records: bool, owner: bool) -> None:
        if not records:
            self.no_records.add(item_id)
        if not owner:
            self.no_owner.add(item_id)


class Questions:
    """The questions asked of the mended world.

    `world` has the items that mending can answer, and `unanswerable` the others. Both count in `total`.
    Those to which declining is right are left out, as they are from a run's accuracy.
    """

    def __init__(
        self, read: World, mended: CompletedWorld, causes: Mapping[str, Sequence[str]], families: Mapping[str, str]
    ) -> None:
        self.own = any(item.where != "generated" for item in read.items)
        self.unanswerable, self.declinable = list[Item](), 0
        self.scopes, self.needed = dict[str, tuple[Scope, Scope, Scope]](), dict[str, set[str]]()
        world, asked = _with_items(read, mended.world, families), list[Item]()
        for item in world.items:
            try:
                found = reference(world, item)
            except (UserError, KeyError):  # the second for a concept or a family that nothing declares
                found = None
            if found is None or any(not _ELSEWHERE.search(cause) for cause in causes.get(item.where, ())):
                self.unanswerable.append(item)
            elif found.record is None:
                self.declinable += 1
            else:
                asked.append(item)
                subject = (item.concept, item.subject)
                self.scopes[item.item_id] = ((item.concept,), subject, (*subject, found.record.record_id))
                records = () if family_of(world, item).rests_on == "owner" else (found.record, found.compared)
                self.needed[item.item_id] = {record.record_id for record in records if record}
        self.world, self.total = replace(world, items=tuple(asked)), len(asked) + len(self.unanswerable)
        self._within: dict[Scope, list[str]] = defaultdict(list)
        for item_id, scopes in self.scopes.items():
            for scope in scopes:
                self._within[scope].append(item_id)
        self._ceilings = dict[FieldClass, set[str]]()
        self._needing: dict[FieldClass, set[str]] = defaultdict(set)  # the items whose families need these classes
        needs = {name: _classes(family.classes) for name, family in families_of(world).items()}
        for item in asked:
            self._needing[needs[item.family]].add(item.item_id)

    def decided(self, shape: Shape, flaws: Iterable[Flaw], shown: Retrieved | None = None) -> set[str]:
        """The ids of the items that a shape can decide from the whole memory, or from what each is `shown`.

        An owner that was not retrieved is lost just as one that was not recorded. This agrees with
        `retrieval.measures`, which would work both ceilings out again for every shape and every change.
        """
        lost: dict[FieldClass, set[str]] = defaultdict(set)
        for scope, loss in {(flaw.scope, flaw.lost) for flaw in flaws}:
            lost[loss].update(self._within.get(scope, ()))
        if shown:
            lost[FieldClass.GOVERNANCE] |= shown.no_owner
        by_classes = {shape.classes: set(self.scopes) - shown.no_records if shown else set(self.scopes)}
        for loss, losers in lost.items():
            for classes, ids in list(by_classes.items()):
                if classes & loss and (moved := ids & losers):
                    ids -= moved
                    by_classes.setdefault(classes & ~loss, set()).update(moved)
        return set[str]().union(*(ids & self._ceiling(classes) for classes, ids in by_classes.items() if ids))

    def _ceiling(self, classes: FieldClass) -> set[str]:
        """The ids of the items that can be decided from these classes.

        Only two classes bear on which record is in force.
        """
        if classes not in self._ceilings:
            needed = reduce(or_, self._needing, FieldClass(0)) & ~_RESOLVING
            if classes == (fullest := classes & _RESOLVING | needed):
                self._ceilings[classes] = decidable_items(self.world, Shape("", "", classes))
            else:
                lacking = (ids for needs, ids in self._needing.items() if needs not in classes)
                self._ceilings[classes] = self._ceiling(fullest).difference(*lacking)
        return self._ceilings[classes]


def _classes(names: Iterable[str]) -> FieldClass:
    return reduce(or_, (FieldClass[name.upper()] for name in names), FieldClass(0))


def _with_items(read: World, mended: World, families: Mapping[str, str]) -> World:
    """The mended world with its items, numbered afresh since a flawed table may repeat an id."""
    spelling = {name.casefold(): name for name in mended.owners}
    items = (
        replace(item, item_id=str(number), concept=spelling.get(item.concept.casefold(), item.concept))
        for number, item in enumerate(read.items or generate_items(mended))
    )
    return with_own_families(replace(mended, items=tuple(items), own_families={}), families, mended.subjects)
