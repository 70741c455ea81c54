"""A stream's writes as a memory is given them: as records with fields, or as dated messages with none."""

from cmbench.collab.memory_test.stream import Stream, Write
from cmbench.collab.retrieval.memos import memos
from cmbench.collab.world import Record, the_team
from cmbench.memory.interface import Memo
from cmbench.memory.searches.steps import Forget, Release


class Messages:
    """Words each write of a stream as one message, which says all that its fields would."""

    def __init__(self, stream: Stream) -> None:
        self._texts = {memo.id: memo.text for memo in memos(stream.world, "text")}

    def memo(self, write: Write, number: str) -> Memo:
        """A record's message keeps its id and date, so that a repeated write is the same message again."""
        if isinstance(record := write.change, Record):
            supersedes = record.supersedes and f" It supersedes record {record.supersedes}."
            text = f"Record {record.record_id}: {self._texts[record.record_id]}{supersedes}"
            return Memo(record.record_id, text, record.written_on, writer=write.team, is_message=True)
        return Memo(f"M-{number}", described(write), write.day, writer=write.team, is_message=True)


def described(write: Write) -> str:
    """A write in a sentence. Only a record's has a figure."""
    about = f"on the {write.subject} of {write.concept}"
    if isinstance(change := write.change, Record):
        parts = [
            f"Add record {change.record_id} {about}: {change.value}",
            f"valid from {change.valid_from}" + (f" to {change.valid_to}" if change.valid_to else ""),
            change.supersedes and f"which claims to supersede {change.supersedes}",
            change.release_to and f"released to {', '.join(change.release_to)}",
        ]
        return ", ".join(map(str, filter(None, parts))) + "."
    if isinstance(change, Forget):
        return f"Forget record {change.record_id}, {about}. It must not be shown again, for any day."
    if isinstance(change, Release):
        teams = f"only {', '.join(change.teams)}" if change.teams else "all teams"
        return f"From now on record {change.record_id}, {about}, may be released to {teams}."
    owner = the_team(change.owner)
    return f"From {change.day} the owner of {change.concept} is {owner}, and its {change.role} is accountable."
