# Override any of this with `--configfile overlay.yaml`. docs/config.md lists every key.

# Your own worlds, as name: folder. Those in resources/worlds/ need no entry.
worlds: {}

# Declaring a run calls nothing. Only `--config collect=RUN` does.
runs:
  # The paper's run. It needs ANTHROPIC_API_KEY.
  haiku:
    world: default
    provider: anthropic
    model: claude-haiku-4-5-20251001

  # The published run. docs/local-model.md says how to start its server.
  smollm2-1.7b:
    world: default
    provider: openai
    model: HuggingFaceTB/SmolLM2-1.7B-Instruct
    base_url: http://127.0.0.1:8080/v1
    temperature: 0.2 # the model card's example
    max_tokens: 256
    concurrency: 1
    timeout: 1800
    provenance:
      weights: HuggingFaceTB/SmolLM2-1.7B-Instruct at revision 31b70e2e869a7173562077fd711b654946d38674

# US dollars per million tokens. A batch costs half.
prices:
  claude-haiku-4-5-20251001: {input: 1, output: 5, cache_write: 1.25, cache_read: 0.10}

# Our readings, where the paper is silent. docs/method.md explains them.
readings:
  track_arms:
    scope: [A, B, C, D, E]
    restatement: [A, D, E]
  comparisons: [[E, A], [E, B], [E, C], [E, D], [E, F], [D, C], [A, D], [C, B], [C, F]]
  ablations:
    - {a: E, b: F, family: CONF, control: HIST}
    - {a: E, b: F, family: ROUTE, control: PROV}
    - {a: D, b: C, family: CONF, control: HIST}
    - {a: C, b: B, family: HIST, control: GAP}
  fidelity: {a: C, b: F, margin: 0.10}
