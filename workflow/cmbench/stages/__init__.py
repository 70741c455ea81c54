"""One module per rule of the workflow. Each has a `run` that reads its inputs and returns its files by path."""

from collections.abc import Mapping

Files = Mapping[str, str | bytes]
