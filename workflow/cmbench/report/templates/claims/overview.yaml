# The overview and the README's results. collab/pages/overview_claims.py has the figures.

# The first screen, which holds 150 words with its question and figure. An entry with nothing to rest on is empty.
fields: >-
  {{ (["dates", "sources"] * needs_dates + ["which team owns each concept"] * (ceilings[0] < ceilings[1])) | in_words
  or "no more than each value and its writer" }}
must_carry: '{% filter sentence %}{% include "overview.fields" %}{% endfilter %}.'
why: >-
  {% if ceilings[0] < ceilings[1] %}Without owners, nothing says whose version stands, so even a perfect reader can
  answer only {{ ceilings[0] | whole }} of the questions.
  {% else %}A perfect reader can answer {{ ceilings[0] | whole }} of these questions with owners or without.{% endif %}
advice: >-
  {% set verdicts = {"search results must stand alone": conditions["one-search"].verdict, "owners often change": conditions["move"].verdict} %}
  {% set places = {"inside": "inside each record", "beside": "in one catalogue", "either": "in either place"} %}
  {% for case, verdict in verdicts.items() if verdict in places %}{{ "For that reader, keep owners" if loop.first else ", and" }}
  {{ places[verdict] }} if {{ case }}{% else %}The data do not say where to keep owners{% endfor %}
where: '{% if conditions %}{% include "overview.advice" %}.{% endif %}'
best: >-
  {% set passed = products.products | map(attribute="passed") | sort %}
  {{- "Real memory products" if passed[1:] else "The one memory product tested" }} passed
  {{ [passed[0], passed[-1]] | unique | join(" to ") }} of our {{ products.checks }} checks
holds: '{% if products %}{% include "overview.best" %}.{% endif %}'
readers: >-
  {% if not leading %}no model's results on them are shown
  {%- elif not at_floor %}the figure shows one model alone
  {%- elif models[1:] %}none of the {{ models | length }} {{ "small " if small }}models we tried clearly beat guessing
  {%- else %}the one {{ "small " if small }}model we tried did not clearly beat guessing{% endif %}
limit: >-
  {% if fictional %}The firms are fictional, we wrote the questions to need owners,
  {%- else %}These are one organisation's questions,{% endif %} and {% include "overview.readers" %}.
figure: >-
  A perfect reader could answer {{ ceilings[0] | whole }} of the questions without owners, and {{ ceilings[1] | whole }} with them.
  {%- if rows %} {{ model }} got {{ rows[0].accuracy | whole }} and {{ rows[1].accuracy | whole }} right, where guessing gets
  {{ rows[1].guess | whole }}.{% endif %}

# The four sections
step: >-
  {{ {"B": "A value, who wrote it and when",
      "F": "+ the dates on which it holds, and its source",
      "E": "+ who owns the concept, and whose entry wins"}[arm] }}
lead: >-
  {% set ahead = {"inside": "owners inside each record do better", "beside": "a catalogue does better",
                  "either": "the two do about as well", "unclear": "neither clearly does better"}[row.verdict] -%}
  {% set shares = [row.inside, row.beside] | sort(reverse=true) | map("whole") | join(unit ~ " against ") -%}
  {{ ahead }} {{ when }}{% if row.verdict in ("inside", "beside") %} ({{ shares }}){% endif %}
place: >-
  For a perfect reader, {% with row = search, when = "after one untuned search of " ~ search.records | plain ~ " records", unit = " of questions" %}{% include "overview.lead" %}{% endwith %};
  {% with row = lookup, when = "if the catalogue is then looked up", unit = "" %}{% include "overview.lead" %}{% endwith %}; and, by design,
  {% with row = move, when = "on a concept that is halfway through a change of owner", unit = "" %}{% include "overview.lead" %}{% endwith %}.
place.detail: 'After one search: {{ details[0] }} With the lookup: {{ details[1] }} During the change: {{ details[2] }}'
untuned: A search tuned to find owners, a sender that passes the catalogue on, or a rewrite in one step could each close a gap.
products: >-
  {% set top = best[0].passed %}{% set names = best | map(attribute="memory") | list %}
  {%- set passes = names | in_words ~ (" pass" if names[1:] else " passes") %}
  {%- if top == checks %}{{ passes }} all {{ checks }} checks
  {%- elif products[1:] %}No product passes all {{ checks }} checks: {{ passes }} the most, {{ top }}
  {%- else %}{{ passes }} {{ top }} of the {{ checks }} checks{% endif %}, and
  {% if leaking %}{{ leaking | in_words }} returned a restricted or forgotten record
  {%- else %}no restricted record leaked from {{ "any" if products[1:] else "it" }}{% endif %}.
products.detail: '{% include "products.headline.detail" %}'
tally: >-
  the papers' {{ rows | length }} claims, our data agree with {{ count["agrees"] or "none" }}, disagree with
  {{ count["disagrees"] or "none" }}, cannot settle {{ count["inconclusive"] or "none" }} and leave {{ count["not run"] or "none" }} untested
papers: 'Of {% include "overview.tally" %}.'
other_models: >-
  {% if model %}The first paper's model, {{ model }}, was not run. {% endif -%}
  {% if resting %}Of the settled claims, {{ resting }} {{ "rests" if resting == 1 else "rest" }} on a model that is not clearly better than guessing.{% endif %}
  {%- if modelless %} No model took part in {{ modelless }}, which {{ "is" if modelless == 1 else "are" }} about our own materials.{% endif %}
shortcut: A shortcut such as “take the oldest record” answers some of this run's questions.

# The README's three sentences
readme_carry: >-
  A memory must carry {% include "overview.fields" %}, though we wrote the questions to need them, and {% include "overview.readers" %}.
readme_where: '{% if conditions %}{% set search, lookup, move = conditions["one-search"], conditions["lookup"], conditions["move"] %}{% include "overview.place" %}{% endif %}'
readme_rest: >-
  {% if not products %}Of{% elif products.best[0].passed == products.checks %}{% include "overview.best" %}, and of
  {%- else %}No memory product that we tested passed all our {{ products.checks }} checks, and of{% endif %} {% include "overview.tally" %}.
