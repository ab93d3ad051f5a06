apiVersion: davit.dev/v1
kind: Scenario
name: values are laid in order, and follow the newest good ConfigMap
operator: {modules-dir: modules, restart: false}
files:
  modules/values.yaml: |
    webEnabled: true
    dbEnabled: true
    web: {a: 1, l: [1, 2], m: {x: 1}}
  # As Windows saves it: a byte order mark and CR LF.
  modules/010-web/values.yaml: "\uFEFFweb:\r\n  a: 2\r\n  m: {z: 2}\r\n"
  modules/010-web/hooks/show.sh: |
    #!/bin/sh
    [ "$1" = --config ] && exec echo '{configVersion: v1, beforeHelm: 1}'
    echo "values $(cat "$VALUES_PATH")"
    echo "config $(cat "$CONFIG_VALUES_PATH")"
  modules/020-db/openapi/config-values.yaml: &schema |
    properties:
      primary:
        properties:
          host: {type: string}
          port: {type: integer, default: 5432}
  modules/030-replica/openapi/config-values.yaml: *schema
  modules/030-replica/openapi/values.yaml: "x-extend: {schema: config-values.yaml}"
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data:
      web: "{l: [3], m: {x: null}}"
      db: "primary: {host: h}"
      replica: "primary: {host: h}"
      replicaEnabled: "true"
steps:
  - name: maps merge, lists are replaced, and null is a value
    expect:
      logs:
        - message: 'values {"global":{"enabledModules":["web","db","replica"]},"web":{"a":2,"l":[3],"m":{"x":null,"z":2}}}'
        - message: 'config {"global":{},"web":{"l":[3],"m":{"x":null}}}'
  - name: a map from the ConfigMap gets the config schema's defaults only through x-extend
    expect:
      values:
        db: {primary: {host: h, port: null}}
        replica: {primary: {host: h, port: 5432}}

  - patch: {object: configmap/addon-operator, data: {web: "# The same.\nm:\n  x: ~\nl:\n- 3.0\n"}}
  - name: another spelling is no change
    expect: {hookOrder: []}

  - patch: {object: configmap/addon-operator, data: {web: "a: 9", webEnabled: "yes"}}
  - wait: 15s
  - name: one malformed key keeps the whole edit out
    expect:
      hookOrder: []
      values: {web: {a: 2}}
      metrics: {davit_addon_config_values_errors_total: 3}
      logs: {fields: {reason: ConfigMalformed}, message: 'key webEnabled: it is no flag: write exactly "true" or "false"', count: 1}
  - patch: {object: configmap/addon-operator, data: {webEnabled: "true"}}
  - wait: 15s
  - expect:
      values: {web: {a: 9}}
      metrics: {davit_addon_config_values_errors_total: 3}

  - patch: {object: configmap/addon-operator, data: {web: null}}
  - name: a section that is removed no longer counts
    expect:
      values: {web: {a: 2, l: [1, 2], m: {x: 1, z: 2}}}
      configValues: {web: {}}
      hookRuns: {web/hooks/show.sh: 3}

  - delete: configmap/addon-operator
  - wait: 1h
  - name: a ConfigMap that is deleted stays in force
    expect:
      enabled: [web, db, replica]
      values: {replica: {primary: {host: h}}}
      hookRuns: {web/hooks/show.sh: 3}
