# From a run's stored replies to its scores, tables, figures and pages.


rule raw:
    input:
        project.run_files,
        job=project.job("raw", RUN),
    output:
        expand("results/runs/{{run}}/raw/{track}.jsonl", track=TRACKS),
    log:
        "results/logs/raw/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule score_shard:
    input:
        project.run_files,
        job=project.job("score_shard", RUN),
    output:
        expand("results/runs/{{run}}/shards/{{shard}}/{name}", name=SCORES),
    log:
        "results/logs/score_shard/{run}/{shard}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "sh {input.job} {log}"


rule score:
    input:
        project.before_scoring,
        job=project.job("score", RUN),
    output:
        expand("results/runs/{{run}}/{name}", name=SCORES),
    log:
        "results/logs/score/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "sh {input.job} {log}"


rule tables:
    input:
        rules.score.output,
        job=project.job("tables", RUN),
    output:
        [
            report(f"{RUN}/tables/{name}.csv", "../captions/table.rst", category="{run}", subcategory="Tables")
            for name in TABLES
        ],
        expand("results/runs/{{run}}/tables/{table}.{suffix}", table=TABLES, suffix=["md", "tex"]),
        "results/runs/{run}/tables/analysis.json",
    log:
        "results/logs/tables/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "sh {input.job} {log}"


rule amendment:
    input:
        rules.tables.output,
        project.amended_tables,
        job=project.job("amendment", RUN),
    output:
        multiext("results/runs/{run}/tables/amendment", ".csv", ".md", ".tex"),
    log:
        "results/logs/amendment/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule figures:
    input:
        rules.tables.output,
        job=project.job("figures", RUN),
    output:
        [
            report(f"{RUN}/figures/{name}.svg", f"../captions/{name}.rst", category="{run}", subcategory="Figures")
            for name in FIGURES
        ],
        expand("results/runs/{{run}}/figures/{figure}.pdf", figure=FIGURES),
    log:
        "results/logs/figures/{run}.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule run_pages:
    input:
        rules.score.output,
        rules.tables.output,
        rules.figures.output,
        project.amendment,
        job=project.job("report", RUN),
    output:
        "results/runs/{run}/report.html",
        "results/runs/{run}/replies.html",
    log:
        "results/logs/report/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        "sh {input.job} {log}"
