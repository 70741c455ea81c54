# What `cmbench decide` says. advisor/verdict.py chooses the entry. None may hold text from a user's record.

description: >-
  {{ {"A": "Team pages with one dated, sourced line for each record, a page on who owns what, and a written rule for
  disagreements. Restricted lines say who may see them.",
  "B": "Sentences with a writer and a write date. No validity dates, sources or owners.",
  "C": "Facts with validity dates and sources. No owners or release lists.",
  "D": "Facts with validity dates and sources, and beside them a catalogue of owners, release lists and the rule for
  disagreements.",
  "E": "Each record carries its own validity dates, source, owner and release list, under one rule for disagreements.",
  "F": "Records with validity dates and sources. No owners or release lists."}.get(shape.name, "") }}

# What to mend
mend: '{{ rows | counted("row") }} to mend in your records'
sound: >-
  {{ "No faulty row was found, but check how your records were read" if warned else "No row of your records needs mending" }}
title: >-
  {{ {"unlisted": "Restricted records with no list of readers", "unsettled": "Disagreements that nobody can settle",
  "tied": "Two versions from the same day", "rivals": "Rival definitions", "unusable": "Rows that cannot be used",
  "expired": "Records that have run out", "ownerless": "Concepts with no owner", "undefined": "Terms with no definition",
  "overlaps": "Overlapping dates", "gaps": "Gaps in the history", "unanswerable": "Questions with no single answer"}[kind] }}
problem: '{% include "advisor.title" %}: {{ rows | counted("row") }}.'
remedy: >-
  {{ {"unlisted": "An agent may show these to the wrong people. List the teams that may see each.",
  "unsettled": "Several teams have a record, and an agent can only guess which stands. Have the owner write its own.",
  "tied": "An agent can only guess which stands. Remove one, or correct its date or its name.",
  "rivals": "An agent that finds only this row gives the wrong answer. Have its team update it or end it.",
  "unusable": "These are not compared with other rows, and no model can be measured until they are corrected.",
  "expired": "The owner has nothing in force today, so an agent may quote the old value. Renew each, or retire the subject.",
  "ownerless": "Nobody can be asked for a change, and no disagreement can be settled. Name one team in concepts.csv.",
  "undefined": "An agent has nothing to answer from. Define each, unless it only groups other terms.",
  "overlaps": "One team gives two values for the same days. The later start wins, so end the earlier one there.",
  "gaps": "A question about these days has no answer. Correct the dates, or add the missing record.",
  "unanswerable": "No memory can decide these until the question or the records change."}[kind] }}

# Where little could be read
too_little: >-
  {{ "Only " ~ (profile.usable | plain) if profile.usable else "None" }} of {{ profile.rows | counted("row") }} could be used, so there is no advice yet
map_field: >-
  Correct columns.records.{{ field }} in world.yaml.
  {% if header %}It is read from “{{ header }}”, which is empty or unreadable in {{ rows | counted("row") }}.
  {%- else %}No column is read for it, so it is missing from {{ rows | counted("row") }}.{% endif %}
  Name the right column, or
  {% if field in ("concept", "subject", "value", "team", "valid_from") %}give a value under defaults.records.{{ field }}.
  {%- elif field in ("release_to", "critical") %}correct those cells.{% else %}"" for none.{% endif %}
map_date_order: >-
  Set date_order in world.yaml to day-first or month-first. The dates of {{ rows | counted("row") }} could be read either
  way, or not at all.
map_tied: >-
  Correct columns.records.subject, parent or valid_from in world.yaml. As they are mapped, nothing tells
  {{ rows | counted("row") }} from an earlier one.
map_keep: Correct keep.records in world.yaml, which leaves out {{ rows | counted("row") }} by status.
map_undefined: >-
  Correct columns.records.value in world.yaml, or define the terms. “{{ header }}” is empty in {{ rows | counted("row") }}.
map_lost: Export the file again, since {{ rows | counted("row") }} could not be split into cells.
unread: "These columns are not read: {{ columns }}."

# The advice, and why
field: '{{ {"owner": "owner", "valid_from": "start date", "source": "source", "release_to": "list of readers"}[field] }}'
keep: >-
  Keep what you have{% if missing %}, and add {{ "these fields" if missing[1:] else "this field" }}:
  {% for field in missing %}{% include "advisor.field" %}{{ ", " if not loop.last }}{% endfor %}
  {%- else %}: it has the fields that matter{% endif %}
keep_why: >-
  Given the same fields, a wiki, a graph and a store of records answer your questions about equally, so moving
  from one to another gains nothing.
place_inside: Put the owner{% if profile.restricted %} and the list of readers{% endif %} inside each record
place_inside_why: Your memory must be searched, and a record that is found or passed on then brings that along.
place_beside: Keep owners in one catalogue, and look them up after each search
place_beside_why: >-
  Your memory must be searched, and {{ "its owners change often" if profile.moves_often else "some records are restricted" }}.
  A catalogue has one entry to rewrite.
build: 'Keep your records in this shape: {{ best.arm.label }}'
build_why: No other shape of memory can answer as many of your questions.
nothing_fits: No memory fits a window of {{ window | plain }} tokens
nothing_fits_why: Even {{ k | counted("retrieved record") }} and the question are too long. Raise --window or lower --k.
no_ground: These records give no ground for advice
no_ground_why: They raise no question that a memory could decide.

add: >-
  Add {{ "an" if field == "owner" else "a" }} {% include "advisor.field" %}{% if share %}, which
  {{ "all" if share == 1 else (share | whole) ~ " of" }} your records lack{% endif %}. Without it an agent cannot say
  {{ {"owner": "whom to ask, or whose definition wins", "valid_from": "which version is current, or what held before",
  "source": "where a definition is written down", "release_to": "who may see a restricted record"}[field] }}.
show: >-
  Let agents see each record's {% include "advisor.field" %}. Without it, {{ lost | plain }} of
  {{ total | counted("question") }} cannot be answered.

# What differs between teams
fits: >-
  Your records fit in one prompt: about {{ best.whole.tokens | plain }} of {{ window | plain }} tokens, at
  {{ best.whole.usd | dollars }} a question. So an agent can be shown all that it may see.
  {%- if 5 * best.retrieved.tokens < best.whole.tokens %} A keyword search would cost {{ best.retrieved.usd | dollars }}, and
  answer {{ best.retrieved.decided | length | plain }} of {{ total | counted("question") }}.{% endif %}
searched: >-
  Your memory must be searched: it takes about {{ best.whole.tokens | plain }} tokens, and a prompt holds
  {{ window | plain }}. The best {{ k | counted("record") }} of a keyword search answer {{ decided | plain }} of
  {{ total | counted("question") }}{% if competing < decided and best.governed %}, or {{ competing | plain }} if the same
  search must also find the owner in a catalogue{% endif %}.
  {%- if side == "inside" %} So that no owner is missed, keep it in each record
  {{- "" if lookup == "inside" else ", or look it up in a second step" }}.{% endif %}
open: >-
  {% if profile.marked %}{{ profile.marked | counted("record") }} may be private, and no list says for whom. Settle that before
  agents share one memory.{% else %}No record is known to be restricted, so every agent may share one memory.{% endif %}
restricted: >-
  {{ profile.restricted | plain }} of {{ profile.records | counted("record") }}
  {{ "is" if profile.restricted == 1 else "are" }} restricted, so filter by reader before an agent sees anything.
  {%- if side == "inside" %} If agents pass records on, keep the list of readers on each record, and
  rewrite every copy when a list is narrowed.
  {%- elif side %} Keep the lists of readers in one catalogue.{% endif %}
no_history: The records show no earlier version, so they cannot tell how often definitions and owners change.
changes: >-
  In the last year, {{ profile.revised | plain }} of {{ profile.concepts | counted("concept") }} got a new value
  {%- if profile.moved %}, and {{ profile.moved | plain }} changed owner.{% else %}. No change of owner is on record.{% endif %}
  {%- if profile.revises_often %} Definitions change often, so date each version and refresh any copy.{% endif %}
  {%- if profile.moves_often %} Owners change often{{ {"beside": ", so keep them in one catalogue", "inside": ", so keep them on each record"}.get(side, "") }}.
  {%- elif not profile.revises_often %} That is little upkeep, in any shape of memory.{% endif %}
fits.brief: Fits in one prompt
searched.brief: Too large for one prompt
open.brief: '{% if profile.marked %}{{ profile.marked | plain }} may be private{% else %}Nothing known to be restricted{% endif %}'
restricted.brief: "{{ profile.restricted | plain }} restricted"
no_history.brief: No history
changes.brief: >-
  {{ "Owners change often" if profile.moves_often else "Definitions change often" if profile.revises_often else "Seldom changes" }}
study: >-
  {{ {"one-search": "When one search must find both records and owners", "lookup": "When owners are looked up in a second step",
  "hand-over-access": "When records are passed on and the question is who may see them",
  "narrowing": "Halfway through narrowing a list of readers", "move": "Halfway through a change of owner"}[condition] }},
  {{ inside | whole }} of questions could be answered with owners and lists of readers inside each record, and
  {{ beside | whole }} with them in a catalogue.
study.detail: >-
  The difference is {{ "%+d" | format((100 * difference) | round) }} points (95% interval
  {{ "%+d" | format((100 * ci_low) | round) }} to {{ "%+d" | format((100 * ci_high) | round) }}), for a perfect reader, on
  {{ organisations }} generated organisations of {{ records | plain }} records each, the size nearest to yours.
by_design: Which side wins follows from the design. Only the margin was measured.

# Caveats
perhaps_unread: Some columns are not read. If one holds such a field, name it under columns in world.yaml.
ceilings: >-
  The counts are what a perfect reader could answer, not what a model will{% if not own %}, on questions made from your
  records{% endif %}.
few_questions: There {{ "is" if total == 1 else "are" }} only {{ total | counted("question") }}, so take this as a first reading.
unmended: Mending the rows above makes {{ (best.way.mended - decided) | counted("more question") }} answerable.
left_out: >-
  This rests on {{ profile.usable | plain }} of {{ profile.rows | counted("row") }}. The others are not in force, or are
  listed above.
