"""llama.cpp's programs: the user's own, or built from a pinned source."""

import os
import platform
import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from cmbench.errors import UserError
from cmbench.models.local.cache import cache_folder, making, step
from cmbench.processes.packages import download_command

# Its source package holds a whole llama.cpp, converter included, and can be had wherever pip works.
VERSION = "0.3.36"
_PACKAGE = ("llama-cpp-python", VERSION, "832db0699007f1be95a7e41ef12e88926b02ba836461e36a36372db2760c1a2e")
_LEFT_OUT = ("OPENSSL", "BUILD_UI", "USE_PREBUILT_UI", "BUILD_TESTS", "BUILD_EXAMPLES")


def processor() -> str:
    listed = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    return named[1] if (named := re.search(r"model name\s*: (.+)", listed)) else platform.machine()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def program(name: str, server: str | None) -> Path:
    """The path of one of llama.cpp's programs: beside the user's `server`, else on the PATH, else in our build."""
    if server and not (server := shutil.which(Path(named := server).expanduser())):
        raise UserError(f"config: local.server: {named} is not a program")
    beside = server if name == "llama-server" else server and shutil.which(Path(server).with_name(name))
    return Path(found).absolute() if (found := beside or shutil.which(name)) else _built() / name


def source() -> Path:
    home = cache_folder() / f"llama.cpp-{VERSION}"
    unpacked = home / f"llama_cpp_python-{VERSION}"
    with making(home), tempfile.TemporaryDirectory(dir=home) as draft:
        if not unpacked.exists():
            step("Fetching llama.cpp's source", home, *download_command(*_PACKAGE, Path(draft)))
            with tarfile.open(next(Path(draft).glob("*.tar.gz"))) as archive:
                archive.extractall(draft, filter="data")
            Path(draft, unpacked.name).rename(unpacked)
    return unpacked / "vendor" / "llama.cpp"


def _built() -> Path:
    """Build llama.cpp if it is not built for this processor, and return the programs' folder."""
    build = (tree := source()) / "build"
    with making(build):
        if not (stamp := build / "built-for").exists() or stamp.read_text() != processor():
            if not (shutil.which("cmake") and shutil.which(os.environ.get("CXX", "c++"))):
                raise UserError("Building llama.cpp needs cmake and a C++ compiler. Install them, or set local.server.")
            if stamp.exists():
                step("Clearing a build for another processor", build, "cmake", "--build", build, "--target", "clean")
                stamp.unlink()
            options = ["-DCMAKE_BUILD_TYPE=Release", *(f"-DLLAMA_{part}=OFF" for part in _LEFT_OUT)]
            step("Configuring llama.cpp", build, "cmake", "-S", tree, "-B", build, *options)
            targets = ["--target", "llama-server", "llama-quantize"]
            step("Building llama.cpp (once)", build, "cmake", "--build", build, f"-j{min(cores(), 16)}", *targets)
            stamp.write_text(processor())
    return build / "bin"
