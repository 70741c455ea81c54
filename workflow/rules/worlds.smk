# Each world's contexts, references and checks.

WORLD = "results/worlds/{world}"


rule world:
    input:
        project.world_files,
        job=project.job("world", WORLD),
    output:
        expand("results/worlds/{{world}}/contexts/{arm}.txt", arm=project.arms),
        expand("results/worlds/{{world}}/{table}.csv", table=WORLD_TABLES),
        "results/worlds/{world}/checks.json",
    log:
        "results/logs/world/{world}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "sh {input.job} {log}"


rule world_page:
    input:
        rules.world.output,
        job=project.job("world_page", WORLD),
    output:
        "results/worlds/{world}/report.html",
    log:
        "results/logs/world_page/{world}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule organisations:
    input:
        rules.world.output,
        job=project.job("organisations", f"{WORLD}/organisations"),
    output:
        directory("results/worlds/{world}/organisations"),
    log:
        "results/logs/organisations/{world}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "sh {input.job} {log}"
