type: object
properties:
  domain: {type: string, default: example.com}
  tier: {type: string}
