"""Whether a world's rows make sense together."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from cmbench.collab.quantities import same_value
from cmbench.collab.references import record_to_close, reference
from cmbench.collab.resolve import covering
from cmbench.collab.world import Item, Record, World
from cmbench.errors import UserError


def world_problems(world: World) -> list[str]:
    problems = [
        *_duplicates(world.concepts, "concept"),
        *_duplicates(world.records, "record_id"),
        *_duplicates(world.documents, "source"),
        *_duplicates(world.items, "item_id"),
        *_duplicates(world.restatements, "scenario_id"),
        *_broken_intervals(world.records),
        *_cycles(world.records),
    ]
    # A broken record makes its items unanswerable too, which would only bury the cause.
    return problems or [*_recorded_gaps(world), *_unanswerable(world)]


def _duplicates(rows: Sequence[Any], column: str) -> Iterator[str]:
    first: dict[str, Any] = {}
    for row in rows:
        name = getattr(row, column)
        if (earlier := first.setdefault(name.casefold(), row)) is not row:
            yield f"{row.where}: duplicate {column} {name!r}, also in {earlier.where.rpartition(', ')[2]}"


def _broken_intervals(records: Sequence[Record]) -> Iterator[str]:
    starts: dict[object, Record] = {}
    for r in records:
        if r.valid_to and r.valid_to < r.valid_from:
            yield (
                f"{r.where}: {r.record_id} has a reversed interval: valid_to {r.valid_to} is before "
                f"valid_from {r.valid_from}"
            )
        if (other := starts.setdefault((r.concept, r.subject, r.team, r.valid_from), r)) is not r:
            yield (
                f"{r.where}: {r.record_id} is tied with {other.record_id}: both are {r.team}'s records on "
                f"{r.concept} / {r.subject} with valid_from {r.valid_from}"
            )


def _cycles(records: Sequence[Record]) -> Iterator[str]:
    unvisited = {record.record_id: record for record in records}
    for record in records:
        path, name = dict[str, Record](), record.record_id
        while name in unvisited:
            path[name] = unvisited.pop(name)
            name = path[name].supersedes
        if name in path:
            cycle = list(path)[list(path).index(name) :]
            yield f"{path[name].where}: supersession cycle: {' supersedes '.join([*cycle, name])}"


def _recorded_gaps(world: World) -> Iterator[str]:
    for item in world.items:
        if item.family == "GAP" and (recorded := covering(world.competing(item), item.as_of)):
            yield f"{item.where}: {item.item_id} is a GAP item, but its subject is recorded in {recorded[0].record_id}"


def _unanswerable(world: World) -> Iterator[str]:
    derivations: list[Callable[[], object]] = [partial(reference, world, item) for item in world.items]
    derivations += [partial(record_to_close, world, scenario) for scenario in world.restatements]
    for derive in derivations:
        try:
            derive()
        except UserError as error:
            yield str(error)


def world_warnings(world: World) -> Iterator[str]:
    """What is allowed, but probably not what the author meant."""
    for record in world.records:
        if record.critical and not record.release_to:
            yield f"{record.where}: {record.record_id} is critical but open to every team"
    sources = {record.source for record in world.records}
    for document in world.documents:
        if document.source not in sources:
            yield f"{document.where}: no record has the source {document.source}"
    for item in world.items:
        if item.family == "GAP" and world.competing(item):
            yield f"{item.where}: {item.item_id} is a GAP item whose subject is recorded for other dates"
        if item.family == "CONF" and not _in_dispute(world, item):
            yield f"{item.where}: {item.item_id} is a CONF item, but no records disagree on {item.as_of}"


def _in_dispute(world: World, item: Item) -> bool:
    answer = reference(world, item).answer
    return any(not same_value(record.value, answer) for record in covering(world.competing(item), item.as_of))
