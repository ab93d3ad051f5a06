x-extend: {schema: config-values.yaml}
x-required-for-helm: [internal]
type: object
properties:
  internal:
    type: object
    default: {}
    properties:
      colour: {type: string}
      started: {type: boolean, default: false}
