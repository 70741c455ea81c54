"""Computes everything that the decision page says, as data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cmbench.advisor.changes import Addition, Change, additions, changes
from cmbench.advisor.missing_fields import CompletedWorld, causes_by_row, mend
from cmbench.advisor.questions import Questions
from cmbench.advisor.redaction import is_restricted
from cmbench.advisor.search import search
from cmbench.advisor.shapes import Constraints, ShapeResult, ranked, standings
from cmbench.advisor.stored_runs import Measured, measured_runs
from cmbench.collab.arms.own import all_arms
from cmbench.collab.world.checks.consistency import reading_problems
from cmbench.collab.world.families.own import with_own_families
from cmbench.collab.world.load import Reading
from cmbench.config.view import Config


@dataclass(frozen=True)
class Decision:
    """The shapes, best first, and the changes that the best would gain from. `restricted` counts records."""

    reading: Reading
    problems: Sequence[str]
    mended: CompletedWorld
    questions: Questions
    terms: Constraints
    restricted: int
    standings: Sequence[ShapeResult]
    changes: Sequence[Change]
    additions: Sequence[Addition]
    runs: Sequence[Measured]

    @property
    def best(self) -> ShapeResult:
        return self.standings[0]


def decision(reading: Reading, terms: Constraints, config: Config) -> Decision:
    used = {item.family for item in reading.world.items}
    declared = with_own_families(reading.world, {n: at for n, at in config.families.items() if n in used}, ())
    problems, arms = reading_problems(replace(reading, world=declared)), list(all_arms(config.arms).values())
    causes = causes_by_row(problems)
    mended = mend(reading.world, causes)
    questions = Questions(reading.world, mended, causes, config.families)
    searched, restricted = search(questions, terms.k), sum(map(is_restricted, reading.world.records))
    found = ranked(standings(questions, mended.flaws, searched, arms, terms), restricted=bool(restricted))
    shown = None if found[0].way is found[0].whole else searched.supplied
    return Decision(
        reading,
        problems,
        mended,
        questions,
        terms,
        restricted,
        found,
        changes(questions, mended.flaws, found[0].arm, shown),
        list(additions(questions, mended.flaws, arms)),
        [] if problems else list(measured_runs(reading.world, config)),
    )
