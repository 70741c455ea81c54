# Why a field of arm B or C differs from the record that the product returns. results/products/fields.csv shows both.
mem0:
  arm: B
  fields:
    memory: Arm B leaves the writer to user_id. The text given to every retriever names it too. With extraction, mem0 rewords it.
    user_id: The same team. mem0 refuses white space in an id, so a space becomes an underscore.
    created_at: The same day, as a date in arm B. mem0 would stamp the time of ingestion, had we not passed the write date.
    updated_at: Equal to created_at, since no memory is edited. Arm B leaves it out.
    id: A random id. Arm B has none, so a reply names a record by its value.
    hash: A digest of the text, which tells a reader nothing.
    score: The similarity to one query. Arm B shows the whole store, unranked.
    run_id: One constant, under which all the teams' memories are searched together.
    role: Always user.
    attributed_to: Who the extraction took the speaker to be.
    metadata: >-
      The difference that matters. Like arm B, mem0 has no as-of search or release lists of its own, but it stores any
      metadata and filters on it. We put validity and release lists there, so a team that does the same gets more than arm B.
graphiti:
  arm: C
  fields:
    uuid: Opaque in both. Arm C's are short, to fit a small context.
    source_node_uuid: The writing team's node in both, with a short id in arm C. Search returns the id without the node.
    target_node_uuid: The concept's node in both. With extraction, Graphiti chooses the nodes itself.
    name: Extraction names each relation. Arm C and direct ingestion use one name.
    fact: The same statement. Arm C has its own sentence, and every retriever is given another.
    episodes: Arm C has one episode per document and lists them all. Here each record is an episode, which takes a second query to read.
    valid_at: The same day, as a date in arm C. Direct ingestion copies it, where extraction must infer it from the text.
    invalid_at: The same day, as a date in arm C. Extraction sets it only if the model finds an end or a contradiction.
    created_at: The same day, as a date in arm C. Extraction would stamp the time of ingestion.
    expired_at: Graphiti sets it when extraction finds a contradiction, so direct ingestion never does. Arm C gives the day that the successor was written.
    group_id: One constant here. It partitions a graph, and is no release list.
    fact_embedding: The vector, which search leaves out.
    reference_time: The time of the episode that a fact was extracted from. Direct ingestion sets none.
    attributes: Custom fields of an edge type. We define none, so it holds only copies of the node ids.
