//go:build linux

package main

import (
	"context"
	"fmt"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

// observer follows the Deployments, and so knows what a subject has done without asking it.
type observer struct {
	mu       sync.Mutex
	recorded map[string]bool
	restarts map[string]int // changes of the pod template
}

// observe returns once the observer has the present state. It follows until ctx ends.
func observe(ctx context.Context, admin kubernetes.Interface) (*observer, error) {
	o := &observer{recorded: map[string]bool{}, restarts: map[string]int{}}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(admin.AppsV1().RESTClient(), "deployments", "", fields.Everything()),
		ObjectType:    &appsv1.Deployment{},
		Handler: cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
			o.note(before.(*appsv1.Deployment), after.(*appsv1.Deployment))
		}},
	})
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		return nil, ctx.Err()
	}
	return o, nil
}

func (o *observer) note(before, after *appsv1.Deployment) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if after.Annotations[davitRecord] != "" {
		o.recorded[after.Name] = true
	}
	if before.Spec.Template.String() != after.Spec.Template.String() {
		o.restarts[after.Name]++
	}
}

// counts returns how many workloads have got davit's record, and how many have restarted.
func (o *observer) counts() (recorded, restarted int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.recorded), len(o.restarts)
}

// check makes sure that the subject did the job: one restart for each edited workload, and no other.
func (o *observer) check(s *scene) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i := range s.workloads {
		name, want := workloadMeta(i).Name, 0
		if i < s.edits {
			want = 1
		}
		if got := o.restarts[name]; got != want {
			return fmt.Errorf("%s restarted %d times after %d edits", name, got, want)
		}
	}
	return nil
}
