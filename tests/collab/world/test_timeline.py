"""The index that keeps a subject with many versions quick."""

from datetime import date, timedelta

from hypothesis import given
from hypothesis import strategies as st

from cmbench.collab.arms.projection import Entry
from cmbench.collab.world.resolve import Timeline, in_force, latest_of

DAYS = [date(2026, 1, 1) + timedelta(days=n) for n in range(20)]
DAY = st.sampled_from([None, *DAYS])


@given(st.lists(st.tuples(st.sampled_from("aaabc"), DAY, DAY), min_size=10, max_size=30))
def test_a_days_contenders_resolve_as_all_the_records_do(rows):
    records = [Entry("c", "s", str(n), *row) for n, row in enumerate(rows)]
    timeline = Timeline(records)
    for day in DAYS:
        for team in ("a", "b", "nobody"):
            assert in_force(timeline.contenders(day), team, day) is in_force(records, team, day)
            assert latest_of(timeline.contenders(day), team, day) is latest_of(records, team, day)
