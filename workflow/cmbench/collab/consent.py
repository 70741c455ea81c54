"""Refusing to send a user's restricted records off this machine without `send_restricted`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cmbench.collab.private import own_restricted
from cmbench.collab.world import Record
from cmbench.collab.world.load import load_world, read_world
from cmbench.collab.world.stored import stored_world
from cmbench.config.destinations import model_leaves, product_leaves
from cmbench.config.folders import stored_runs
from cmbench.config.products import ProductConfig
from cmbench.config.view import Config
from cmbench.errors import UserError


def refuse_without_consent(config: Config, name: str, *, asks_model: bool = True) -> None:
    """Raise if a declared run would send a user's restricted records off this machine without consent."""
    if name in config.declared_runs:
        if (run := config.run(name)).send_restricted:
            return
        section, world = "runs", run.world
        causes = [f"the model {run.model} {cause}"] if asks_model and (cause := model_leaves(run)) else []
        if name not in stored_runs():  # once it has begun, its searches are frozen
            causes += [way for arm in config.live_arms(run.arms) if arm.product for way in _ways_out(arm.product)]
    elif name in config.declared_products:
        section, world, causes = "products", config.product(name).world, list(_ways_out(config.product(name)))
    else:
        return
    if not causes or not isinstance(source := config.worlds()[world], str):
        return
    if records := _restricted(name, Path(source)):
        count, marked = len(records), [r.where for r in records if r.maybe_restricted]
        marks = f"An unread column, which `cmbench check {source}` would name, or `private_records`"
        doubt = f" {marks} may restrict {marked[0]}." if marked else ""
        raise UserError(
            f"config: {section}.{name}: would send {count} restricted or critical record{'s' * (count > 1)} of the "
            f"world {world} off this machine: {'; '.join(dict.fromkeys(causes))}. Nothing was sent. To allow it, "
            f"add `send_restricted: true` to {section}.{name}.{doubt}"
        )


def _restricted(name: str, source: Path) -> list[Record]:
    if name not in stored_runs():
        return own_restricted(load_world(source))
    frozen = stored_world(stored_runs()[name] / "world")
    # Marks in the user's folder count too, since 0.1.0 froze none.
    today = read_world(source).world.records if source.is_dir() else ()
    marked = {record: record for record in today if record.maybe_restricted}
    return own_restricted(replace(frozen, records=tuple(marked.get(record, record) for record in frozen.records)))


def _ways_out(product: ProductConfig) -> Iterator[str]:
    if product.send_restricted:
        return
    if cause := product_leaves(product):
        yield f"the product {product.name} {cause}"
    if product.extractor and (cause := model_leaves(product.extractor)):
        yield f"the extractor of {product.name} {cause}"
