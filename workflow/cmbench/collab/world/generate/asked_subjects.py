"""Generates the subjects that the items ask about: 26 records, or 30 with every option or when balanced.

Whatever could mark a record out (its start, version, length or place) is dealt to owners and rivals evenly.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from cmbench.collab.world.generate.balance import Balance, RoundPosition, make_balance
from cmbench.collab.world.generate.organisation import Organisation
from cmbench.collab.world.generate.subjects import Subject
from cmbench.collab.world.generate.topics import COUNT, DEFINITION, MEASURE, Topic
from cmbench.collab.world.generate.vocabulary import CLAIMS
from cmbench.seeded import SeededRandom


@dataclass(frozen=True)
class Options:
    """Which hard cases to include."""

    three_way: bool
    backdated: bool
    future_dated: bool
    false_supersession: bool


@dataclass(frozen=True)
class AskedSubjects:
    """The subjects that an organisation's items ask about, by their use.

    In each, the owner's draft comes first. `restated` has a new value for each of five contests.
    """

    contests: list[Subject]
    agreed: Subject  # one team repeats another's value
    uncontested: list[Subject]
    critical: list[Subject]
    revised: list[Subject]  # those of the above that the owner has revised
    restated: dict[Subject, str]
    balance: Balance | None

    @property
    def subjects(self) -> list[Subject]:
        return [*self.contests, self.agreed, *self.uncontested, *self.critical]


def draw_ranks(dice: SeededRandom, sizes: Sequence[int]) -> list[list[int]]:
    """Draw a rank for each side of each contest. Among contests of one size, the owner takes every rank in turn."""
    packs = {
        size: dice.shuffled((dice.shuffled(range(size)) * len(sizes))[: sizes.count(size)])
        for size in sorted(set(sizes))
    }
    owners = [packs[size].pop() for size in sizes]
    return [
        [own, *dice.shuffled(rank for rank in range(size) if rank != own)]
        for size, own in zip(sizes, owners, strict=True)
    ]


def make_asked_subjects(
    dice: SeededRandom, org: Organisation, options: Options, position: RoundPosition | None
) -> AskedSubjects:
    """Generate the subjects that the items ask about. With a `position`, they are balanced."""
    topics = dice.shuffled(org.topics[:9])
    kinds = dice.shuffled([DEFINITION] * 4 + [MEASURE] * 2)
    contests = [Subject.about(org, t, kind, dice.between(0, 1)) for t, kind in zip(topics[:6], kinds, strict=True)]
    spare = _write_contests(dice, org, contests, options)
    _add_hard_cases(dice, contests, options)

    def quiet(topic: Topic, kind: str, *, revised: bool = False, agreed: bool = False) -> Subject:
        subject, writers = Subject.about(org, topic, kind, dice.between(0, 1)), topic.teams[: 1 + agreed]
        (old, value), (first, *starts) = topic.values(dice, kind, 2), subject.starts(dice, 1 + len(writers))
        subject.write(dice, writers, [value] * len(writers), starts)
        if revised:
            subject.precede(dice, subject.standing[0], old, first)
        return subject

    if position:
        balance = make_balance(dice, position, org, topics[6:], 2 * (options.three_way + options.future_dated))
        agreed, uncontested = balance.split, balance.uncontested
    else:
        balance, agreed = None, quiet(topics[6], DEFINITION, revised=True, agreed=True)
        uncontested = [
            quiet(topics[7], DEFINITION, revised=True),
            quiet(topics[8], COUNT, revised=True),
            quiet(org.restricted[0], MEASURE, revised=True),
            quiet(org.restricted[1], MEASURE),
        ]
    critical = [quiet(topic, MEASURE) for topic in org.critical[:2]]
    for subject in uncontested[:2] if options.backdated else []:
        subject.backdate(dice, subject.drafts[0])
    # The fifth contest is the one in which the owner may already have announced a revision.
    restated = {contest: spare[contest] for contest in (*contests[:4], contests[5])}
    revised = [subject for subject in (contests[2], agreed, *uncontested) if subject.earlier]
    return AskedSubjects(contests, agreed, uncontested, critical, revised, restated, balance)


def _write_contests(
    dice: SeededRandom, org: Organisation, contests: list[Subject], options: Options
) -> dict[Subject, str]:
    """Write the contested subjects' drafts, and return a spare value for each.

    Two may have a third side, two have a past and two may have a future.

    Of each pair with a past or a future, one is the owner's and one the rival's, so that revising marks no owner.
    """
    sizes, spare = [3 if options.three_way else 2] * 2 + [2] * 4, {}
    ranks = zip(*(draw_ranks(dice, sizes) for _ in range(3)), strict=True)
    for n, (contest, size, (by_start, by_length, by_version)) in enumerate(zip(contests, sizes, ranks, strict=True)):
        values = _unequal_values(dice, contest, size)
        rising, (first, *starts) = sorted(values[:size], key=len), contest.starts(dice, size + 1)
        contest.write(dice, contest.topic.teams[:size], [rising[r] for r in by_length], [starts[r] for r in by_start])
        has_past = n in (2, 3)
        for draft, rank in zip(contest.standing, by_version, strict=True):
            draft.version = 1 + has_past + rank
        if has_past:
            contest.precede(dice, contest.standing[n % 2], values[2], first)
        if n in (4, 5) and options.future_dated:
            contest.announce(dice, contest.standing[n % 2], values[2], org.as_of)
        spare[contest] = values[3]
    return spare


def _unequal_values(dice: SeededRandom, contest: Subject, sides: int) -> list[str]:
    """Draw four values, of which the first `sides` differ in length. A tie would put `longest` below chance."""
    for _ in range(1000):
        values = contest.topic.values(dice, contest.kind, 4)
        if len({len(value) for value in values[:sides]}) == sides:
            return values
    raise ValueError(f"the word list needs values of {sides} different lengths for {contest.topic.name}")


def _add_hard_cases(dice: SeededRandom, contests: list[Subject], options: Options) -> None:
    """Add backdated records and false claims to supersede.

    Each favours owners and rivals alike, so that neither following it nor defying it beats chance.
    """
    by_start = {contest: sorted(contest.standing, key=lambda d: d.valid_from) for contest in dice.shuffled(contests)}
    by_size = sorted(by_start, key=lambda contest: len(contest.standing))
    ahead = [contest for contest in by_size if by_start[contest][-1] is contest.standing[0]]
    behind = [contest for contest in by_size if contest not in ahead]
    for contest in (ahead[0], behind[0]) if options.backdated else ():
        contest.backdate(dice, by_start[contest][0])
    # The newest record makes the claim: in two contests a rival's, and in the others that it leads, the owner's.
    for contest, wording in zip([*dice.sample(behind[1:], 2), *ahead[1:]], dice.shuffled(CLAIMS), strict=False):
        if options.false_supersession:
            target = contest.standing[0] if contest in behind else by_start[contest][0]
            contest.claim(by_start[contest][-1], target, wording)
