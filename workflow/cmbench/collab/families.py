"""The public names that a user's own question family imports."""

from cmbench.collab.world.families import Family, Question, Topic

__all__ = ["Family", "Question", "Topic"]
