"""`python download.py MODEL REVISION FILE PATTERN...`: fetch a model's files, and write their folder to FILE.

It runs in the converter's environment.
"""

import sys
from pathlib import Path

from huggingface_hub import snapshot_download


def main(model: str, revision: str, answer: str, *wanted: str) -> None:
    try:
        folder = snapshot_download(model, revision=revision, allow_patterns=list(wanted), ignore_patterns=["*/*"])
    except Exception as error:
        sys.exit(f"\n{type(error).__name__}: {' '.join(str(error).split())}")
    Path(answer).write_text(folder, "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
