"""One agent's copy of the monorepo, with file access confined to it."""

from collections.abc import Mapping
from pathlib import Path

_LONGEST_FILE = 100_000


class ToolError(Exception):
    """A call that cannot be carried out. The agent is told why, and goes on."""


class Checkout:
    def __init__(self, folder: Path, files: Mapping[str, str]) -> None:
        self.folder = folder.resolve()
        for name, content in files.items():
            self._put(self.folder / name, content)

    def names(self) -> list[str]:
        paths = (path for path in self.folder.rglob("*") if path.resolve().is_relative_to(self.folder))
        return sorted(path.relative_to(self.folder).as_posix() for path in paths if path.is_file())

    def read(self, name: str) -> str:
        try:
            return self._inside(name).read_bytes().decode(errors="replace")
        except OSError as error:
            raise ToolError(f"{name}: {error.strerror}") from None

    def write(self, name: str, content: str) -> str:
        """Write a file, and return its path in the checkout.

        It gets a final newline, so that no merge conflict is about that alone.
        """
        if len(content) > _LONGEST_FILE:
            raise ToolError(f"a file may have at most {_LONGEST_FILE:,} characters")
        try:
            self._put(path := self._inside(name), as_written(content))
        except (IsADirectoryError, NotADirectoryError, FileExistsError):
            raise ToolError(f"{name}: a folder is in the way of this file, or a file of its folder") from None
        return path.relative_to(self.folder).as_posix()

    def _inside(self, name: str) -> Path:
        if len(name.encode()) > 200 or "\0" in name:
            raise ToolError("that is not a usable path")
        try:
            path = (self.folder / name).resolve()
        except RuntimeError:
            raise ToolError(f"{name}: is a loop of links") from None
        if not path.is_relative_to(self.folder):
            raise ToolError(f"{name}: is outside your checkout")
        return path

    @staticmethod
    def _put(path: Path, content: str) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode())


def as_written(content: str) -> str:
    """Normalise line ends and the final newline, so that agents who differ only in those do not conflict."""
    return content.replace("\r\n", "\n").rstrip() + "\n"
