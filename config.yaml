# Override any of this with `--configfile overlay.yaml`. docs/reference/config.md lists every key.

# Your own worlds, as name: folder, or generated ones. Those in resources/worlds/ need no entry.
worlds:
  # No shortcut that we audit beats chance in a generated world.
  balanced-1: {generate: {seed: 2}}
  balanced-12: {generate: {seed: 3, organisations: 12}}
  changed-12: {generate: {seed: 3, organisations: 12, records: 3000, changes: true}}
  balanced-40: &forty {generate: {seed: 1, organisations: 40}}
  forty: *forty

# Your own arms, beside the built-in ones. docs/guides/extending.md has a worked example.
arms: {}

# Your own question families, as NAME: file.py:NAME. docs/guides/extending.md has one of those too.
families: {}

# Declaring a run calls nothing. Only `--config collect=RUN` does.
runs:
  # The paper's run. It needs ANTHROPIC_API_KEY.
  haiku:
    world: balanced-1
    provider: anthropic
    model: claude-haiku-4-5-20251001

  # The same at a size that can tell E from D. results/runs/powered/plan.json has its cost.
  powered:
    world: balanced-40
    provider: anthropic
    model: claude-haiku-4-5-20251001
    tracks: [main]
    max_usd: 80

  # The conditions in which placement matters, put to the paper's model. docs/studies/placement.md has the plan.
  haiku-placement:
    world: changed-12
    provider: anthropic
    model: claude-haiku-4-5-20251001
    arms: [E, E-beside]
    replicates: 1
    retrieval: {retriever: bm25, k: 60, budget: 6000}
    conditions:
      lookup: [CONF, ROUTE]
      one-search: [CONF, ROUTE]
      hand-over: [CONF, ROUTE]
      hand-over-access: [ACCESS]
      move: [CONF, ROUTE]
      narrowing: [ACCESS]
    max_usd: 6

  # The published runs on the default world. They put the same requests, so the three models pair.
  smollm3-3b:
    world: default
    <<: &smollm3
      provider: local
      model: HuggingFaceTB/SmolLM3-3B
      local: &smollm3-server
        revision: fcdab600285a1a9288ed2b08a38e2499bb9cca79
        context: 7424
        # The n-gram flags only draft tokens for the model to verify.
        flags: &flags
          [--threads, 2, --flash-attn, "off", --ubatch-size, 128, --spec-type, ngram-mod,
           --spec-ngram-mod-n-match, 3, --spec-ngram-mod-n-min, 3, --spec-ngram-mod-n-max, 3]
      thinking: false
      temperature: 0.2
      max_tokens: 256

  granite-3.3-2b:
    world: default
    <<: &granite
      provider: local
      model: ibm-granite/granite-3.3-2b-instruct
      local: {revision: 707f574c62054322f6b5b04b6d075f0a8f05e0f0, context: 7424, flags: *flags}
      thinking: false
      temperature: 0.2
      max_tokens: 256

  # The pilots that choose the model of the run of twelve organisations. docs/studies/published-runs.md has the plan.
  pilot-smollm3: {<<: [*smollm3, &pilot {world: balanced-1, tracks: [main], arms: [C, D, E, F], replicates: 1}]}
  pilot-granite: {<<: [*granite, *pilot]}

  smollm3-twelve:
    <<: [*smollm3, *pilot]
    world: balanced-12
    readings: # the contrasts of its plan
      comparisons: [[E, F], [D, C], [E, D]]
      ablations:
        - {a: E, b: F, family: AUTH, control: HIST}
        - {a: E, b: F, family: CONF, control: HIST}
        - {a: E, b: F, family: ROUTE, control: PROV}
        - {a: D, b: C, family: AUTH, control: HIST}
        - {a: D, b: C, family: CONF, control: HIST}
        - {a: D, b: C, family: ROUTE, control: PROV}

  # Is this model's preference for E over D placement or syntax? Only the two new arms are asked: 840 calls.
  smollm3-placement:
    <<: [*smollm3, *pilot]
    world: balanced-12
    arms: [D, E, E-beside, D-inside]
    amends: smollm3-twelve
    reason: It adds the two arms that cross syntax with placement, and takes the other two arms' replies from that run.
    readings: # the secondary contrasts of its plan
      comparisons: [[E, E-beside], [D-inside, D], [E, D-inside], [E-beside, D]]
      ablations:
        - {a: E, b: E-beside, family: AUTH, control: HIST}
        - {a: E, b: E-beside, family: ROUTE, control: PROV}
        - {a: D-inside, b: D, family: AUTH, control: HIST}
        - {a: D-inside, b: D, family: ROUTE, control: PROV}

  # The model reads what real memories returned.
  smollm3-live:
    <<: *smollm3
    world: default
    tracks: [main]
    replicates: 1
    arms: [A, B, C, D, E, F, bm25, bm25+ungoverned, mem0, mem0+ungoverned,
           graphiti, graphiti+ungoverned, hindsight, hindsight+ungoverned]
    live: {k: 5, stores: 3}
    amends: smollm3-3b
    reason: It adds live arms, and takes the replies in arms A to F from that run's first replicate.

  # It reads what the same memories returned once they had extracted facts with it.
  smollm3-extracted:
    <<: *smollm3
    world: default
    tracks: [main]
    replicates: 1
    arms: [mem0, mem0-extracted, hindsight, hindsight-extracted]
    live: {k: 5}
    amends: smollm3-live
    reason: It adds the products' own extraction, and takes the replies under direct ingestion from that run.

  # This one's server was started beside the bundle, with the flags below.
  smollm2-1.7b:
    world: default
    provider: openai
    model: HuggingFaceTB/SmolLM2-1.7B-Instruct
    base_url: http://127.0.0.1:8080/v1
    temperature: 0.2 # the model card's example
    max_tokens: 256
    concurrency: 1
    timeout: 1800
    provenance: &local
      weights: HuggingFaceTB/SmolLM2-1.7B-Instruct at revision 31b70e2e869a7173562077fd711b654946d38674
      quantisation: Q4_0, by llama-quantize from an f16 conversion
      gguf_sha256: e046bb6f67c19d3c9cd7ccac1e1f314605384346c6ad54a57716d9c9c9c61f8b
      server: llama.cpp llama-server at commit 0c1e57098, from the source of llama-cpp-python 0.3.36, built with GCC 12.2.0
      server_flags: >-
        -t 2 -c 49152 -np 6 --no-kv-unified --cache-ram 0 -fa off --spec-type ngram-mod
        --spec-ngram-mod-n-match 3 --spec-ngram-mod-n-min 1 --spec-ngram-mod-n-max 3
      server_sampling: the server's defaults, top_k 40, top_p 0.95 and min_p 0.05
      hardware: 2 virtual cores with AVX-512 and no GPU, of an AMD EPYC, and of an Intel Xeon for replies 277 to 279

# Runs of Silent Rotation. They need Node, git and bubblewrap to collect, and nothing to re-score.
rotation_runs:
  haiku-fleet:
    provider: anthropic
    model: claude-haiku-4-5-20251001

  # The published fleets.
  smollm3-fleet:
    <<: *smollm3
    trials: 3
    arms: [none, dense, backfill]
    tool_calls: json # its chat template leaves native calls out of the history
    max_tokens: 512
    concurrency: 3

  smollm2-1.7b-fleet:
    provider: openai
    model: HuggingFaceTB/SmolLM2-1.7B-Instruct
    base_url: http://127.0.0.1:8080/v1
    trials: 2
    arms: [none, dense, backfill]
    tool_calls: json
    temperature: 0.2
    max_tokens: 256
    concurrency: 3
    timeout: 1800
    provenance:
      <<: *local
      hardware: 2 virtual cores of an AMD EPYC with AVX-512, no GPU

# Real memory products, as live arms, retrievers and a fleet's arms.
# `collect=NAME` stores its memory test, and what it retrieves in a world. See docs/guides/products.md.
products:
  mem0: {adapter: mem0, sizes: &every-size [8, 100, 1000, 10000]}
  graphiti: {adapter: graphiti, sizes: *every-size}
  # This one keeps superseded records, for questions on earlier days.
  hindsight: {adapter: hindsight, sizes: *every-size, test: {seeds: 0}}
  hindsight-invalidating: {adapter: hindsight, hindsight: {invalidate: true}}
  vercy-graphiti: {adapter: vercy}
  langmem: {adapter: langmem, sizes: *every-size}
  reference-memory: {adapter: python, class: "resources/memories/reference.py:Reference"}
  mem0-extracted:
    adapter: mem0
    ingest: llm
    extractor: &extractor
      <<: *smollm3
      local: {<<: *smollm3-server, context: 12288} # mem0's prompt has about 8,000 tokens
      max_tokens: 1024
      timeout: 3600
  hindsight-extracted: {adapter: hindsight, ingest: llm, extractor: *extractor}
  supermemory: {adapter: supermemory} # not run against the service
  mcp-memory: # the MCP project's reference server
    adapter: mcp
    command: [mcp-server-memory]
    env: {MEMORY_FILE_PATH: "{folder}/memory.jsonl"}
    add:
      tool: create_entities
      arguments: {entities: [{name: "{id}", entityType: memory, observations: ["{text}"]}]}
    search: {tool: search_nodes, arguments: {query: "{query}"}, results: entities, id: name, text: observations}

# Stored tests of several memories, which join the products' on the scoreboard. No model is called.
life_runs:
  life: [bm25, reference-memory]

# Results folders of the original Silent Rotation to re-score, as name: folder.
rotation_imports: {}

# The stored searches behind the two retrieval claims. `collect=NAME-ranks` adds a product to Silent Rotation's.
rankings:
  rotation: incident-ranks
  records: minilm-twelve

# The runs in results/models/leaderboard.html. With none named, it has every stored one.
leaderboard: []

# What the default target leaves out, unless a run of yours needs it: these generated worlds, and the plans of these
# runs while they are not collected. Each can be built by its path.
on_request: [changed-12, haiku-placement, balanced-40, forty, haiku, powered, haiku-fleet]

# US dollars per million tokens. A batch costs half.
prices:
  claude-haiku-4-5-20251001: {input: 1, output: 5, cache_write: 1.25, cache_read: 0.10}

# Our readings, where the paper is silent. docs/studies/statistics.md explains them.
readings:
  track_arms:
    scope: [A, B, C, D, E, E-beside, D-inside]
    restatement: [A, D, E, E-beside, D-inside]
  comparisons: [[E, A], [E, B], [E, C], [E, D], [E, F], [D, C], [A, D], [C, B], [C, F]]
  ablations:
    - {a: E, b: F, family: CONF, control: HIST}
    - {a: E, b: F, family: ROUTE, control: PROV}
    - {a: D, b: C, family: CONF, control: HIST}
    - {a: C, b: B, family: HIST, control: GAP}
  fidelity: {a: C, b: F, margin: 0.10}
