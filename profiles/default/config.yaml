# Snakemake reads this by itself. The jobs are short and alike, so its default solver costs more time than it saves.
scheduler: greedy
