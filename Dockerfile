# BASE is any Debian with Python 3.11 or later and its venv module. NODE has Node 22.18 or later under /usr/local.
# docs/guides/artifact.md says which were tested.
ARG BASE=python:3.12.8-slim-bookworm
ARG NODE=node:24.11.1-bookworm-slim
FROM ${NODE} AS node
FROM ${BASE}

COPY --from=node /usr/local /opt/node
RUN apt-get update -qq \
    && apt-get install -y -qq --no-install-recommends bubblewrap git libatomic1 \
    && rm -rf /var/lib/apt/lists/* \
    && ln -s /opt/node/bin/node /usr/local/bin/node

ENV CMBENCH_ENV=/opt/cmbench HOME=/tmp USER=cmbench LANG=C.UTF-8
WORKDIR /cmbench
COPY . .

# The optional secret is a CA bundle, for building behind a proxy that inspects TLS. It is not kept in the image.
RUN --mount=type=secret,id=ca,target=/run/secrets/ca \
    if [ -s /run/secrets/ca ]; then export PIP_CERT=/run/secrets/ca; fi \
    && PIP_NO_CACHE_DIR=1 python3 envs/run python -m compileall -q -j 0 workflow /opt/cmbench/core/lib \
    && useradd --uid 1000 --no-create-home --home-dir /tmp cmbench \
    && chmod -R a+rX /cmbench /opt/cmbench \
    && chmod a+x envs/run \
    && install -d -m 1777 results resources/runs .snakemake .pytest_cache .hypothesis

# Apptainer runs a job without the entry point.
ENV PATH=/opt/cmbench/core/bin:$PATH
USER 1000
ENTRYPOINT ["/cmbench/envs/run"]
CMD ["snakemake", "--cores", "all", "--forceall"]
