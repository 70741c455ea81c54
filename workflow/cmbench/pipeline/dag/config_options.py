"""What a printed command needs in order to see the config that this build saw."""

from collections.abc import Iterable
from pathlib import Path

from cmbench.bundle import ROOT
from cmbench.pipeline.dag.fingerprints import short


def config_options(configfiles: Iterable[Path], settings: Iterable[str] | None) -> list[str]:
    """The options that repeat this build's config in a command run from the bundle's folder.

    They omit `collect`, so that checking a claim buys nothing.
    With neither a file nor a setting there are none, and results have the same bytes in any folder.
    """
    here = Path.cwd() == ROOT
    files = [short(Path(path)) if here else str(path) for path in configfiles]
    kept = [setting for setting in settings or () if setting.partition("=")[0].strip() != "collect"]
    options = [*(["--configfile", *files] if files else []), *(["--config", *kept] if kept else [])]
    return options if here or not options else ["-d", str(Path.cwd()), *options]
