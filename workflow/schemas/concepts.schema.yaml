$schema: https://json-schema.org/draft/2020-12/schema
description: One row of the concepts table. An empty cell is an absent key.
type: object
required: [concept, owner]
properties:
  concept: {type: string, format: name}
  owner: {type: string, format: name, description: The team that owns the concept.}
  role: {type: string, description: The accountable role in that team.}
