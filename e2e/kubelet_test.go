//go:build e2e

package e2e

import (
	"context"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// brokenMode is the config with which a pod never becomes ready, and brokenImage the image.
	brokenMode  = "broken"
	brokenImage = "app:broken"
	// byHandLabel marks a pod that its spec starts.
	byHandLabel = "started-by-hand"
)

var nodes = []string{"node-a", "node-b"}

// startKubelet stands in for the scheduler and the kubelets until the suite ends.
func startKubelet() {
	GinkgoHelper()
	streamsPort := commands.listen()
	for _, name := range nodes {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: streamsPort}},
		}}
		Expect(admin.Create(ctx, node)).To(Succeed())
		node.Spec.Taints = nil // Admission taints a new node as not ready.
		Expect(admin.Update(ctx, node)).To(Succeed())
	}

	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[client.ObjectKey]())
	enqueue := func(pod any) { queue.Add(client.ObjectKeyFromObject(pod.(*corev1.Pod))) }
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(clientset.CoreV1().RESTClient(), "pods", "", fields.Everything()),
		ObjectType:    &corev1.Pod{},
		Handler:       cache.ResourceEventHandlerFuncs{AddFunc: enqueue, UpdateFunc: func(_, pod any) { enqueue(pod) }},
	})
	running, stop := context.WithCancel(ctx)
	DeferCleanup(stop)
	context.AfterFunc(running, queue.ShutDown)
	go informer.RunWithContext(running)
	go func() {
		for key, over := queue.Get(); !over; key, over = queue.Get() {
			if err := advancePod(key); client.IgnoreNotFound(err) != nil {
				queue.AddRateLimited(key)
			}
			queue.Done(key)
		}
	}()
}

// advancePod takes a pod one step further. The step's own write brings the next.
func advancePod(key client.ObjectKey) error {
	pod := &corev1.Pod{}
	if err := admin.Get(ctx, key, pod); err != nil {
		return err
	}
	switch {
	case pod.DeletionTimestamp != nil:
		return admin.Delete(ctx, pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})
	case pod.Labels[byHandLabel] != "":
	case pod.Spec.NodeName == "":
		binding := &corev1.Binding{Target: corev1.ObjectReference{Kind: "Node", Name: nodeFor(pod)}}
		return admin.SubResource("binding").Create(ctx, pod, binding)
	case pod.Status.Phase == corev1.PodPending:
		return startPod(pod)
	}
	return nil
}

// nodeFor honours one kind of affinity: the node that a DaemonSet names for its pod.
func nodeFor(pod *corev1.Pod) string {
	if affinity := pod.Spec.Affinity; affinity != nil {
		if named := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchFields; len(named) > 0 {
			return named[0].Values[0]
		}
	}
	return nodes[0]
}

// startPod reads the pod's mode, if it has one, as a container would at its start, and notes it in the status message.
func startPod(pod *corev1.Pod) error {
	container, mode := pod.Spec.Containers[0], ""
	if i := slices.IndexFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == "MODE" }); i >= 0 {
		source, config := container.Env[i].ValueFrom.ConfigMapKeyRef, &corev1.ConfigMap{}
		if err := admin.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: source.Name}, config); err != nil {
			return err
		}
		mode = config.Data[source.Key]
	}
	ready := corev1.ConditionTrue
	if mode == brokenMode || container.Image == brokenImage {
		ready = corev1.ConditionFalse
	}
	pod.Status.Phase, pod.Status.Message = corev1.PodRunning, mode
	pod.Status.Conditions = append(pod.Status.Conditions,
		corev1.PodCondition{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.Now()})
	return admin.Status().Update(ctx, pod)
}
