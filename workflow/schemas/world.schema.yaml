$schema: https://json-schema.org/draft/2020-12/schema
description: world.yaml. The file and each of its keys are optional.
type: object
additionalProperties: false
properties:
  name: {type: string, title: text}
  as_of: {type: string, title: a date, description: "The study's today."}
  teams:
    type: array
    title: a list such as [Sales, Finance]
    items: {type: string, pattern: '\S', title: a team's name}
  subjects:
    enum: [scopes, mixed]
    title: scopes or mixed
    description: Whether every subject says where its concept applies, which words the generated questions.
  date_order:
    enum: [day-first, month-first, year-first]
    title: day-first, month-first or year-first
    description: How to read a date such as 01/02/2026.
  format:
    enum: [openmetadata, purview, collibra, jira]
    title: openmetadata, purview, collibra or jira
    description: The tool that exported the records, which says how to read its owners and rich text.
  unknown_columns:
    enum: [restrict, warn]
    title: restrict or warn
    description: What to do with the rows that an unknown checkbox or column of labels marks.
  undefined:
    enum: [skip, refuse]
    title: skip or refuse
    description: What to do with a term to which no row gives a value.
  columns:
    type: object
    title: "a mapping such as {records: {team: Department}}"
    description: By table, the file's name for each column that it names otherwise.
    additionalProperties:
      type: object
      title: "a mapping such as {team: Department}"
      additionalProperties: {type: string, title: a column's name}
  defaults:
    type: object
    title: "a mapping such as {records: {subject: definition}}"
    description: By table, what stands in for an empty cell or an absent column.
    additionalProperties:
      type: object
      title: "a mapping such as {subject: definition}"
      additionalProperties: {type: string, title: text}
  keep:
    type: object
    title: "a mapping such as {records: {Status: [Approved]}}"
    description: By table and by the file's own column, the values of the rows to read.
    additionalProperties:
      type: object
      title: "a table's columns with their values; write keep: {records: {Status: [Approved]}}"
      additionalProperties:
        type: [string, array]
        title: a value, or a list such as [Approved, Published]
        minItems: 1
        items: {type: string, title: text}
  open_to_all:
    type: object
    title: "a mapping such as {Distribution: [Everyone]}"
    description: By a column of the records' file, the values that restrict nothing. Any other restricts its row.
    additionalProperties:
      type: [string, array]
      title: a value, or a list such as [Everyone, Public]
      items: {type: string, title: text}
  ignore:
    type: [string, array]
    title: a list of headers such as [State]
    description: Columns that only look like a status or like access control.
    items: {type: string, title: a header}
  private_records:
    type: [string, array]
    title: a list of record ids such as [R-48]
    description: Records to withhold and to keep on this machine, although no release list restricts them.
    items: {type: string, title: a record's id}
  encoding:
    type: string
    title: a code page such as cp1250
    description: That of the text files that are not Unicode.
