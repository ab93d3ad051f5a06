//go:build linux

package main

import (
	"context"
	"fmt"
	"log"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/davit-operator/davit/internal/controlplane"
)

const firstMode, secondMode = "first", "second"

// cluster is the API server of one scene. It has no controllers, so nothing else writes to it.
type cluster struct {
	*scene
	server *controlplane.Server
	admin  kubernetes.Interface
	audit  *controlplane.AuditLog
	users  int
}

// play measures each of the scene's subjects whose program is given, one after the other.
func (s *scene) play(ctx context.Context, assets string, given binaries) (measured results, err error) {
	log.Printf("%s: %s", s.name, s.title)
	plane, err := controlplane.Start(ctx, assets)
	if err != nil {
		return nil, err
	}
	defer plane.Stop()
	if s.hasModules() {
		return s.playModules(ctx, plane, given)
	}
	c, err := s.newCluster(ctx, plane)
	if err != nil {
		return nil, err
	}
	if s == hooks {
		return c.playHooks(ctx, given)
	}
	if err := c.fill(ctx); err != nil {
		return nil, err
	}
	for _, who := range s.subjects {
		if given[who.program] == "" || who == asXing && given[xing] == "" {
			continue
		}
		if len(measured) > 0 {
			if err := c.reset(ctx); err != nil {
				return nil, err
			}
		}
		log.Printf("%s: %s", s.name, who.name)
		r, err := c.measure(ctx, who, given[who.program])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", who.name, err)
		}
		measured = append(measured, r)
	}
	return measured, nil
}

func (s *scene) newCluster(ctx context.Context, plane *controlplane.Plane) (*cluster, error) {
	server, err := plane.NewServer(ctx, controlplane.WithAudit)
	if err != nil {
		return nil, err
	}
	admin, err := kubernetes.NewForConfig(server.Config)
	return &cluster{scene: s, server: server, admin: admin, audit: server.AuditLog()}, err
}

func (c *cluster) fill(ctx context.Context) error {
	core, create := c.admin.CoreV1(), metav1.CreateOptions{}
	err := each(namespaces, func(i int) error {
		return only(core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace(i)}}, create))
	})
	if err != nil {
		return err
	}
	for group, b := range c.unused {
		err := each(b.count, func(i int) error {
			meta := metav1.ObjectMeta{Namespace: namespace(i), Name: fmt.Sprintf("unused-%d-%05d", group, i)}
			if b.secret {
				secret := &corev1.Secret{ObjectMeta: meta, Data: map[string][]byte{"blob": filler(i, b.size)}}
				return only(core.Secrets(meta.Namespace).Create(ctx, secret, create))
			}
			config := &corev1.ConfigMap{ObjectMeta: meta, Data: map[string]string{"blob": string(filler(i, b.size))}}
			return only(core.ConfigMaps(meta.Namespace).Create(ctx, config, create))
		})
		if err != nil {
			return err
		}
	}
	return each(c.workloads, func(i int) error {
		if err := only(core.ConfigMaps(namespace(i)).Create(ctx, configMap(i, firstMode), create)); err != nil {
			return err
		}
		return only(c.admin.AppsV1().Deployments(namespace(i)).Create(ctx, deployment(i), create))
	})
}

// reset undoes the edits, and takes the last subject's records and markers off the workloads.
func (c *cluster) reset(ctx context.Context) error {
	if err := each(c.edits, func(i int) error { return c.setMode(ctx, i, firstMode) }); err != nil {
		return err
	}
	return each(c.workloads, func(i int) error {
		return only(c.admin.AppsV1().Deployments(namespace(i)).Update(ctx, deployment(i), metav1.UpdateOptions{}))
	})
}

func (c *cluster) setMode(ctx context.Context, i int, mode string) error {
	return only(c.admin.CoreV1().ConfigMaps(namespace(i)).Update(ctx, configMap(i, mode), metav1.UpdateOptions{}))
}

// addUser returns a new audited user, who has the role or else may do anything.
func (c *cluster) addUser(ctx context.Context, role []rbacv1.PolicyRule) (name string, config *rest.Config, err error) {
	c.users++
	name = fmt.Sprint("subject-", c.users)
	if role == nil {
		config, err = c.server.AddUser(name, controlplane.AuditedGroup, "system:masters")
		return name, config, err
	}
	rbac, meta := c.admin.RbacV1(), metav1.ObjectMeta{Name: name}
	if err := only(rbac.ClusterRoles().Create(ctx, &rbacv1.ClusterRole{ObjectMeta: meta, Rules: role}, metav1.CreateOptions{})); err != nil {
		return "", nil, err
	}
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: meta,
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: name}},
	}
	if err := only(rbac.ClusterRoleBindings().Create(ctx, binding, metav1.CreateOptions{})); err != nil {
		return "", nil, err
	}
	config, err = c.server.AddUser(name, controlplane.AuditedGroup)
	return name, config, err
}

// each calls do for 0 to n-1, a few at a time.
func each(n int, do func(i int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(8)
	for i := 0; i < n && failed.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func only[T any](_ T, err error) error { return err }
