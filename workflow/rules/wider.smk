# What goes beyond one run: retrieval as the memory grows, power, and several models on one instrument.


rule retrieval:
    input:
        project.ranking_files("records"),
        project.arm_files,
        code("retrieval"),
    output:
        report("results/retrieval/retrieval.svg", "../captions/retrieval.rst", category="Size and retrieval"),
        multiext("results/retrieval/retrieval", ".pdf", *FORMATS),
        multiext("results/retrieval/own_arms", *FORMATS),
    log:
        "results/logs/retrieval.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        command=project.command("retrieval", "results/retrieval"),
    shell:
        "{params.command} --log {log}"


rule power:
    input:
        code("power"),
    output:
        report("results/power/power.svg", "../captions/power.rst", category="Size and retrieval"),
        multiext("results/power/power", ".pdf", *FORMATS),
    log:
        "results/logs/power.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        command=project.command("power", "results/power"),
    shell:
        "{params.command} --log {log}"


rule models:
    input:
        expand(rules.tables.output, run=project.runs),
        code("models"),
    output:
        report("results/models/models.svg", "../captions/models.rst", category="Several models"),
        multiext("results/models/models", ".pdf", *FORMATS),
    log:
        "results/logs/models.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        command=project.command("models", "results/models"),
    shell:
        "{params.command} --log {log}"
