// Package roles states what the tools that davit stands in for are allowed to do once installed.
package roles

import rbacv1 "k8s.io/api/rbac/v1"

// Reloader is the cluster role that Reloader's chart grants by default.
func Reloader() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rule("", []string{"configmaps", "secrets"}, "get", "list", "watch"),
		rule("apps", []string{"deployments", "statefulsets", "daemonsets"}, "get", "list", "update", "patch"),
		rule("batch", []string{"cronjobs"}, "get", "list"),
		rule("batch", []string{"jobs"}, "get", "list", "create", "delete"),
		rule("", []string{"events"}, "create", "patch"),
	}
}

// ReloaderAtHome is what that chart adds in Reloader's own namespace.
func ReloaderAtHome() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{rule("", []string{"configmaps"}, "get", "list", "watch", "create", "update")}
}

// Xing is the cluster role in the manifests of xing's controller.
func Xing() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rule("", []string{"configmaps", "secrets"}, "get", "list", "watch"),
		rule("apps", []string{"deployments", "statefulsets"}, "get", "list", "watch", "patch"),
	}
}

func rule(group string, resources []string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: resources, Verbs: verbs}
}
