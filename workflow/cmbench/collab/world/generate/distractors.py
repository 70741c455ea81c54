"""Generates the subjects that no item asks about, which bring a world up to its size."""

from collections.abc import Iterator

from cmbench.collab.world.generate.asked_subjects import Options
from cmbench.collab.world.generate.organisation import Organisation
from cmbench.collab.world.generate.subjects import Subject
from cmbench.collab.world.generate.topics import COUNT, DEFINITION, MEASURE
from cmbench.collab.world.generate.vocabulary import CLAIMS, SEGMENTS
from cmbench.seeded import SeededRandom

_KINDS = (DEFINITION, MEASURE, MEASURE, COUNT)
_SECRET, _CONTESTED, _REVISED, _AGREED, _HARDER = 0.12, 0.35, 0.3, 0.15, 0.25
_RECORDS_A_PERIOD = 500  # each period has about 1,000 subjects, so a free one takes few draws at any size


def distractors(
    dice: SeededRandom, org: Organisation, options: Options, records: int, reserved: set[tuple[str, str]]
) -> Iterator[Subject]:
    """Yield subjects with exactly `records` drafts in all.

    Each is on a segment of the organisation, and none on a `reserved` concept and period.
    """
    periods, secrets, taken = 4 + records // _RECORDS_A_PERIOD, org.restricted + org.critical, set()
    while records:
        topic = dice.pick(secrets if dice.chance(_SECRET) else org.topics)
        kind = dice.pick(_KINDS) if topic.definitions else MEASURE
        subject = Subject.about(org, topic, kind, dice.between(0, periods - 1), dice.pick(SEGMENTS))
        if (topic.name, subject.period) not in reserved and (topic.name, subject.name) not in taken:
            taken.add((topic.name, subject.name))
            _write(dice, org, options, subject, min(records, 4))
            records -= len(subject.drafts)
            yield subject


def _write(dice: SeededRandom, org: Organisation, options: Options, subject: Subject, room: int) -> None:
    contested, (owner, *others) = dice.chance(_CONTESTED), subject.topic.teams
    sides = min(1 + contested + (contested and options.three_way and dice.chance(_HARDER)), room, 1 + len(others))
    # The rule needs the owner in every contest. So that counting records does not give it away, a rival more often
    # writes alone: on balance each of the three teams writes a third.
    if sides > 1:
        teams = dice.shuffled([owner, *dice.sample(others, sides - 1)])
    else:
        pairs = _CONTESTED * (1 - _HARDER * options.three_way) / (1 - _CONTESTED)  # for each lone record
        teams = [dice.pick(others) if others and dice.chance((2 + pairs) / 3) else owner]
    values, (first, *starts) = subject.topic.values(dice, subject.kind, 4), subject.starts(dice, sides + 1)
    agreed = sides == 2 and dice.chance(_AGREED)
    subject.write(dice, teams, [values[0]] * sides if agreed else values[:sides], starts)
    if sides < room and dice.chance(_REVISED):
        subject.precede(dice, dice.pick(subject.standing), values[3], first)
    elif sides < room and options.future_dated and subject.kind == DEFINITION and dice.chance(_HARDER):
        subject.announce(dice, dice.pick(subject.standing), values[3], org.as_of)
    if options.false_supersession and sides > 1 and not agreed and dice.chance(_HARDER):
        subject.claim(subject.standing[-1], subject.standing[0], dice.pick(CLAIMS))
    elif options.backdated and dice.chance(_HARDER):
        subject.backdate(dice, subject.drafts[0])
