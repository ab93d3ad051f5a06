{apiVersion: example.com/v1, kind: Herd, metadata: {namespace: a, name: ants}, spec: {count: 9007199254740993, share: 1}}
