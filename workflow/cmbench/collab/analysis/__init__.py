"""Tables of results: accuracy and its intervals, comparisons of arms and runs, and statistical power."""
