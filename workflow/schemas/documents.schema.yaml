$schema: https://json-schema.org/draft/2020-12/schema
description: One row of the documents table. An empty cell is an absent key.
type: object
required: [source]
properties:
  source: {type: string}
  title: {type: string}
