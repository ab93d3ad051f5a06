//go:build e2e

package e2e

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
)

type permission struct{ verb, group, resource string }

var (
	// watchedPermissions are what davit needs wherever it restarts workloads.
	watchedPermissions = slices.Concat(
		permissions("", []string{"configmaps", "secrets"}, "list", "watch"),
		permissions("apps", []string{"deployments", "statefulsets", "daemonsets"}, "get", "list", "watch", "patch"),
		permissions("", []string{"events"}, "create"),
	)
	// homePermissions are what it needs in its own namespace.
	homePermissions = permissions("", []string{"secrets"}, "get", "create")
	// leasePermissions are what it needs there for leader election.
	leasePermissions = permissions("coordination.k8s.io", []string{"leases"}, "get", "list", "watch", "create", "update")
	// evictPermissions are what the strategy evict needs.
	evictPermissions = []permission{{"list", "", "pods"}, {"create", "", "pods/eviction"}}
)

func permissions(group string, resources []string, verbs ...string) (all []permission) {
	for _, resource := range resources {
		for _, verb := range verbs {
			all = append(all, permission{verb, group, resource})
		}
	}
	return all
}

func permissionsOf(role []rbacv1.PolicyRule) (all []permission) {
	for _, rule := range role {
		all = append(all, permissions(rule.APIGroups[0], rule.Resources, rule.Verbs...)...)
	}
	return all
}

// account is an installation of davit: a user, its own namespace, and the namespaces that it serves.
type account struct {
	user, home string
	namespaces []string // None means all.
	config     *rest.Config
}

// newAccount returns one that may do nothing.
func newAccount(namespaces ...string) account {
	GinkgoHelper()
	a := account{home: newNamespace(), namespaces: namespaces}
	a.user = "davit-in-" + a.home
	a.config = must(server.AddUser(a.user))
	return a
}

// install returns an account with exactly the permissions that davit needs for these namespaces.
func install(namespaces ...string) account {
	GinkgoHelper()
	return installWithout(permission{}, namespaces...)
}

func installWithout(withheld permission, namespaces ...string) account {
	GinkgoHelper()
	a := newAccount(namespaces...)
	allBut := func(all []permission) []permission {
		return slices.DeleteFunc(slices.Clone(all), func(p permission) bool { return p == withheld })
	}
	a.grant(a.home, allBut(homePermissions)...)
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		a.grant(namespace, allBut(watchedPermissions)...)
	}
	return a
}

// grant gives permissions in one namespace or in all, and waits until they count.
func (a account) grant(namespace string, granted ...permission) {
	GinkgoHelper()
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: a.user + "-" + rand.String(8)}}
	for _, p := range granted {
		role.Rules = append(role.Rules,
			rbacv1.PolicyRule{Verbs: []string{p.verb}, APIGroups: []string{p.group}, Resources: []string{p.resource}})
	}
	create(role)

	meta := metav1.ObjectMeta{Namespace: namespace, Name: role.Name}
	ref := rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}
	subjects := []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: a.user}}
	if namespace == metav1.NamespaceAll {
		create(&rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects})
	} else {
		create(&rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: ref, Subjects: subjects})
	}
	Eventually(a.may).WithArguments(namespace, granted[0]).Should(BeTrue())
}

func (a account) may(namespace string, p permission) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: a.user,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace: namespace, Verb: p.verb, Group: p.group, Resource: p.resource,
		},
	}}
	err := admin.Create(ctx, review)
	return review.Status.Allowed, err
}
