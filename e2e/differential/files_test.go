//go:build e2e && linux

package differential

import . "github.com/onsi/ginkgo/v2"

// Each entry has a piece of what must come of it, and the file. OWN stands for the program's namespace.
var patchFiles = []TableEntry{
	Entry("creates, in YAML", `"from":"string"`, `
operation: Create
object: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: OWN, name: p}, data: {a: "1"}}
---
operation: CreateIfNotExists
object: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: OWN, name: p}, data: {never: "1"}}
---
operation: CreateOrUpdate
object: |
  {apiVersion: v1, kind: ConfigMap, metadata: {namespace: OWN, name: q}, data: {from: string}}
---
operation: Create
object: {apiVersion: v1, kind: Service, metadata: {namespace: OWN, name: s}, spec: {clusterIP: None}}`),
	Entry("each sort of patch, in JSON", `"data":{"b":"2","c":"3","d":"23"}`, `
{"operation": "MergePatch", "kind": "cm", "namespace": "OWN", "name": "p", "mergePatch": {"data": {"a": null, "b": "2"}}}
{"operation": "JSONPatch", "kind": "ConfigMap", "namespace": "OWN", "name": "p", "jsonPatch": [{"op": "add", "path": "/data/c", "value": "3"}]}
{"operation": "JQPatch", "apiVersion": "v1", "kind": "configmaps", "namespace": "OWN", "name": "p", "jqFilter": ".data.d = .data.b + .data.c"}
{"operation": "MergePatch", "kind": "cm", "namespace": "OWN", "name": "absent", "mergePatch": "data: {a: b}", "ignoreMissingObject": true}`),
	Entry("a replacement and a status", `"reason":"Patched"`, `
{"operation": "CreateOrUpdate", "object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "OWN", "name": "q"}, "data": {"only": "this"}}}
{"operation": "MergePatch", "kind": "svc", "namespace": "OWN", "name": "s", "subresource": "/status", "mergePatch": {"status": {"conditions": [
	{"type": "Seen", "status": "True", "reason": "Patched", "message": "", "lastTransitionTime": "2020-01-01T00:00:00Z"}]}}}`),
	Entry("an operation that fails before one that works", `"after":"failure"`, `
{"operation": "Create", "object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "OWN", "name": "p"}}}
{"operation": "MergePatch", "kind": "cm", "namespace": "OWN", "name": "p", "mergePatch": {"data": {"after": "failure"}}}`),
	Entry("an invalid document after a valid one", `"after":"failure"`, `
{"operation": "MergePatch", "kind": "cm", "namespace": "OWN", "name": "p", "mergePatch": {"data": {"after": "never"}}}
{"operation": "MergePatch", "kind": "cm", "namespace": "OWN", "mergePatch": {"data": {"a": "b"}}}`),
	// The server has no garbage collector, so the finalizer stays.
	Entry("deletions", `"finalizers":["orphan"]`, `
{"operation": "DeleteInBackground", "kind": "cm", "namespace": "OWN", "name": "p"}
{"operation": "DeleteNonCascading", "kind": "cm", "namespace": "OWN", "name": "q"}
{"operation": "Delete", "kind": "cm", "namespace": "OWN", "name": "absent"}`),
}

var metricsFiles = []TableEntry{
	Entry("each action", `sizes_bucket{hook="files",le="5"} 1`, `
{"name": "level", "action": "set", "value": 1.5, "labels": {"hook": "mine", "room": "a"}}
{"name": "visits", "add": 2}
{"name": "visits", "action": "add", "value": 3}
{"name": "sizes", "action": "observe", "value": 3, "buckets": [1, 5]}`),
	Entry("groups, and labels that differ", `grouped{a="",b="2",hook="files"} 2`, `
{"group": "g", "name": "grouped", "set": 1, "labels": {"a": "1"}}
{"group": "h", "name": "grouped", "set": 2, "labels": {"b": "2"}}`),
	Entry("an entry that replaces the ungrouped ones", `visits{hook="files"} 1`, `{"name": "visits", "add": 1}`),
	Entry("an entry with no value", `visits{hook="files"} 1`, `{"name": "visits", "add": 7} {"name": "level", "action": "set"}`),
	Entry("an expiry", `b="2"`, `{"group": "g", "action": "expire"}`),
}
