# What goes beyond one run: the study of placement, power, and runs beside one another.

# The tables that the embedder's run seals.
PLACEMENT = expand("results/retrieval/{name}.csv", name=["retrieval", "hand_over", "change", "rewrites", "placement"])
ON_PLACEMENT = [RANKINGS["records"], *project.in_conditions, *project.crossed]


rule retrieval:
    input:
        project.inputs(ON_PLACEMENT, *project.arm_files),
        results=expand([f"{RUN}/tables/items.csv", f"{RUN}/scores/main.csv"], run=project.in_conditions),
        tables=expand("results/runs/{run}/tables/{table}.csv", run=project.crossed, table=TABLES),
    output:
        report("results/retrieval/retrieval.svg", "../captions/retrieval.rst", category="Size and retrieval"),
        PLACEMENT,
        expand("results/retrieval/{name}", name=["report.html", "models.csv", "retrieval.md", "retrieval.tex"]),
        multiext("results/retrieval/own_arms", *FORMATS),
    log:
        "results/logs/retrieval.log",
    priority: 1  # a long job, so it starts early
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=STAGE,
        run=project.folders([RANKINGS["records"]]),
        models=project.folders(project.in_conditions),
        crossed=project.folders(project.crossed),
        content=project.digest(ON_PLACEMENT, *project.arm_files),
        arms=project.own_arms,
        code=code_of("retrieval"),
    shell:
        "{params.stage} retrieval --run {params.run:q} --arms {params.arms:q} --models {params.models:q}"
        " --crossed {params.crossed:q} --results {input.results:q} {input.tables:q} --out {output:q} --log {log:q}"


if "records" not in project.claims:

    ruleorder: no_retrieval > retrieval

    rule no_retrieval:
        output:
            "results/retrieval/report.html",
        log:
            "results/logs/no_retrieval.log",
        threads: 1
        resources:
            mem_mb=1000,
            runtime=10,
        params:
            stage=STAGE,
            run=RANKINGS["records"],
            code=code_of("no_retrieval"),
        shell:
            "{params.stage} no_retrieval --run {params.run:q} --out {output:q} --log {log:q}"


rule power:
    input:
        project.since,
    output:
        report("results/power/power.svg", "../captions/power.rst", category="Size and retrieval"),
        multiext("results/power/power", *FORMATS),
    log:
        "results/logs/power.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stage=STAGE,
        code=code_of("power"),
    shell:
        "{params.stage} power --out {output:q} --log {log:q}"


rule models:
    input:
        project.inputs(project.runs),
        tables=expand("results/runs/{run}/tables/{table}.csv", run=project.runs, table=TABLES),
    output:
        report("results/models/models.svg", "../captions/models.rst", category="Several models"),
        multiext("results/models/models", *FORMATS),
        report("results/models/leaderboard.svg", "../captions/leaderboard.rst", category="Several models"),
        multiext("results/models/leaderboard", ".html", *FORMATS),
        multiext("results/models/pairs", *FORMATS),
        multiext("results/models/differences", *FORMATS),
    log:
        "results/logs/models.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        stage=STAGE,
        runs=project.folders(project.runs),
        chosen=project.config.leaderboard,
        content=project.digest(project.runs),
        code=code_of("models"),
    shell:
        "{params.stage} models --runs {params.runs:q} --tables {input.tables:q} --chosen {params.chosen:q}"
        " --out {output:q} --log {log:q}"
