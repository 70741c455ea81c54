# envs/run --env cluster snakemake --profile profiles/slurm. docs/guides/cluster.md explains it.
executor: slurm
jobs: 64
latency-wait: 60
rerun-incomplete: true
keep-going: true # one shard's failure leaves the others at work
# default-resources:
#   slurm_account: yours
#   slurm_partition: yours
