# The advice of `cmbench decide`. advisor/verdict.py chooses the entry. None may hold text from a user's record.

# Names and descriptions
shape: >-
  {{ {"A": "a shared wiki", "B": "a vector memory", "C": "a temporal graph", "D": "a temporal graph with a catalogue",
  "E": "governed records", "F": "ungoverned records"}.get(shape.name, shape.label) }} ({{ shape.name }})
description: >-
  {{ {"A": "Team pages with one dated, sourced line for each record, a page on who owns what, and a written rule for
  disagreements. Restricted lines say who may see them.",
  "B": "Sentences with a writer and a write date. No validity dates, sources or owners.",
  "C": "Facts with validity dates and sources. No owners or release lists.",
  "D": "Facts with validity dates and sources, and beside them a catalogue of owners, release lists and the rule for
  disagreements.",
  "E": "Each record carries its own validity dates, source, owner and release list, under one rule for disagreements.",
  "F": "Records with validity dates and sources. No owners or release lists."}.get(shape.name, "") }}
fields: >-
  {{ {"VALIDITY": "validity dates", "SOURCE": "sources",
  "GOVERNANCE": "owners and the rule for disagreements"}[fields.name] }}

# The advice
nothing_fits: No shape fits a window of {{ window | plain }} tokens
no_ground: These records give no ground for choosing a shape
build: Build {{ shape }}{% if retrieves %}, with retrieval{% endif %}

# Its caveats
ceilings: >-
  These counts are ceilings: what a perfect reader could decide from what a shape holds, not what a model will.
  {% if measured %}What models did on these very records stands beside them below.
  {%- else %}No model has been measured on these records.{% endif %}
upkeep: Each shape is taken to be complete and kept up to date. The work of keeping it so is not counted.
few_questions: >-
  With only {{ total | counted("question") }}, one more record could change the order. Take this as a first reading.
made_questions: The questions were made from your records. Your people may ask others, or in other words.
problems: >-
  The files have {{ problems | counted("problem") }}, listed below. A question that hangs on one is counted, as
  undecidable.

# Its reasons
too_long: Even {{ k | counted("retrieved record") }} and the question are too long. Raise --window or lower --k.
no_question: They raise no question that a shape could decide.
decides: >-
  It holds enough to decide {{ decided | plain }} of your {{ total | counted("question") }}, at about
  {{ best.way.tokens | plain }} tokens and {{ best.way.usd | dollars }} a question.
needs_retrieval: >-
  The whole memory, about {{ best.whole.tokens | plain }} tokens, does not fit a window of {{ window | plain }}, so
  each question gets the best {{ k | counted("record") }} of a keyword search. Whole, it would decide
  {{ best.whole.decided | length | plain }}.
needs_lookup: >-
  That needs a direct lookup of each retrieved record's owner. If the search has to find the owner too, this shape
  decides only {{ best.competing | plain }}.
without_lookup: If you cannot build that lookup, choose {{ other }}, where the owner is in each record.
tie: >-
  This is a tie with {{ names | in_words }}, which can decide as many. Only tokens break it:
  {{ best.way.tokens | plain }} against {{ others | each("{{ tokens | plain }} for {{ name }}") | in_words }}.
  If you already run such a memory, these counts are no reason to move.
fewer_later: >-
  {% set listed = names | in_words %}{{ listed[0] | upper }}{{ listed[1:] }} can decide as many today, but fewer once
  the records are mended.
fewer: >-
  Other shapes decide fewer{% if lacked %}, because they lack {{ lacked | in_words }}{% endif %}:
  {{ others | each("{{ decided | plain }} for {{ name }}") | in_words }}.
ungoverned_others: >-
  You have {{ restricted | counted("restricted record") }}, and {{ names | in_words }} cannot say who may see a record.
  {%- if as_good %} That rules out {{ as_good | in_words }}, which would decide no fewer.{% endif %}
ungoverned: It cannot say who may see your restricted records, and no shape that can fits the window.
cheaper: >-
  With the best {{ k | counted("record") }} of a keyword search in place of the whole memory, it decides
  {{ best.retrieved.decided | length | plain }} at {{ best.retrieved.usd | dollars }} a question.

# What to mend next
gains: '{{ gain | counted("more question") }} decidable'
mend_owner: Recording an owner for {{ edits | counted("concept") }} makes {% include "advisor.gains" %}.
mend_ruling: Adding the owner's own record on {{ edits | counted("subject") }} makes {% include "advisor.gains" %}.
mend_source: Recording a source for {{ edits | counted("row") }} makes {% include "advisor.gains" %}.
mend_row: Mending {{ edits | counted("row") }} makes {% include "advisor.gains" %}.
more_work: "{{ first }} More work gains more. {{ most }}"
mend_all: No one kind of change gains alone. Mending every problem makes {% include "advisor.gains" %}.
better_search: >-
  No edit to the records gains a question. A window that holds the whole memory, or a better search, makes up to
  {% include "advisor.gains" %}.
no_single_answer: No missing cell holds a question back. The rest have no single answer as they are asked.
all_decided: "No edit to the records gains a question: this shape leaves none undecided."
