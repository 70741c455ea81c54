"""`cmbench init` and `decide`: finds the problems in a team's records, and chooses a shape of memory for them."""
