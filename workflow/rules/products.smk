# What real memory products retrieved. These rules read stored runs, and start no product.


rule product_tables:
    input:
        project.run_files,
        job=project.job("product_tables", RUN),
    output:
        expand("results/runs/{{run}}/tables/{table}{suffix}", table=PRODUCT_TABLES, suffix=FORMATS),
    log:
        "results/logs/product_tables/{run}.log",
    wildcard_constraints:
        run=project.one_of(project.products),
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "sh {input.job} {log}"


rule products:
    input:
        expand(rules.product_tables.output, run=project.products),
        job=project.job("products", "results/products"),
    output:
        report("results/products/retrieval.svg", "../captions/products.rst", category="Memory products"),
        multiext("results/products/retrieval", ".pdf", *FORMATS),
        multiext("results/products/fields", *FORMATS),
        "results/products/report.html",
    log:
        "results/logs/products.log",
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        "sh {input.job} {log}"
