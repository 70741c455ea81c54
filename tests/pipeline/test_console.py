"""A failure shows its cause, wherever the job ran and however it ended."""

import logging
import subprocess
import sys

import pytest

from cmbench.pipeline.dag.console import BriefConsole
from harness import ROOT


def run_snakefile(workdir, text, *arguments):
    (workdir / "Snakefile").write_text(text)
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1", "--scheduler", "greedy"]
    return subprocess.run(command, capture_output=True, text=True, cwd=workdir).stderr


def test_an_executors_job_shows_the_end_of_its_log(workdir, capsys):
    def shown(**record):
        BriefConsole().filter(logging.makeLogRecord(record))
        return capsys.readouterr().err

    (log := workdir / "job.log").write_text("the API key was refused\n")
    failure = {"event": "job_error", "rule_name": "collect", "log": [str(log), "absent.log"]}
    assert "was refused" not in shown(**failure, rule_msg=None)
    assert "Job 7 FAILED\nthe API key was refused" in shown(**failure, rule_msg="Job 7 FAILED")


@pytest.mark.slow
def test_a_job_that_was_killed_is_said_to_be_and_one_that_failed_speaks_for_itself(workdir):
    ends = {"killed": "kill -9 $$", "child_killed": "exit 143", "failed": "echo its own cause >&2; exit 1"}
    rules = "".join(f'rule {name}:\n    output: "{name}.txt"\n    shell: "{end}"\n' for name, end in ends.items())
    printed = run_snakefile(workdir, f'include: "{ROOT / "Snakefile"}"\n{rules}', *ends, "--keep-going")
    assert "killed by signal 9, perhaps for lack of memory." in printed and "killed by signal 15." in printed
    assert printed.count("was killed") == 2 and "rule failed:\nits own cause\nThe rule failed failed." in printed
    assert "CalledProcessError" not in printed and "Select jobs" not in printed


@pytest.mark.slow
def test_a_module_leaves_its_hosts_console_alone(workdir):
    module = f'module bench:\n    snakefile: "{ROOT / "Snakefile"}"\n\nuse rule * from bench as bench_*\n\n'
    printed = run_snakefile(workdir, module + 'rule own:\n    output: "own.txt"\n    shell: "exit 3"\n', "own.txt")
    assert "Error in rule own" in printed and "exit status 3" in printed


@pytest.mark.slow
@pytest.mark.parametrize(("options", "limited"), [((), False), (("--max-jobs-per-timespan", "5/1s"), True)])
def test_local_jobs_have_no_rate_limit_but_the_users_own(workdir, options, limited):
    shown = 'onstart:\n    print("limited:", bool(workflow.scheduler.job_rate_limiter), file=sys.stderr)\n'
    own = 'rule own:\n    output: "own.txt"\n    shell: "touch {output}"\n'
    printed = run_snakefile(workdir, f'include: "{ROOT / "Snakefile"}"\n{own}{shown}', "own.txt", *options)
    assert f"limited: {limited}" in printed
