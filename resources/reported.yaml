# Figures that the original study's authors report. They are quoted, and not reproduced here.
model: Claude Haiku 4.5
source: the README of ver-cy/vercy-py
items: 31
accuracy: {A: 0.968, C: 0.774, D: 0.935, E: 0.952}
comparison: {a: D, b: C, p: 0.039}
