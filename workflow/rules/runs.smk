# From a run's stored replies to its scores, tables, figures and pages.


rule raw:
    input:
        project.run_files,
        code("raw"),
    output:
        expand("results/runs/{{run}}/raw/{track}.jsonl", track=TRACKS),
    log:
        "results/logs/raw/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        command=project.command("raw", RUN),
    shell:
        "{params.command} --log {log}"


rule score_shard:
    input:
        project.run_files,
        code("score_shard"),
    output:
        expand("results/runs/{{run}}/shards/{{shard}}/{name}", name=SCORES),
    log:
        "results/logs/score_shard/{run}/{shard}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=project.command("score_shard", RUN),
    shell:
        "{params.command} --log {log}"


rule score:
    input:
        project.before_scoring,
        code("score"),
    output:
        expand("results/runs/{{run}}/{name}", name=SCORES),
    log:
        "results/logs/score/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=project.command("score", RUN),
    shell:
        "{params.command} --log {log}"


rule tables:
    input:
        rules.score.output,
        code("tables"),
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
    params:
        command=project.command("tables", RUN),
    shell:
        "{params.command} --log {log}"


rule amendment:
    input:
        rules.tables.output,
        project.amended_tables,
        code("amendment"),
    output:
        multiext("results/runs/{run}/tables/amendment", ".csv", ".md", ".tex"),
    log:
        "results/logs/amendment/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        command=project.command("amendment", RUN),
    shell:
        "{params.command} --log {log}"


rule figures:
    input:
        rules.tables.output,
        code("figures"),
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
    params:
        command=project.command("figures", RUN),
    shell:
        "{params.command} --log {log}"


rule run_pages:
    input:
        rules.score.output,
        rules.tables.output,
        rules.figures.output,
        project.amendment,
        code("report"),
    output:
        "results/runs/{run}/report.html",
        "results/runs/{run}/replies.html",
    log:
        "results/logs/report/{run}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        command=project.command("report", RUN),
    shell:
        "{params.command} --log {log}"
