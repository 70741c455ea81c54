"""The study as people read it: figures, findings and pages, all made from its tables."""
