# These would move to envtest by themselves. The hooks in scripted/ take their configs and bodies from `env`.
apiVersion: davit.dev/v1
kind: Scenario
name: what a hook writes with kubectl is seen, by its own binding too
backend: envtest
operator: {hooks-dir: kubectl, restart: false}
steps:
  - apply: {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: retail}}}
  - expect:
      writes: 2
      objects: {object: shop/configmap/welcome, data: {team: retail}}
      hookOrder:
        - {hook: label.sh, contexts: [{watchEvent: Added}]}
        - {hook: label.sh, contexts: [{watchEvent: Modified, filterResult: "yes"}]}
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 25 and 26, validating and mutating webhooks
backend: envtest
compat: shell-operator
operator: {hooks-dir: scripted}
env:
  A_CONFIG: |
    configVersion: v1
    kubernetesValidating:
      - name: pods.acme.io
        rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
  A_RUN: |
    case $(jq -r '.[0].review.request.name' "$BINDING_CONTEXT_PATH") in
      broken) exit 1 ;;
      silent) ;;
      unwanted) echo '{"allowed": false, "message": "not in my cluster"}' >"$VALIDATING_RESPONSE_PATH" ;;
      *)
        echo '{"allowed": true}' >"$VALIDATING_RESPONSE_PATH"
        echo '{operation: CreateIfNotExists, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: audit, namespace: default}}}' >"$KUBERNETES_PATCH_PATH"
        ;;
    esac
  B_CONFIG: |
    configVersion: v1
    kubernetesMutating:
      - name: configs.acme.io
        rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
  B_RUN: |
    jq -n '{allowed: true, patch: ([{op: "add", path: "/data", value: {stamped: "yes"}}] | @base64)}' >"$ADMISSION_RESPONSE_PATH"
x-spec: &spec {containers: [{name: main, image: web}]}
steps:
  - expect:
      objects:
        - object: validatingwebhookconfiguration/shell-operator-hooks-hooks
          webhooks: [{name: pods.acme.io, timeoutSeconds: 10, failurePolicy: Fail, sideEffects: None}]
      jq:
        - object: validatingwebhookconfiguration/shell-operator-hooks-hooks
          query: .webhooks[0].clientConfig.url | endswith("/hooks/pods-acme-io")
          equals: true
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: broken}, spec: *spec}
    rejected: Hook failed
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: silent}, spec: *spec}
    rejected: hook task prop error
  - operator: crash
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: *spec}
    rejected: failed calling webhook
  - operator: start
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: unwanted}, spec: *spec}
    rejected: not in my cluster
  - apply: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: *spec}
  - expect:
      hookOrder: [a.sh, a.sh, a.sh, a.sh, b.sh]
      contexts: {a.sh: [{type: Validating, review: {request: {operation: CREATE, name: web}}}]}
      counts: {pod/*: 1}
      objects: {object: configmap/audit, data: {stamped: "yes"}}
      writes: 1
---
apiVersion: davit.dev/v1
kind: Scenario
name: hook acceptance 27, a conversion goes through a chain of rules
backend: envtest
operator: {hooks-dir: scripted, restart: false}
env:
  A_CONFIG: |
    configVersion: v1
    kubernetesCustomResourceConversion:
      - name: tools
        crdName: tools.acme.io
        conversions: [{fromVersion: v1, toVersion: v2}, {fromVersion: v2, toVersion: v3}, {fromVersion: v3, toVersion: v2}, {fromVersion: v2, toVersion: v1}]
  A_RUN: |
    jq '.[0] | .toVersion as $to | .review.request | .desiredAPIVersion as $goal
      | {convertedObjects: [.objects[] | .apiVersion = "acme.io/" + $to | .trail += ["\($to) for \($goal)"]]}' \
      "$BINDING_CONTEXT_PATH" >"$CONVERSION_RESPONSE_PATH"
x-schema: &schema {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
steps:
  - apply:
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: tools.acme.io}
      spec:
        group: acme.io
        scope: Namespaced
        names: {kind: Tool, plural: tools}
        versions:
          - {name: v1, served: true, storage: false, schema: *schema}
          - {name: v2, served: true, storage: false, schema: *schema}
          - {name: v3, served: true, storage: true, schema: *schema}
  - apply: {apiVersion: acme.io/v1, kind: Tool, metadata: {name: saw}}
  - expect:
      objects: {object: tool/saw, trail: [v2 for acme.io/v3, v3 for acme.io/v3]}
