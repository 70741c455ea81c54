# What the products' pages say beyond the stored runs.

# How far a figure moved between stores. It is shown beside a run with the same product, version, ingestion and world.
spreads:
  - {product: hindsight, version: 1.2.0, ingest: direct, world: default, stores: 4, k: 3, low: 24, high: 27, items: 31,
     source: docs/guides/products.md}

# The fields of a product that no arm is modelled on. fields.yaml has the others.
fields:
  hindsight:
    id: A random id.
    text: The sentence that every retriever is given, as in arm B's memory and arm C's fact.
    type: The kind of fact, as Hindsight classes it.
    context: Free text about the memory's origin. We put the writing team there, which is arm B's user_id.
    mentioned_at: The timestamp that we passed, which is the write date. Arms B and C call it created_at.
    document_id: The caller's name for the text. We put the record's id there.
    metadata: Free fields. We store none.
    chunk_id: The piece of the document that the text came from.
    tags: Labels that a search can filter on. We put the record's readers there.
    scores: How well it matched this query. The reranker's is empty, since that part was left out.
    entities: Empty in this run.
    occurred_start: Empty in this run. Nothing returned says from when the record is valid, as arm C's valid_at does.
    occurred_end: Empty in this run, so a superseded record looks like a current one.
    source_fact_ids: Empty in this run.
    attachments: Empty in this run.
