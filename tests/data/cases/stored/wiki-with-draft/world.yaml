# Proposed from the headers: our name, then yours, or "" for none. Correct what is wrong.
# With record_id: "", R-2 is the record in row 2. owner serves only to draft concepts.csv.
# Columns with no field: Status
columns:
  records:
    record_id: ""
    concept: Name
    subject: Applies to
    value: Definition
    version: ""
    valid_from: Effective
    valid_to: ""
    written_on: ""
    team: Written by
    source: Page
    supersedes: ""
    release_to: Visibility
    critical: ""
    owner: Owner

# What stands in for an empty cell, or for a column that the export lacks.
# defaults:
#   records:
#     subject: definition

# Only the rows with these values are read.
# keep:
#   records:
#     Status:
#     - Approved

# scopes: each subject says where its concept applies, as in "the value of Churn for EMEA".
subjects: scopes

# Heads each context.
# name: Acme

# The study's today. When absent, the latest day on which a record was written or began.
# as_of: YYYY-MM-DD

# With this list, a misspelt team is an error instead of a new team.
# teams:
# - Sales

# How to read 01/02/2026: day-first, month-first or year-first.
# date_order: day-first

# The code page of files that are not Unicode.
# encoding: cp1252
