type: object
properties:
  replicas: {type: integer, minimum: 0}
  unused: {type: string}
  token: {type: string}
  list: {type: array, items: {type: integer}}
  limits: {type: object, additionalProperties: true}
  db:
    type: object
    properties:
      host: {type: string}
      port: {type: integer, default: 5432}
