package kube

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/davit-operator/davit/core/port"
)

// collection hides the type of a typed client. Typed clients speak protobuf.
type collection interface {
	get(ctx context.Context, name string) (runtime.Object, error)
	list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error)
	watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error)
	create(ctx context.Context, object runtime.Object, options metav1.CreateOptions) (runtime.Object, error)
	patch(ctx context.Context, name string, how types.PatchType, body []byte, options metav1.PatchOptions) (runtime.Object, error)
}

func (c *Client) collection(ref port.Ref) (collection, error) {
	switch r := ref.Resource; [2]string{r.Group, r.Plural} {
	case [2]string{"", "configmaps"}:
		return wrap(c.Typed.CoreV1().ConfigMaps(ref.Namespace)), nil
	case [2]string{"", "secrets"}:
		return wrap(c.Typed.CoreV1().Secrets(ref.Namespace)), nil
	case [2]string{"", "events"}:
		return wrap(c.Typed.CoreV1().Events(ref.Namespace)), nil
	case [2]string{"apps", "deployments"}:
		return wrap(c.Typed.AppsV1().Deployments(ref.Namespace)), nil
	case [2]string{"apps", "statefulsets"}:
		return wrap(c.Typed.AppsV1().StatefulSets(ref.Namespace)), nil
	case [2]string{"apps", "daemonsets"}:
		return wrap(c.Typed.AppsV1().DaemonSets(ref.Namespace)), nil
	}
	return nil, fmt.Errorf("davit has no client for %s", ref.Resource.Plural)
}

type typedClient[T, L runtime.Object] interface {
	Get(context.Context, string, metav1.GetOptions) (T, error)
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
	Create(context.Context, T, metav1.CreateOptions) (T, error)
	Patch(context.Context, string, types.PatchType, []byte, metav1.PatchOptions, ...string) (T, error)
}

type typed[T, L runtime.Object] struct{ client typedClient[T, L] }

func wrap[T, L runtime.Object](client typedClient[T, L]) collection { return typed[T, L]{client} }

func (t typed[T, L]) get(ctx context.Context, name string) (runtime.Object, error) {
	return t.client.Get(ctx, name, metav1.GetOptions{})
}

func (t typed[T, L]) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	return t.client.List(ctx, options)
}

func (t typed[T, L]) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return t.client.Watch(ctx, options)
}

func (t typed[T, L]) create(ctx context.Context, object runtime.Object, options metav1.CreateOptions) (runtime.Object, error) {
	// Encoding sets and clears the kind, and the effect's object must not be written to.
	own, ok := object.DeepCopyObject().(T)
	if !ok {
		return nil, fmt.Errorf("cannot create a %T as a %T", object, own)
	}
	return t.client.Create(ctx, own, options)
}

func (t typed[T, L]) patch(ctx context.Context, name string, how types.PatchType, body []byte, options metav1.PatchOptions) (runtime.Object, error) {
	return t.client.Patch(ctx, name, how, body, options)
}
