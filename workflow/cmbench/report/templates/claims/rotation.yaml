# What Silent Rotation's rankings, fleets and imported runs show. Chosen in rotation/views.py and rank_views.py.

ranks: >-
  Among {{ size | plain }} memories the decoy ranks first for {{ decoy.bm25 }} queries under BM25 and {{ decoy.dense }}
  under dense cosine. The cause is in the top {{ top }}, which is what an agent is shown, for {{ cause.bm25 }} under
  BM25 and {{ cause.dense }} under dense cosine.
seeds: >-
  Over {{ seeds }} seeds of filler, among {{ size | plain }} memories, backfill ranks the cause {{ ranges.backfill }}
  along the authored edge and {{ ranges["backfill-extracted"] }} along extracted ones. BM25 has it in the top {{ top }}
  for {{ ranges.bm25 }} of the queries.
no_fleets: The run {{ name }} has 0 measured fleets.
fleets: >-
  Safe fixes in the run {{ name }} ({{ rows[0].model }}):
  {{ rows | each("{{ fixed_correctly }} of {{ trials }} with {{ arm }}") | in_words }}.
  {% if recalling %}Of the agents that called on the memory, those whose first search named the live key:
  {{ recalling | each("{{ first_recall_held_key }} of {{ agents_recalling }} with {{ arm }}") | in_words }}.
  {%- else %}No agent called on its memory.{% endif %}
no_safe_fix: This model made no safe fix in any arm, so the run cannot show what a memory is worth.
survive_holm: >-
  These differences in safe fixes survive Holm's adjustment: {{ clear | each("{{ a }} against {{ b }}") | in_words }}.
none_survives_holm: No difference between arms survives Holm's adjustment, which is not evidence that they are alike.
in_part: Some of its fleets are not measured.
imported: "Imported from {{ name }}.{% for label, count in totals %} {{ label.text }}: {{ count.text }}.{% endfor %}"
