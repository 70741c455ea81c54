$schema: https://json-schema.org/draft/2020-12/schema
description: One row of the records table. An empty cell is an absent key.
type: object
required: [record_id, concept, subject, value, valid_from, team, source]
properties:
  record_id: {type: string}
  concept: {type: string, format: name}
  subject: {type: string, format: name}
  value: {type: string}
  version: {type: string, pattern: '^[vV]?[0-9]{1,9}([.,]0+)?$', title: a whole number}
  valid_from: {type: string, format: date}
  valid_to: {type: string, format: date, description: The last day in force.}
  written_on: {type: string, format: date}
  team: {type: string, format: name}
  source: {type: string}
  supersedes: {type: string}
  release_to: {type: string, format: name, description: "Teams, separated by semicolons."}
  critical: {type: string, pattern: '^(?i:yes|no|y|n|true|false|t|f|x|[01](\.0)?)$', title: yes or no}
