package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	appsv1client "k8s.io/client-go/kubernetes/typed/apps/v1"
)

// StartControllers runs the workload, Job and disruption controllers and the garbage collector of the
// kube-controller-manager at binary, and returns once they act. They run until ctx is cancelled or
// the server stops. There is no scheduler and no kubelet: pods stay pending.
func (s *Server) StartControllers(ctx context.Context, binary string) error {
	life, err := s.life.child(ctx)
	if err != nil {
		return err
	}
	running, err := s.launchControllers(life.ctx, binary)
	if err != nil {
		life.atEnd(func() {})
		life.end()
		return err
	}
	life.atEnd(running.stop)
	if err := s.awaitControllers(life.ctx, running); err != nil {
		life.end()
		return fmt.Errorf("starting %s: %w; its output ended:\n%s",
			controllerManagerBinary, err, strings.Join(running.tail, ""))
	}
	return nil
}

func (s *Server) launchControllers(ctx context.Context, binary string) (*process, error) {
	kubeconfig := filepath.Join(s.dir, "controllers.kubeconfig")
	if err := WriteKubeconfig(s.Config, kubeconfig); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, binary,
		"--kubeconfig="+kubeconfig,
		"--controllers=deployment,replicaset,statefulset,daemonset,job,disruption,garbagecollector",
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
	)
	return launch(controllerManagerBinary, func(output *os.File) error {
		cmd.Stdout, cmd.Stderr = output, output
		return cmd.Start()
	}, func() error {
		if cmd.Process != nil {
			_ = cmd.Process.Kill() // It may have exited by itself.
		}
		return cmd.Wait()
	})
}

// awaitControllers waits for the status of an empty ReplicaSet, which only a controller writes.
func (s *Server) awaitControllers(ctx context.Context, running *process) error {
	apps, err := appsv1client.NewForConfig(s.Config)
	if err != nil {
		return err
	}
	sets := apps.ReplicaSets(metav1.NamespaceSystem)
	probe, err := sets.Create(ctx, probeReplicaSet(), metav1.CreateOptions{})
	if err != nil {
		return err
	}
	err = wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, startTimeout, true,
		func(ctx context.Context) (bool, error) {
			select {
			case <-running.exited:
				return false, errors.New("it exited")
			default:
			}
			seen, err := sets.Get(ctx, probe.Name, metav1.GetOptions{})
			return err == nil && seen.Status.ObservedGeneration > 0, err
		})
	return errors.Join(err, sets.Delete(ctx, probe.Name, metav1.DeleteOptions{}))
}

func probeReplicaSet() *appsv1.ReplicaSet {
	labels := map[string]string{"app": "controller-probe"}
	return &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Name: "controller-probe"},
		Spec: appsv1.ReplicaSetSpec{
			Replicas: new(int32(0)),
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "probe", Image: "probe"}}},
			},
		},
	}
}
