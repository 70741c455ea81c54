# Verifying every run, the front page, and the archive for deposit.


rule verify:
    input:
        expand(rules.world.output, world=project.worlds),
        expand(rules.score.output, run=project.runs),
        expand(rules.tables.output, run=project.runs),
        expand(rules.fleet_tables.output, run=project.fleets),
        expand(rules.product_tables.output, run=project.products),
        project.if_ranked("rotation", rules.rotation_retrieval.output),
        project.if_ranked("records", rules.retrieval.output),
        job=project.job("verify"),
    output:
        "results/verification.json",
    log:
        "results/logs/verify.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "sh {input.job} {log}"


rule index:
    input:
        rules.verify.output,
        expand(rules.world_page.output, world=project.worlds),
        expand(rules.figures.output, run=project.runs),
        expand(rules.run_pages.output, run=project.runs),
        expand(rules.plan.output, run=project.planned),
        rules.power.output,
        rules.models.output,
        rules.products.output,
        rules.rotation_report.output,
        BUNDLE / "resources" / "reported.yaml",
        job=project.job("index"),
    output:
        "results/index.html",
        "results/claims.html",
        "results/headline.md",
    log:
        "results/logs/index.log",
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule archive:
    input:
        rules.verify.output,
        project.bundle_files,
        job=project.job("archive"),
    output:
        "results/cmbench.tar.gz",
        "results/cmbench.tar.gz.sha256",
    log:
        "results/logs/archive.log",
    threads: 1
    resources:
        mem_mb=4000,
        runtime=30,
    shell:
        "sh {input.job} {log}"
