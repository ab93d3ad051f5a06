// Package e2e tests the built davit binary against a real kube-apiserver and kube-controller-manager.
//
// Run it with `make e2e`; the specs carry the build tag e2e. They share one cluster, and each has
// its own namespaces and its own davit, which holds no more than the documented permissions.
// Rollouts are counted from the ReplicaSets and ControllerRevisions that the controllers create. No
// container runs: a stand-in for the kubelet notes which config each pod would have started with.
package e2e
