configVersion: v1
kubernetes:
  - {name: secrets, kind: Secret, group: g, namespace: {nameSelector: {matchNames: [a]}}, jqFilter: .data}
  - {name: herds, kind: Herd, group: g, keepFullObjectsInMemory: false, jqFilter: .spec.count}
schedule:
  - {name: tick, crontab: "* * * * * *", group: unbound, queue: grouped, includeSnapshotsFrom: [herds]}
