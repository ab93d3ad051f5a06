// Package controlplane runs throwaway Kubernetes control planes on loopback.
//
// A [Plane] is one etcd. Each [Server] on it is a kube-apiserver with a key prefix of its own, so
// it starts empty and sees no other server's objects. Resource versions come from the shared etcd:
// they grow, with gaps. Nothing here reads a kubeconfig or reaches an existing cluster, whatever
// the environment says.
//
// Processes are killed, not drained. Cancelling the context that started one stops it in the
// background, so a program calls [Plane.Stop] before it exits: that waits until every process and
// file is gone.
package controlplane
