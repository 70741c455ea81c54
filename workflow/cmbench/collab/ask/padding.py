"""The length control: material that answers no item, to bring every arm to the same number of characters."""

from collections.abc import Callable
from functools import partial
from itertools import chain, cycle, product

from cmbench.collab.world import World
from cmbench.seeded import shuffled

_HEADING = "# Unrelated notes\n\n"
# No figure, date, name or rule.
_WHO = (
    "A heron",
    "An otter",
    "The old willow",
    "A kingfisher",
    "The morning mist",
    "A dragonfly",
    "A moorhen",
    "A hare",
)
_DOES = ("lingers", "rests", "can be seen", "waits quietly", "sometimes appears", "is hard to spot", "stays a while")
_WHERE = ("by the footbridge", "near the reeds", "beyond the meadow", "along the towpath", "below the weir", "at dusk")


def padder(world: World) -> Callable[[str, int], str]:
    """Pads a text to a length, leaving out any sentence that holds a team, concept or value of the world's."""
    names = {name.casefold() for name in (*world.teams, *world.owners, *(record.value for record in world.records))}
    sentences = [f"{' '.join(words)}.\n" for words in shuffled(product(_WHO, _DOES, _WHERE), 0, "padding")]
    return partial(_padded, [s for s in sentences if names.isdisjoint(_phrases(s))] or ["\n"])


def _padded(sentences: list[str], text: str, length: int) -> str:
    """Pad a text at its start, so that in every arm the memory is next to the question."""
    room, parts = length - len(text), list[str]()
    for part in chain([_HEADING], cycle(sentences)):
        if len(part) >= room:
            break
        parts.append(part)
        room -= len(part)
    return "".join(parts) + "\n" * room + text


def _phrases(sentence: str) -> list[str]:
    words = sentence.casefold().rstrip(".\n").split()
    return [" ".join(words[start : start + size]) for size in (1, 2, 3) for start in range(len(words))]
