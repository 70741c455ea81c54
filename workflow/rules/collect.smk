# Planning a run and asking a model. A run's folder is never an output, since Snakemake deletes outputs.
# `asked_at` makes each `collect=` a new job, which asks again for what is missing.

from cmbench.config.job_resources import demands


rule plan:
    input:
        project.design_input,
    output:
        "results/runs/{run}/plan.json",
    log:
        "results/logs/plan/{run}.log",
    wildcard_constraints:
        run=project.one_of(project.declared),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        stage=STAGE,
        config=project.run_config,
        content=project.design_digest,
        code=code_of("plan"),
    shell:
        "{params.stage} plan --run {wildcards.run} --config {params.config:q} --out {output:q} --log {log:q}"


rule export:
    input:
        project.export_input,
    output:
        "results/runs/{run}/requests.jsonl",
    log:
        "results/logs/export/{run}.log",
    wildcard_constraints:
        run=project.one_of({*project.config.declared_runs, *project.runs}),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        stage=STAGE,
        config=project.run_config,
        content=project.export_digest,
        code=code_of("export"),
    shell:
        "{params.stage} export --run {wildcards.run} --config {params.config:q} --out {output:q} --log {log:q}"


rule divide:
    input:
        project.plan,
    output:
        "results/runs/{run}/shards/divided",
    log:
        "results/logs/divide/{run}.log",
    wildcard_constraints:
        run=project.one_of(project.receipts),
    threads: lambda job: demands(project.config, job.run).cores
    resources:
        mem_mb=lambda job: 2000 + demands(project.config, job.run).mem_mb,
        runtime=lambda job: 720 if demands(project.config, job.run).mem_mb else 30,
    params:
        stage=STAGE,
        config=project.run_config,
        asked_at=project.now,
    shell:
        "{params.stage} divide --run {wildcards.run} --config {params.config:q} --out {output:q} --log {log:q}"


rule collect_shard:
    input:
        rules.divide.output,
    output:
        "results/runs/{run}/shards/{shard}/collected",
    log:
        "results/logs/collect_shard/{run}/{shard}.log",
    wildcard_constraints:
        run=project.one_of(project.receipts),
    retries: 1  # a shard that was killed goes on from its last stored reply
    threads: lambda job: demands(project.config, job.run).cores
    resources:
        mem_mb=lambda job: 2000 + demands(project.config, job.run).mem_mb,
        runtime=720,
    params:
        stage=STAGE,
        config=project.run_config,
        asked_at=project.now,
    shell:
        "{params.stage} collect_shard --run {wildcards.run} --config {params.config:q} --shard {wildcards.shard}"
        " --out {output:q} --log {log:q}"


rule collect:
    input:
        project.before_collecting,
        project.since,
    output:
        "results/runs/{run}/collected",
    log:
        "results/logs/collect/{run}.log",
    wildcard_constraints:
        run=project.one_of(project.receipts),
    threads: lambda job: demands(project.config, job.run, gathers=True).cores
    resources:
        mem_mb=lambda job: 4000 + demands(project.config, job.run, gathers=True).mem_mb,
        runtime=720,
    params:
        stage=STAGE,
        config=project.run_config,
        asked_at=project.now,
    shell:
        "{params.stage} collect --run {wildcards.run} --config {params.config:q} --out {output:q} --log {log:q}"
