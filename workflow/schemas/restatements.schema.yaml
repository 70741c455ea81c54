$schema: https://json-schema.org/draft/2020-12/schema
description: One row of the restatements table. An empty cell is an absent key.
type: object
required: [scenario_id, concept, subject, team, value, effective, source]
properties:
  scenario_id: {type: string}
  concept: {type: string, format: name}
  subject: {type: string, format: name}
  team: {type: string, format: name}
  value: {type: string}
  effective: {type: string, format: date}
  source: {type: string}
