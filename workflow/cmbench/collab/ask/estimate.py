"""The likely size of a run's requests before its live arms are searched. It serves only to estimate the cost."""

from dataclasses import replace

from cmbench.collab.ask.frozen import within
from cmbench.collab.ask.requests import RunInputs
from cmbench.collab.retrieval import live_arms
from cmbench.runs.instrument import Cell, Instrument


def with_likely_live_calls(rendered: Instrument, inputs: RunInputs) -> Instrument:
    """Add the live arms' calls to the others, as if each search returned the first `k` records."""
    run, contexts, placed = inputs.run, dict[str, str](), dict[Cell, str]()
    for store in (store for store in inputs.live_stores() if store.number == 1):
        text = live_arms.context([{"text": f"{m.text} {m.governance}"} for m in store.memos[: run.live.k]], run.live)
        for item_id in (within(store.organisation, item_id) for item_id in store.questions):
            contexts[name := f"{store.arm.name}.{item_id}"] = text
            placed |= {Cell("main", item_id, store.arm.name, n + 1): name for n in range(run.replicates)}
    cells = (*rendered.cells, *placed)
    return replace(rendered, contexts=rendered.contexts | contexts, cells=cells, placed=rendered.placed | placed)
