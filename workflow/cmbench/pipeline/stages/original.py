"""The stages of workflow/rules/original.smk."""

from pathlib import Path

from cmbench.report.job_files import Files


def original() -> Files:
    """Fetch the original study's records as a world. Besides collecting, only this stage needs the network."""
    import subprocess
    import tarfile
    import tempfile

    from cmbench.collab.world.original import FIXTURES, PACKAGE, original_world
    from cmbench.errors import UserError
    from cmbench.processes.packages import download_command

    with tempfile.TemporaryDirectory() as folder:
        fetched = subprocess.run(download_command(*PACKAGE, Path(folder)), capture_output=True, text=True)
        if fetched.returncode:
            cause = next((line for line in fetched.stderr.splitlines() if line.startswith("ERROR")), "pip failed")
            raise UserError(f"{PACKAGE[0]} {PACKAGE[1]} could not be fetched, which needs the network. {cause}")
        with tarfile.open(next(Path(folder).glob("*.tar.gz"))) as archive:
            members = {Path(m.name).name: archive.extractfile(m) for m in archive if Path(m.name).name in FIXTURES}
            return original_world({name: file.read() for name, file in members.items() if file})
