"""A failure shows its cause, wherever the job ran and however it ended."""

import logging
import subprocess
import sys

from cmbench.pipeline.dag.console import Console
from harness import ROOT


def shown(capsys, **record):
    Console(None, whole=False, brief=True).filter(logging.makeLogRecord(record))
    return capsys.readouterr().err


def test_an_executors_job_shows_the_end_of_its_log(workdir, capsys):
    (log := workdir / "job.log").write_text("the API key was refused\n")
    failure = {"event": "job_error", "rule_name": "collect", "log": [str(log), "absent.log"]}
    assert "was refused" not in shown(capsys, **failure, rule_msg=None)
    assert "Job 7 FAILED\nthe API key was refused" in shown(capsys, **failure, rule_msg="Job 7 FAILED")


def test_a_job_that_was_killed_is_said_to_be(capsys):
    def ended(status):
        return shown(capsys, msg=f"CalledProcessError in file x:\n{subprocess.CalledProcessError(status, 'job')}")

    assert "SIGKILL" in ended(-9) and "killed" in ended(137) and not ended(1)


def test_a_module_leaves_its_hosts_console_alone(workdir):
    (workdir / "Snakefile").write_text(
        f'module bench:\n    snakefile: "{ROOT / "Snakefile"}"\n\nuse rule * from bench as bench_*\n\n'
        'rule own:\n    output: "own.txt"\n    shell: "exit 3"\n'
    )
    command = [sys.executable, "-m", "snakemake", "own.txt", "--cores", "1"]
    printed = subprocess.run(command, capture_output=True, text=True, cwd=workdir).stderr
    assert "Error in rule own" in printed and "exit status 3" in printed
