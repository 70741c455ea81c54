# Placement apart from syntax, in a run with the four arms that cross them. collab/pages/crossed_arms.py has the cases.
placement: >-
  With the syntax held the same, {{ model }} scored {{ first | whole }} with governance inside each entry and
  {{ second | whole }} with it in a catalogue beside them.
placement.detail: >-
  {% include "crossed.shares" %} Inside minus beside, averaged over both syntaxes, {% include "crossed.tested" %}
  The catalogue comes before the entries, so it is also farther from the question.
syntax: >-
  With governance in the same place, {{ model }} scored {{ first | whole }} on plain records and {{ second | whole }} on
  a graph, which is also longer.
syntax.detail: '{% include "crossed.shares" %} Records minus graph, averaged over both placements, {% include "crossed.tested" %}'
interaction: >-
  Moving governance inside changed accuracy by {{ first | points }} points in records, and by {{ second | points }} in
  a graph: a difference of {{ difference | points }}.
interaction.detail: 'The first change minus the second {% include "crossed.tested" %}'
shares: The shares are {{ first | percent }} and {{ second | percent }}.
tested: >-
  is {{ row | with_interval }} on {{ items | counted("item") }}, with {{ p | stated_p }}, or {{ p_holm | p_value }} after
  Holm's adjustment for the three effects.
real: Chance is unlikely to explain that difference.
not_shown: >-
  {% if difference %}That difference may be chance: the{% else %}The{% endif %} run allows anything from
  {{ ci_low | points }} to {{ ci_high | points }} points.
asked_apart: Where replies come from an earlier run, any drift in the model between the two runs is part of this figure.
