# Planning a run and asking a model. A run's folder is never an output, since Snakemake deletes outputs.

RUN = "results/runs/{run}"


rule plan:
    input:
        project.design_files,
        job=project.job("plan", RUN),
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
    shell:
        "sh {input.job} {log}"


rule export:
    input:
        project.design_files,
        job=project.job("export", RUN),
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
    shell:
        "sh {input.job} {log}"


rule divide:
    input:
        project.plan,
        job=project.job("divide", RUN),
    output:
        "results/runs/{run}/shards/divided",
    log:
        "results/logs/divide/{run}.log",
    wildcard_constraints:
        run=project.one_of(project.receipts),
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "sh {input.job} {log}"


rule collect_shard:
    input:
        rules.divide.output,
        job=project.job("collect_shard", RUN),
    output:
        "results/runs/{run}/shards/{shard}/collected",
    log:
        "results/logs/collect_shard/{run}/{shard}.log",
    wildcard_constraints:
        run=project.one_of(project.receipts),
    retries: 1  # a shard that was killed goes on from its last stored reply
    threads: 1
    resources:
        mem_mb=2000,
        runtime=720,
    shell:
        "sh {input.job} {log}"


rule collect:
    input:
        project.before_collecting,
        job=project.job("collect", RUN),
    output:
        "results/runs/{run}/collected",
    log:
        "results/logs/collect/{run}.log",
    wildcard_constraints:
        run=project.one_of(project.receipts),
    threads: 1
    resources:
        mem_mb=4000,
        runtime=720,
    shell:
        "sh {input.job} {log}"
