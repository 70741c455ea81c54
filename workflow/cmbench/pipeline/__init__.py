"""The Snakemake workflow's Python side: what the rules need to know, the kinds of run, and the stages."""
