# The original author's figures, quoted as theirs.
source: the README and EVIDENCE.md (f7606e6) of benchmarks/silent-rotation in samvallad33/vestige
corpus_size: 8
bm25_cause_ranks: [7, 7, 7, 4, 6]
# Fleets that fixed it correctly, and all fleets, pooled by the author over six models.
safe_fixes: {anarchy: [0, 25], rag: [4, 23], sync: [20, 23]}
