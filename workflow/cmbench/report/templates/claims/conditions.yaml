# Where to keep governance: inside each record, or in a catalogue beside the records. Chosen in collab/pages/placement_views.py.

# Each condition's name in a figure or table, and what it says of a team's memory.
name: >-
  {{ {"whole": "Whole memory in the prompt",
      "lookup": "Searched, then owners looked up",
      "one-search": "One search for records and owners",
      "hand-over": "Sent to another agent: which is right?",
      "hand-over-access": "Sent to another agent: who may see it?",
      "move": "New owner, half the entries rewritten",
      "narrowing": "Access cut, half the entries rewritten"}[condition] }}
if_yours: >-
  {{ {"whole": "fits in the prompt",
      "lookup": "is searched, with a second step to look up the owners",
      "one-search": "is searched once, with no second step",
      "hand-over": "passes records to agents that cannot reach a catalogue",
      "hand-over-access": "passes restricted records on without a catalogue",
      "move": "changes owners, and is read while its records are rewritten",
      "narrowing": "takes access away, and is read while its records are rewritten"}[condition] }}
keep: >-
  {{ {"inside": "Inside each record", "beside": "Beside, in a catalogue", "either": "Either place", "unclear": "Too close to tell"}[verdict] }}
case: If your memory {% include "conditions.if_yours" %}
gain: >-
  {% set sign = -1 if verdict == "beside" else 1 -%}
  {% if verdict in ("inside", "beside") -%}
  {{ "%.0f points (%.0f to %.0f)" | format(100 * sign * difference, *([100 * sign * ci_low, 100 * sign * ci_high] | sort)) }}
  {%- elif ci_low is none %}None{% else %}Inside {{ difference | points }} ({{ ci_low | points }} to {{ ci_high | points }}){% endif %},
  {{ basis }}
both: >-
  If you both pass records on and change owners, keep a catalogue, look it up after each search, and send its entries with the
  records. The receiver can then answer {{ beside | whole }} of the questions, against {{ inside | whole }} with copies inside.
both.detail: '{% include "conditions.condition.detail" %}'

lead: >-
  {% set when = {"whole": "the memory fits in the prompt", "lookup": "owners can be looked up after a search",
                 "one-search": "one search must find everything", "hand-over": "records are passed on alone",
                 "hand-over-access": "records are passed on alone", "move": "owners change faster than records are rewritten",
                 "narrowing": "access must end at once"} -%}
  {% macro cases(verdict) %}{% for row in rows if row.verdict == verdict %}{{ when[row.condition] }}|{% endfor %}{% endmacro -%}
  {% macro listed(verdict) %}{{ cases(verdict).split("|")[:-1] | unique | join(", or ") }}{% endmacro -%}
  {% if cases("inside") %}Keep owners and access rules inside each record if {{ listed("inside") }}. {% endif -%}
  {% if cases("beside") %}Keep them in a catalogue beside the records if {{ listed("beside") }}. {% endif -%}
  {% if cases("either") %}To a perfect reader it makes little difference if {{ listed("either") }}.{% endif %}

condition: >-
  {% set size = (records | plain) ~ " records" -%}
  {{ {"whole": "With the whole memory in the prompt",
      "lookup": "When " ~ size ~ " are searched and the owners are then looked up",
      "one-search": "When one search of " ~ size ~ " must also find the owners",
      "hand-over": "When the records found are passed on without the catalogue",
      "hand-over-access": "Asked who may see a record that was passed on",
      "move": "Halfway through rewriting a concept's owner",
      "narrowing": "Halfway through taking a team's access away"}[condition] }},
  a perfect reader can answer {{ inside | whole }} of the questions{{ " about it" if condition in ("move", "narrowing") }}
  with governance inside the records, and {{ beside | whole }} with a catalogue beside them.
condition.detail: >-
  The shares are {{ inside | percent }} and {{ beside | percent }}.
  {% if row.ci_low is none %}Both hold the same facts, so this needs no interval.
  {%- else %}Inside minus beside is {{ row | with_interval }}, over {{ row["items"] }} questions in {{ organisations }}
  organisations, with {{ budget_tokens | plain }} tokens of context.{% endif %}
by_size: >-
  With one search, inside minus beside is
  {{ rows | each("{{ difference | points }} points at {{ records | plain }} records") | in_words }}.
rewrites: >-
  Among {{ move.records | plain }} records, moving one concept means rewriting {{ move.entries | round | int | plain }}
  records on average, and narrowing one release list {{ narrowing.entries | round | int | plain }}. A catalogue has one entry to rewrite.
exposed: >-
  With half of those records rewritten, a search still returns one that is released to the team that lost access:
  {{ rows | each("{{ share | whole }} of the time with {{ retriever | arm }}") | in_words }}.

# Caveats
no_model: >-
  These are the most that any reader could answer, in {{ organisations }} generated organisations. They are not a model's scores.
no_model.brief: A perfect reader of generated records, not a model.
by_design: The winner follows from the design. Only the size of its lead was measured.
by_design.brief: Winner fixed by design
few_records: >-
  The winner follows from the design, and so does a lead of about 50 points. The rest is the luck of which records were rewritten first.
few_records.brief: About 50 points, by design
exact_lookup: The lookup is by the concept's exact name and never fails, which favours the catalogue.
exact_lookup.brief: The lookup never fails
other_budget: >-
  With {{ budget_tokens | plain }} tokens of context and {{ "a lookup" if condition == "lookup" else "one search" }}, the answer changes:
  {% if verdict in ("inside", "beside") %}{{ verdict }} leads by {{ "%.0f" | format(100 * difference | abs) }} points{% else %}neither is clearly ahead{% endif %}.
one_wording: In a large memory, this search seldom returns the one sentence that names the owner. A search tuned to find it could close the gap.
one_wording.brief: An untuned search
forwarded: A sender that also passes on the catalogue's entries closes the gap.
in_between: >-
  The catalogue's one entry counts as already rewritten. The gap ends with the rewrite, and a store that rewrites every record in one transaction has none.
in_between.brief: Only while the rewrite lasts
undated: The copies carry no date. If they did, a reader that saw two owners could tell which is newer.
