$schema: https://json-schema.org/draft/2020-12/schema
description: One row of the items table. An empty cell is an absent key.
type: object
required: [item_id, family, concept, subject, question]
properties:
  item_id: {type: string}
  family: {type: string, description: One of the study's families or of the config's. The world's checks know which.}
  concept: {type: string, format: name}
  subject: {type: string, format: name}
  as_of: {type: string, format: date}
  team: {type: string, format: name, description: The team whose entry a STALE item asks about.}
  question: {type: string}
