$schema: https://json-schema.org/draft/2020-12/schema
description: config.yaml and its overlays. docs/config.md explains each key.
type: object
additionalProperties: false
properties:
  collect: {type: [string, array, "null"], items: {type: string}}
  worlds:
    type: object
    propertyNames: &name
      pattern: '^[A-Za-z0-9][A-Za-z0-9._-]*$'
      title: a name of letters, digits, dots, dashes and underscores
    additionalProperties: &text {type: string, minLength: 1}
  prices:
    type: object
    additionalProperties: &price
      type: object
      additionalProperties: false
      required: [input, output]
      properties:
        input: &dollars {type: number, minimum: 0}
        output: *dollars
        cache_write: *dollars
        cache_read: *dollars
  runs:
    type: object
    propertyNames: *name
    additionalProperties:
      type: object
      additionalProperties: false
      required: [world, model]
      properties:
        world: *text
        model: *text
        provider: {enum: [anthropic, openai, answers]}
        base_url: {type: [string, "null"], pattern: '^https?://[^@?#\s]+$', title: "an http(s) address with no password or query", writeOnly: true}
        api_key_env: {type: string, pattern: '^[A-Za-z_][A-Za-z0-9_]*$', title: the name of an environment variable, writeOnly: true}
        answers: *text
        tracks: {type: array, minItems: 1, uniqueItems: true, items: &track {enum: [main, scope, restatement]}}
        arms: &arms {type: array, minItems: 1, uniqueItems: true, items: &arm {enum: [A, B, C, D, E, F]}}
        replicates: &count {type: integer, minimum: 1}
        seed: {type: integer, minimum: 0}
        temperature: {type: [number, "null"], minimum: 0}
        max_tokens: *count
        structured: {type: boolean}
        concurrency: {type: integer, minimum: 1, maximum: 1024}
        timeout: {type: number, exclusiveMinimum: 0}
        retries: {type: integer, minimum: 0}
        max_wait: {type: number, minimum: 0}
        batch: {type: boolean}
        max_usd: *dollars
        price: *price
        amends: {type: [string, "null"]}
        reason: {type: [string, "null"]}
        redo: {type: array, items: &family {enum: [AUTH, CONF, HIST, STALE, ROUTE, PROV, GAP]}}
        withhold:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [reason]
            properties: {reason: *text, track: *track, family: *family, item_id: *text, arm: *arm, replicate: *count}
        provenance: {type: object, additionalProperties: {type: [string, number]}}
  readings:
    type: object
    additionalProperties: false
    properties:
      track_arms:
        type: object
        additionalProperties: false
        properties: {scope: *arms, restatement: *arms}
      comparisons: {type: array, uniqueItems: true, items: {type: array, items: *arm, minItems: 2, maxItems: 2, uniqueItems: true}}
      ablations:
        type: array
        items:
          type: object
          additionalProperties: false
          required: [a, b, family, control]
          properties: {a: *arm, b: *arm, family: *family, control: *family}
      fidelity:
        type: object
        additionalProperties: false
        properties: {a: *arm, b: *arm, margin: {type: number, exclusiveMinimum: 0, maximum: 1}}
