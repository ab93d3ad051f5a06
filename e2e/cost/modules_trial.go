//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/davit-operator/davit/e2e/internal/releases"
	"github.com/davit-operator/davit/internal/controlplane"
)

const (
	convergeTimeout = 90 * time.Second
	// peerTries allows for addon-operator now and then never finishing modules of equal order.
	peerTries = 3
)

func (s *scene) playModules(ctx context.Context, plane *controlplane.Plane, given binaries) (measured results, err error) {
	for _, who := range s.subjects {
		if given[who.program] == "" {
			continue
		}
		log.Printf("%s: %s", s.name, who.name)
		for range peerTries {
			r, err := s.measureModules(ctx, plane, who, given[who.program])
			if s == parallel && who == realAddonOperator && errors.Is(err, context.DeadlineExceeded) {
				log.Printf("%s: %s has stalled", s.name, who.name)
				continue
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", who.name, err)
			}
			measured = append(measured, r)
			break
		}
	}
	return measured, nil
}

// measureModules gives the subject an API server of its own, so that it finds no other's objects.
func (s *scene) measureModules(ctx context.Context, plane *controlplane.Plane, who *subject, binary string) (r *result, err error) {
	c, err := s.newCluster(ctx, plane)
	if err != nil {
		return nil, err
	}
	defer c.server.Stop()
	dir, err := os.MkdirTemp("", "davit-cost-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := c.writeModules(dir); err != nil {
		return nil, err
	}
	if err := c.fillForModules(ctx); err != nil {
		return nil, err
	}
	r = &result{scene: c.scene, subject: who}
	for i, name := range convergeNames {
		t := &hookTrial{trial: trial{cluster: c}, dir: dir}
		if r.converges[i], err = t.converge(ctx, who, binary); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return r, nil
}

// fillForModules also has the server build its API documents, which it does once, for the first client that asks.
func (c *cluster) fillForModules(ctx context.Context) error {
	for _, path := range []string{"/openapi/v2", "/openapi/v3", "/openapi/v3/api/v1", "/openapi/v3/apis/apps/v1"} {
		if err := only(c.admin.Discovery().RESTClient().Get().AbsPath(path).DoRaw(ctx)); err != nil {
			return err
		}
	}
	core, create := c.admin.CoreV1(), metav1.CreateOptions{}
	if err := only(core.Namespaces().Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: modulesNamespace}}, create)); err != nil {
		return err
	}
	config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: modulesConfigMap}, Data: map[string]string{}}
	for i := range moduleCount {
		config.Data[moduleName(i)] = "mode: configured\n"
	}
	return only(core.ConfigMaps(modulesNamespace).Create(ctx, config, create))
}

// converge is one life of the subject.
func (t *hookTrial) converge(ctx context.Context, who *subject, binary string) (c converge, err error) {
	if err := os.Truncate(filepath.Join(t.dir, "journal"), 0); err != nil {
		return c, err
	}
	user, config, err := t.addUser(ctx, nil)
	if err != nil {
		return c, err
	}
	t.user = user
	began := time.Now()
	if t.process, err = launch(binary, moduleArgs(who, t.dir), config, fmt.Sprint("HELM_BURST_LIMIT=", modulesLimit)); err != nil {
		return c, err
	}
	defer t.process.discard()
	if c, err = t.awaitConverge(ctx, began); err != nil {
		return c, fmt.Errorf("%w; its output ended:\n%s", err, t.process.lastWords())
	}
	if err := t.checkModuleHooks(); err != nil {
		return c, err
	}
	return c, t.checkReleases(ctx)
}

func (t *hookTrial) awaitConverge(ctx context.Context, began time.Time) (c converge, err error) {
	ctx, cancel := context.WithTimeout(ctx, convergeTimeout)
	defer cancel()
	last, err := t.awaitRun(ctx, moduleCount)
	if err != nil {
		return c, fmt.Errorf("waiting for %s: %w", lastHook, err)
	}
	c.took = last.began.Sub(began)
	if c.phase, err = t.phase(ctx, nil, func(*phase) bool { return true }); err != nil {
		return c, fmt.Errorf("waiting for it to come to rest: %w", err)
	}
	if n := c.requests.besides(); n >= modulesLimit {
		return c, fmt.Errorf("it made %d requests, so a burst of %d may have held it back", n, modulesLimit)
	}
	if c.peak, err = t.process.peak(); err != nil {
		return c, err
	}
	return c, only(t.process.stop())
}

// checkModuleHooks makes sure that each hook ran once, by the modules' order, and that the global one came last.
func (t *hookTrial) checkModuleHooks() error {
	runs, err := t.runs()
	if err != nil {
		return err
	}
	var got, want []string
	for _, run := range runs {
		got = append(got, run.hook)
	}
	for i := range moduleCount {
		want = append(want, moduleName(i))
	}
	if t.scene == parallel {
		slices.Sort(got[:moduleCount])
	}
	if !slices.Equal(got, append(want, lastHook)) {
		return fmt.Errorf("the hooks ran as %v", got)
	}
	return nil
}

// checkReleases makes sure that each release is deployed, at its first revision, and that its objects have all the values.
func (c *cluster) checkReleases(ctx context.Context) error {
	histories, err := releases.In(c.admin, modulesNamespace)
	if err != nil {
		return err
	}
	latest, get := histories.Latest(), metav1.GetOptions{}
	return each(moduleCount, func(i int) error {
		name := moduleName(i)
		if latest[name] != "1 deployed" {
			return fmt.Errorf("the release %s has the revisions %v, and should have only a first that is deployed", name, histories[name])
		}
		config, err := c.admin.CoreV1().ConfigMaps(modulesNamespace).Get(ctx, name, get)
		if err != nil {
			return err
		}
		workload, err := c.admin.AppsV1().Deployments(modulesNamespace).Get(ctx, name, get)
		if err != nil {
			return err
		}
		service, err := c.admin.CoreV1().Services(modulesNamespace).Get(ctx, name, get)
		if err != nil {
			return err
		}
		got := fmt.Sprintf("%s, %d replicas, by %s", config.Data["summary"], *workload.Spec.Replicas, service.Labels["heritage"])
		if want := "test configured of-" + name + ", 2 replicas, by addon-operator"; got != want {
			return fmt.Errorf("the objects of %s say %q, not %q", name, got, want)
		}
		return nil
	})
}
