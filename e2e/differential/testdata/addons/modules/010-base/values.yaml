base:
  replicas: 1
  limits: {memory: 2}
onlyForHelm: kept
