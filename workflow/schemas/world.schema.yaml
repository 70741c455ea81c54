$schema: https://json-schema.org/draft/2020-12/schema
description: world.yaml
type: object
additionalProperties: false
required: [name, as_of, teams]
properties:
  name: {type: string, minLength: 1}
  as_of: {type: string, minLength: 1, description: "The study's today."}
  teams: {type: array, minItems: 1, items: {type: string, minLength: 1}}
  date_order: {enum: [day-first, month-first], description: How to read a date such as 01/02/2026.}
