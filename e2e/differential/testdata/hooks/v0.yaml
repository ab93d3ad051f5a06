# shell-operator panics at each event of a v0 onKubernetesEvent, so there is none here.
onStartup: 5
schedule:
  - {name: tick, crontab: "@every 1s"}
