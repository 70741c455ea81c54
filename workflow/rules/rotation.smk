# Silent Rotation: our fleets, the retrieval claim, and the original's published runs.


rule fleet_tables:
    input:
        project.run_files,
        job=project.job("fleet_tables", RUN),
    output:
        expand("results/runs/{{run}}/{table}{suffix}", table=rotation.TABLES, suffix=FORMATS),
    log:
        "results/logs/fleet_tables/{run}.log",
    wildcard_constraints:
        run=project.one_of(project.fleets),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule fleet_pages:
    input:
        rules.fleet_tables.output,
        job=project.job("fleet_pages", RUN),
    output:
        report("results/runs/{run}/figures/verdicts.svg", "../captions/verdicts.rst", category="{run}"),
        "results/runs/{run}/figures/verdicts.pdf",
        "results/runs/{run}/transcripts.html",
    log:
        "results/logs/fleet_pages/{run}.log",
    wildcard_constraints:
        run=project.one_of(project.fleets),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule rotation_retrieval:
    input:
        project.ranking_files("rotation"),
        expand(rules.product_tables.output, run=project.products),
        job=project.job("rotation_retrieval", "results/rotation"),
    output:
        report("results/rotation/retrieval.svg", "../captions/ranks.rst", category="Silent Rotation"),
        multiext("results/rotation/retrieval", ".pdf", *FORMATS),
        "results/rotation/baselines.csv",
    log:
        "results/logs/rotation_retrieval.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule rotation_import:
    input:
        project.import_files,
        job=project.job("rotation_import", "results/rotation/imports/{name}"),
    output:
        expand("results/rotation/imports/{{name}}/{table}{suffix}", table=rotation.IMPORT_TABLES, suffix=FORMATS),
    log:
        "results/logs/rotation_import/{name}.log",
    wildcard_constraints:
        name=project.one_of(project.imports),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule rotation_report:
    input:
        expand(rules.fleet_tables.output, run=project.fleets),
        expand(rules.fleet_pages.output, run=project.fleets),
        expand(rules.rotation_import.output, name=project.imports),
        project.if_ranked("rotation", rules.rotation_retrieval.output),
        job=project.job("rotation_report", "results/rotation"),
    output:
        "results/rotation/report.html",
    log:
        "results/logs/rotation_report.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "sh {input.job} {log}"
