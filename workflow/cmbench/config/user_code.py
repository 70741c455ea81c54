"""Loading and calling a user's Python code, with any error in it turned into one message."""

import importlib
import importlib.util
import re
import sys
import traceback
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from cmbench.config.folders import function_file
from cmbench.config.user_code_files import imported_files
from cmbench.errors import UserError


@dataclass(frozen=True)
class UserCode:
    """An object at the `address` that the config gives under `key`. `what` names it in messages, as "arm G"."""

    what: str
    key: str
    address: str

    def load(self) -> Any:
        return self.call(lambda: getattr(self._module(), self.address.rpartition(":")[2]))

    def call(self, function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
            places += [(error.filename or "", error.lineno)] if isinstance(error, SyntaxError) else []
            cause = f"{type(error).__name__}: {' '.join(str(error)[:2000].split())}"
            raise UserError(
                f"{self._last_of(places) or self.place(function)}: {self.what} failed with {cause}"
            ) from None

    def mistake(self, cause: str, function: Any = None) -> UserError:
        return UserError(f"{self.place(function)}: {self.what} {cause}")

    def place(self, function: Any = None) -> str:
        """The file and row of a function of the user's, or else of the object."""
        code = getattr(function, "__code__", None)
        places = [(code.co_filename, code.co_firstlineno)] if code else []
        if path := function_file(self.address):
            start = re.compile(rf"(def )?{self.address.rpartition(':')[2]}\b")
            with suppress(OSError):
                rows = enumerate(path.read_text("utf-8", errors="replace").split("\n"), start=1)
                places = [*((str(path), number) for number, row in rows if start.match(row)), *places]
        return self._last_of(places) or f"config: {self.key}: {self.address}"

    def _last_of(self, places: list[Any]) -> str:
        path = function_file(self.address)
        rows = [row for file, row in places if path and row and Path(file).resolve() == path.resolve()]
        return f"{path}, row {rows[-1]}" if rows else ""

    def _module(self) -> ModuleType:
        # Python's bytecode cache misses an edit that keeps a file's size and second.
        for source in imported_files(self.address).editable:
            with suppress(OSError):
                Path(importlib.util.cache_from_source(str(source))).unlink()
        if (path := function_file(self.address)) is None:
            return importlib.import_module(self.address.rpartition(":")[0])
        module = ModuleType(f"cmbench_{self.what.replace(' ', '_')}")
        sys.modules[module.__name__], module.__file__ = module, str(path)
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        return module
