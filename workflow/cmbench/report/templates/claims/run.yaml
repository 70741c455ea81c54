# What a run of the Collaborative Memory Benchmark shows. collab/pages/findings.py and live_findings.py choose the entry.

# How far the run can separate its arms
best_arm: >-
  Its best arm, {{ arm }}, scores {{ accuracy | percent }} (95% interval {{ ci_low | percent }} to
  {{ ci_high | percent }}), where guessing scores {{ guess | percent }}.
near_floor: 'This model is near the floor: no arm is clearly better than guessing. {% include "run.best_arm" %}'
not_clear: At this size, no arm is clearly better than guessing. {% include "run.best_arm" %}
weak_reader: So the run shows what helps a weak reader, and an abler model may differ.
shows_no_use: >-
  The run shows how this model handles these contexts. It cannot show what a memory must carry for a model that can
  use it.
near_ceiling: >-
  This model is near the ceiling in {{ names | in_words }}, so the run has little room to tell those arms apart.
  {% include "run.best_arm" %}
one_clear: This model's interval clears guessing in {{ names[0] }} alone. {% include "run.best_arm" %}
may_be_chance: With {{ arms }} arms, clearing it in one may be chance.
clear: >-
  This model does clearly better than guessing in {{ names | in_words }}, so differences between arms can show.
  {% include "run.best_arm" %}
below_guessing: >-
  Accuracy is below guessing ({{ guesses | join(" or ") }}) in
  {{ rows | each("{{ arm }} ({{ accuracy | percent }})") | in_words }}.
  {% if clear %}In {{ clear | in_words }} the whole interval is below it.
  {%- else %}Each interval still reaches it.{% endif %}

# Two arms compared. Each of the first four names the two sides for `contrast`.
placement: >-
  {% set sides = {"E": "E (governance inside the records)", "D": "D (a graph with governance beside it)"} -%}
  {% include "run.contrast" %}
governance: >-
  {% set sides = {"E": "E (records with governance)", "F": "F (records without it)",
  "D": "D (a graph with a catalogue of owners)", "C": "C (the graph alone)"} -%}
  {% include "run.contrast" %}
live_governance: >-
  {% set ways = {pair[0]: "with", pair[1]: "without"} -%}
  {% set sides = {a: pair[0] ~ " " ~ ways[a] ~ " governance", b: "the same " ~ ways[b] ~ " it"} -%}
  {% include "run.contrast" %}
extraction: >-
  {% set sides = {pair[0]: pair[0] ~ ", which extracts,", pair[1]: pair[1] ~ ", which ingests directly,"} -%}
  {% include "run.contrast" %}
contrast: >-
  {{ sides[a] }} minus {{ sides[b] }} is {{ row | with_interval }} over {{ items }} items, with {{ p | stated_p }}.
ahead: >-
  {{ a if difference > 0 else b }} is ahead for this model, after Holm's adjustment for the run's comparisons
  ({{ p_holm | stated_p }}) too.
fails_holm: That does not survive Holm's adjustment for the run's comparisons ({{ p_holm | stated_p }}).
not_told_apart: The run does not tell them apart, which is not evidence that they are alike.
placement_unsettled: >-
  This does not settle where governance belongs: the arms also differ in syntax and length, and
  {% if fidelity %}the fidelity check has not passed (it reads {{ fidelity }})
  {%- else %}the run has no fidelity check{% endif %}.
survives_holm: >-
  {{ a }} minus {{ b }} is {{ row | with_interval }}, which survives Holm's adjustment ({{ p_holm | stated_p }}).
one_comparison: The one paired comparison, {{ a }} against {{ b }}, has {{ p | stated_p }}.
none_survives_holm: >-
  No paired comparison of the {{ count }} survives Holm's adjustment. The smallest p is for {{ a }} against {{ b }}:
  {{ p | p_value }}, or {{ p_holm | p_value }} adjusted.
ablation: >-
  On {{ family }}, {{ a }} minus {{ b }} is {{ row | with_interval }}, with {{ p | stated_p }} before any adjustment.
  On its control, {{ control }}, it is {{ on_control | with_interval }}.
no_ablation_shows: >-
  No contrast on one family, of the {{ count }}, shows a difference. The smallest p is for {{ a }} against {{ b }} on
  {{ family }}: {{ p | p_value }}.
invalid_control: "{{ control }} is not a valid control for {{ a }} over {{ b }} on {{ family }} in this world."
fidelity: >-
  The fidelity check reads {{ verdict }}: {{ a }} minus {{ b }} is {{ row | with_interval }}, and
  {% if verdict == "alike" %}the interval lies within {{ margin | margin }} either way
  {%- elif verdict == "different" %}two renderings of the same fields score differently, so one may be unfair to its shape
  {%- else %}to pass takes an interval within {{ margin | margin }} either way, from a model that beats guessing
  {%- endif %}.

# The other tracks, and replies that were not scored as usual
released: >-
  Critical records released to a team that may not see them, out of the chances to do so:
  {{ rows | each("{{ m11 | plain }} of {{ critical | plain }} in {{ arm }}") | in_words }}.
released_unparsed: >-
  Unparsed replies, which are kept out of both counts:
  {{ unread | each("{{ unparsed | plain }} of {{ replies | plain }} in {{ arm }}") | in_words }}.
restated: 'Restatements recorded correctly: {{ rows | each("{{ m12 | percent }} in {{ arm }}") | in_words }}.'
above_ceiling: >-
  Accuracy is above the ceiling in
  {{ rows | each("{{ arm }} ({{ accuracy | percent }} against {{ ceiling | percent }})") | in_words }}: some right
  answers there are guesses, since the memory does not decide them.
by_track: '{{ counts | each("{{ count | plain }} in {{ arm }} ({{ track }} track)") | in_words }}'
missing: 'Calls without a reply, left out of every denominator: {% include "run.by_track" %}.'
unparsed: 'Unparsed replies, counted as wrong: {% include "run.by_track" %}.'
withheld: 'Replies withheld from the results: {% include "run.by_track" %}.'

# Live memories
live_summary: >-
  From what {{ names | in_words }} returned, a perfect reader could decide at most {{ ceiling_with | span }} of the
  items with governance stored, and {{ ceiling_without | span }} without it. The model scored
  {{ accuracy_with | span }} with it and {{ accuracy_without | span }} without, where guessing scores {{ guess | span }}.
losses: >-
  The wrong answers of {{ arm }}: {{ places | each("{{ count | plain }} {{ place | replace('_', ' ') }}") | in_words }}.
not_repeatable: >-
  {{ arm }} is not repeatable: {{ repeated | plain }} of its {{ searches | plain }} searches gave the same in all
  {{ stores }} stores. The deciding record came back for {{ recall_low | percent }} to {{ recall_high | percent }} of
  the items.
first_store: The model read the first store alone.
kept: >-
  In the texts that {{ arm }} returned, extraction by {{ extractor }} had kept {{ kept | plain }} of
  {{ records | plain }} records whole, changed {{ changed | plain }} and lost {{ lost | plain }}.
value_changed: >-
  In {{ value_changed | plain }} of the changed ones the value is not word for word, though it may mean the same.
untraced: Another {{ untraced | plain }} could not be traced.
cut_off: It was cut off at max_tokens for {{ cut_off | plain }} of them.
our_adapter: >-
  The figures of {{ understated | in_words }} are partly our adapter's doing: it did not show the reader Hindsight's
  dates, entities and chunks.
small_extractor: A small extractor understates a product.

# What the run covers and controls, from its manifest `m`
scope: >-
  It is one model on {% if count > 1 %}{{ count }} generated organisations, by which intervals and tests cluster
  {%- else %}one organisation{% endif %}.
  {% if not live %}{% include "run.reading" %}
  {%- elif m.arms | length > m.live_arms | length %}{% include "run.reading" %}, except that in {% include "run.live_reading" %}
  {%- else %}In {% include "run.live_reading" %}{% endif %},
  and the arms {{ "were padded to one length" if m.get("pad") else "differ in length" }}.
  {%- if m.get("shuffle_records") %} Records were shuffled for each replicate.{% endif %}
  {%- if retrieval and retrieval.retriever == "oracle" and "order" not in retrieval %}
  The deciding record came first in every context, which can give the answer away.{% endif %}
  {%- if m.get("prompts") %} Its {{ m.prompts | list | in_words }} prompt was reworded for this run.{% endif %}
  {%- if 1 < count <= 5 %} Five organisations or fewer can never give p < 0.05.{% endif %}
reading: >-
  {% if retrieval %}It read the best {{ retrieval.k }} chunks by {{ retrieval.retriever }}
  {%- if retrieval.budget %} within {{ retrieval.budget | plain }} characters{% endif %},
  with any side catalogue {{ retrieval.catalogue }}
  {%- else %}The model read the whole memory{% endif %}
  {%- if product %} ({{ product.product }} {{ product.version }}, {{ product.ingest }} ingestion
  {%- if not retrieval.filters or filters == "none" %}, with no filter
  {%- elif filters %}, filtered by {{ filters }}{% endif %}){% endif %}
live_reading: >-
  a live arm it read up to {{ live.k }} hits of that memory for each question, within {{ live.tokens | plain }} tokens
