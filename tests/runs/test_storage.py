"""Where a run may be stored. Mount tables are given as data, since no container engine is at hand."""

import subprocess
from pathlib import Path

import pytest

from cmbench.collab.world.stored import world_files
from cmbench.errors import UserError
from cmbench.runs import lifecycle, storage
from harness import edit, gather, laid_out, overlay, program, snakemake

SMALL = {"tracks": ["main"], "arms": ["E"], "replicates": 1}
ID = "0f" * 32
OVERLAY = "1 0 0:50 / / rw master:1 - overlay overlay rw,upperdir=/var/lib/docker/overlay2/x/diff\n"
DISK = "1 0 254:0 / / rw - ext4 /dev/vda rw\n"


def mounted(root, point, kind="ext4 /dev/sda1"):
    return f"{OVERLAY}2 1 8:1 {root} {point} rw - {kind} rw\n"


@pytest.mark.parametrize(
    ("table", "lost"),
    [
        (OVERLAY, True),
        (mounted("/home/me/results", "/my\\040work/results"), True),
        (mounted("/home/me", "/my"), True),
        (mounted("/", "/my\\040work", "tmpfs tmpfs"), True),
        (mounted(f"/var/lib/docker/volumes/{ID}/_data", "/my\\040work"), True),
        (f"1 0 8:1 /var/lib/docker/vfs/dir/{ID} / rw - ext4 /dev/sda1 rw\n", True),
        (f"1 0 0:9 / / rw - zfs pool/docker/{ID} rw\n", True),
        (mounted("/home/me", "/my\\040work"), False),
        (mounted("/var/lib/docker/volumes/runs/_data", "/my\\040work/resources/runs"), False),
        (mounted("/me", "/my\\040work", "tmpfs tmpfs"), False),
        (DISK, False),  # a virtual machine that was made from an image, and kept its /.dockerenv
        (OVERLAY + DISK, False),
    ],
)
def test_only_a_mount_that_outlives_the_container_keeps_a_run(table, lost):
    assert storage.goes_with_container(Path("/my work/resources/runs/mine"), table, contained=True) is lost


def test_a_hosts_own_tmpfs_is_the_users_choice():
    table = f"{DISK}2 1 0:9 / /tmp rw - tmpfs tmpfs rw\n"
    assert not storage.goes_with_container(Path("/tmp/resources/runs/mine"), table, contained=False)


def test_nothing_is_bought_into_a_containers_layer_unless_the_container_is_kept(server, workdir, monkeypatch):
    (table := workdir / "mountinfo").write_text(OVERLAY)
    monkeypatch.setattr(storage, "_MOUNTS", table)
    monkeypatch.delenv(storage.KEPT)
    with pytest.raises(UserError, match="would be removed with this container"):
        gather(overlay(server, **SMALL))
    assert not server.calls and not Path("resources").exists()
    monkeypatch.setenv(storage.KEPT, "1")
    assert gather(overlay(server, **SMALL))


@pytest.mark.slow
def test_git_sees_nothing_that_a_collection_wrote_in_a_users_repository(server, workdir):
    subprocess.run([program("git"), "init", "--quiet"], check=True)
    config = overlay(server, **SMALL) | {"collect": "trial"}
    snakemake(workdir, "results/runs/trial/collected", config=config, cores=1)
    seen = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], text=True)
    assert server.calls and seen.split() == ["overlay.json"]


def test_a_run_that_froze_a_formula_unguarded_resumes(server, bakery, monkeypatch):
    edit(bakery / "records.csv", "EUR 21.50", "-$21.50")
    config = overlay(server, folder=bakery, **SMALL)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("cmbench.text.spreadsheet.guarded", str)
        gather(config)
    now = laid_out(config)
    assert ",'-$21.50," in world_files(now.inputs.organisations[""])["records.csv"]
    assert ",-$21.50," in (now.folder / "world/records.csv").read_text()
    lifecycle.preflight(now)
