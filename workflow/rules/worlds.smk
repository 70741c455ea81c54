# Each world's contexts, references and checks.

CARD, TASK = (short(BUNDLE / "resources" / "dataset" / name) for name in ("card.md.jinja", "task.py"))


rule world:
    input:
        project.world_files,
    output:
        contexts=expand("results/worlds/{{world}}/contexts/{arm}.txt", arm=project.arms),
        tables=expand("results/worlds/{{world}}/{table}.csv", table=WORLD_TABLES),
        checks="results/worlds/{world}/checks.json",
    log:
        "results/logs/world/{world}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        stage=STAGE,
        source=project.world_source,
        arms=project.own_arms,
        families=project.own_families,
        content=project.world_digest,
        ablations=project.setting(project.config.readings["ablations"]),
        code=code_of("world"),
    shell:
        "{params.stage} world --source {params.source:q} --arms {params.arms:q} --families {params.families:q}"
        " --ablations {params.ablations:q} --out {output:q} --log {log:q}"


rule world_page:
    input:
        project.world_files,
        tables=rules.world.output.tables,
        checks=rules.world.output.checks,
    output:
        "results/worlds/{world}/report.html",
        directory("results/worlds/{world}/pages"),
    log:
        "results/logs/world_page/{world}.log",
    priority: -1  # a short job, left until last so that all cores finish together
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        stage=STAGE,
        source=project.world_source,
        arms=project.own_arms,
        families=project.own_families,
        content=project.world_digest,
        code=code_of("world_page"),
    shell:
        "{params.stage} world_page --name {wildcards.world} --source {params.source:q} --arms {params.arms:q}"
        " --families {params.families:q} --tables {input.tables:q} {input.checks:q} --out {output:q} --log {log:q}"


rule organisations:
    input:
        project.world_files,
        rules.world.output.checks,
    output:
        directory("results/worlds/{world}/organisations"),
    log:
        "results/logs/organisations/{world}.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        stage=STAGE,
        source=project.world_source,
        arms=project.own_arms,
        families=project.own_families,
        content=project.world_digest,
        code=code_of("organisations"),
    shell:
        "{params.stage} organisations --source {params.source:q} --arms {params.arms:q} --families {params.families:q}"
        " --into {output:q} --log {log:q}"


rule dataset:
    input:
        project.world_files,
        project.inputs([], CARD, TASK),
        tables=rules.world.output.tables,
    output:
        directory("results/worlds/{world}/dataset"),
    log:
        "results/logs/dataset/{world}.log",
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    params:
        stage=STAGE,
        card=project.as_is(CARD),
        task=project.as_is(TASK),
        source=project.world_source,
        arms=project.own_arms,
        families=project.own_families,
        include_private=project.as_is(project.config.include_private),
        track_arms=project.setting(project.config.readings["track_arms"]),
        content=project.world_digest,
        templates=project.digest([], CARD, TASK),
        code=code_of("dataset"),
    shell:
        "{params.stage} dataset --name {wildcards.world} --source {params.source:q} --arms {params.arms:q}"
        " --families {params.families:q} --track_arms {params.track_arms:q} --tables {input.tables:q}"
        " --card {params.card:q} --task {params.task:q} --include_private {params.include_private:q}"
        " --into {output:q} --log {log:q}"
