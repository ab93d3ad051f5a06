apiVersion: davit.dev/v1
kind: Scenario
name: a section that breaks its schema holds back only its own module
operator: {modules-dir: modules, global-hooks-dir: global, restart: false}
files:
  global/openapi/config-values.yaml: "properties: {domain: {type: string, format: hostname}}"
  modules/values.yaml: "{dbEnabled: true, webEnabled: true}"
  modules/010-db/openapi/config-values.yaml: |
    properties:
      replicas: {type: integer, minimum: 1, default: 1}
      password: {type: string, minLength: 12}
  modules/010-db/templates/app.yaml: &chart |
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: {{ .Release.Name }}}
    data: {replicas: "{{ (index .Values .Release.Name).replicas }}"}
  modules/020-web/templates/app.yaml: *chart
  modules/020-web/davit.yaml: "{apiVersion: davit.dev/v1, kind: Module, dependsOn: []}"
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data: {global: "domian: example.com", db: "replicas: 0", web: "replicas: 1"}
always:
  logs: {message: hunter2, count: 0}
steps:
  - name: without valid global values nothing starts
    expect:
      releases: {db: null, web: null}
      metrics: {davit_ready: 0}
      logs: {fields: {reason: ConfigInvalid}, message: 'global.domian: unknown key: did you mean "domain"?'}

  - patch: {object: configmap/addon-operator, data: {global: "domain: example.com"}}
  - name: a module waits for valid values before its first run, and says which rule
    expect:
      modules:
        db: {state: Waiting, why: "db.replicas: must be greater than or equal to 1 (minimum, openapi/config-values.yaml line 2)"}
        web: Ready
      releases: {db: null, web: {revision: 1}}
      metrics: {davit_ready: 1}

  - patch: {object: configmap/addon-operator, data: {db: "replicas: 3"}}
  - expect:
      objects: {object: configmap/db, data: {replicas: "3"}}

  - patch: {object: configmap/addon-operator, data: {db: "{replicas: 5, password: hunter2}", web: "replicas: 2"}}
  - name: later it keeps its last good values, and the rest of the edit counts
    expect:
      modules:
        db: {state: Ready, why: "db.password: must be at least 12 chars long"}
      objects:
        - {object: configmap/db, data: {replicas: "3"}}
        - {object: configmap/web, data: {replicas: "2"}}

  - patch: {object: configmap/addon-operator, data: {dbEnabled: "false"}}
  - name: it can be switched off all the same
    expect:
      releases: {db: null}
---
apiVersion: davit.dev/v1
kind: Scenario
name: the values schema judges patches, and what the chart needs
operator: {modules-dir: modules, restart: false}
files:
  modules/web/values.yaml: "webEnabled: true"
  modules/web/openapi/values.yaml: |
    x-required-for-helm: [ip]
    properties:
      ip: {type: string, format: ipv4}
      patch: {type: string}
      closed: {type: object}
      open: {type: object, additionalProperties: true}
  modules/web/templates/app.yaml: |
    {apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {ip: "{{ .Values.web.ip }}"}}
  modules/web/hooks/patch.sh: |
    #!/bin/sh
    # Writes the patch that the steps put into the ConfigMap.
    [ "$1" = --config ] && exec echo '{configVersion: v1, beforeHelm: 1}'
    jq -r .web.patch "$CONFIG_VALUES_PATH" >"$VALUES_JSON_PATCH_PATH"
given:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: addon-operator}
    data:
      web: |
        patch: '{"op": "add", "path": "/web/closed", "value": {"k": 1}}'
steps:
  - name: an object admits only the keys that it declares
    expect:
      modules: {web: {state: Failing, why: "web.closed.k: unknown key"}}
      values: {web: {closed: null}}

  - patch:
      object: configmap/addon-operator
      data:
        web: |
          patch: '{"op": "add", "path": "/web/open", "value": {"k": 1}}'
  - name: a patch needs no ip, but the chart does
    expect:
      values: {web: {open: {k: 1}}}
      modules: {web: {state: Failing, why: "web.ip: is missing, and the chart needs it"}}
      releases: {web: null}

  - patch:
      object: configmap/addon-operator
      data:
        web: |
          patch: '{"op": "add", "path": "/web/ip", "value": "192.0.2.1"}'
  - expect:
      modules: {web: Ready}
      objects: {object: configmap/web, data: {ip: 192.0.2.1}}
