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

// Quarks is the cluster role of quarks-statefulset's chart, less its unused rules for certificate requests.
func Quarks() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		rule("apiextensions.k8s.io", []string{"customresourcedefinitions"}, "get", "create", "update"),
		rule("admissionregistration.k8s.io", []string{"mutatingwebhookconfigurations"}, "create", "update", "delete"),
		rule("", []string{"namespaces", "configmaps"}, "get", "list", "watch"),
		rule("", []string{"secrets"}, "get", "list", "watch", "create", "update", "delete"),
		rule("", []string{"events"}, "create", "patch", "update"),
		rule("", []string{"pods"}, "get", "list", "watch", "update", "delete"),
		rule("", []string{"pods/exec"}, "create"),
		rule("apps", []string{"statefulsets"}, "get", "list", "watch", "create", "update"),
		rule("quarks.cloudfoundry.org", []string{"quarksstatefulsets"}, "get", "list", "watch", "update", "delete"),
		rule("quarks.cloudfoundry.org", []string{"quarksstatefulsets/status"}, "update"),
	}
}

func rule(group string, resources []string, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{APIGroups: []string{group}, Resources: resources, Verbs: verbs}
}
