"""Edits under a run that has begun."""

import pytest

from cmbench.errors import UserError
from harness import gather, overlay


@pytest.mark.slow
@pytest.mark.parametrize("arms", [["A"], ["A", "E", "F"]])
def test_a_run_does_not_go_on_with_other_arms_in_a_track(server, arms):
    gather(config := overlay(server, arms=["A", "E", "F"], tracks=["scope"], replicates=1))
    with pytest.raises(UserError, match=r"changed since this run began: readings\.track_arms\.scope\. "):
        gather(config | {"readings": {"track_arms": {"scope": arms}}})
