#!/usr/bin/env bash
source /shell_lib.sh

__config__() {
  echo '{configVersion: v1, kubernetes: [{name: p, kind: ConfigMap, namespace: {nameSelector: {matchNames: [default]}}, executeHookOnSynchronization: false}]}'
}

__on_kubernetes::p::added_or_modified() {
  echo "$BINDING_CONTEXT_CURRENT_INDEX: specific, $(context::get watchEvent) $(context::get object.metadata.name)"
}

__main__() {
  echo "$BINDING_CONTEXT_CURRENT_INDEX: main, $(context::get watchEvent) $(context::get object.metadata.name)"
}

hook::run "$@"
