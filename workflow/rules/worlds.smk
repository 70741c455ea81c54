# Each world's contexts, references and checks.

WORLD = "results/worlds/{world}"


rule world:
    input:
        project.world_files,
        code("world"),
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
    params:
        command=project.command("world", WORLD),
    shell:
        "{params.command} --log {log}"


rule world_page:
    input:
        rules.world.output,
        code("world_page"),
    output:
        "results/worlds/{world}/report.html",
    log:
        "results/logs/world_page/{world}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        command=project.command("world_page", WORLD),
    shell:
        "{params.command} --log {log}"


rule organisations:
    input:
        rules.world.output,
        code("organisations"),
    output:
        directory("results/worlds/{world}/organisations"),
    log:
        "results/logs/organisations/{world}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        command=project.command("organisations", f"{WORLD}/organisations"),
    shell:
        "{params.command} --log {log}"
