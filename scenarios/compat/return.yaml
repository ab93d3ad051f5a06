apiVersion: davit.dev/v1
kind: Scenario
name: a second take-over does not repeat what Reloader has done meanwhile
compat: reloader
given: [manifests/app.yaml, manifests/web.yaml]
steps:
  - patch: {object: shop/deployment/web, metadata: {annotations: {reloader.stakater.com/auto: "true"}}}
  - operator: stop
  - patch: {object: shop/configmap/app, data: {mode: slow}}
  - name: Reloader restarts it
    patch:
      object: shop/deployment/web
      spec: {template: {spec: {containers: [{name: main, env: [{name: STAKATER_APP_CONFIGMAP, value: 26990aab9c3a42655cafdfb7596aeb5ce559d21d}]}]}}}
  - operator: start
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 0}}
  - name: a release covers an edit, and leaves the marker as it is
    patch: {object: shop/configmap/app, data: {mode: safe}}
  - patch: {object: shop/deployment/web, spec: {template: {spec: {containers: [{name: main, image: "web:2"}]}}}}
  - operator: stop
  - name: that marker does not vouch for a return to its content
    patch: {object: shop/configmap/app, data: {mode: slow}}
  - operator: start
  - wait: 1m
  - expect: {restarts: {shop/deployment/web: 1}, current: [shop/deployment/web]}
