//go:build linux

package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"math/rand/v2"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	namespaces = 10

	davitRecord = "davit.dev/restart-record"
)

func namespace(i int) string { return fmt.Sprint("team-", i%namespaces) }

// workloadMeta names workload i, and its ConfigMap too.
func workloadMeta(i int) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace(i), Name: fmt.Sprintf("app-%05d", i)}
}

func configMap(i int, mode string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: workloadMeta(i), Data: map[string]string{"mode": mode}}
}

// deployment opts in to every tool, so that all get the same data. It has xing's record for
// firstMode, since that tool's five requests a second would take minutes to write them.
func deployment(i int) *appsv1.Deployment {
	meta := workloadMeta(i)
	checksum := sha256.Sum256(fmt.Appendf(nil, `{"mode":%q}`, firstMode))
	meta.Annotations = map[string]string{
		"davit.dev/restart":           "true",
		"reloader.stakater.com/auto":  "true",
		"com.xing.deployment-restart": "enabled",
		"com.xing.deployment-restart.applied-config-checksums": fmt.Sprintf(
			`{"configmap/%s/%s":"%x"}`, meta.Namespace, meta.Name, checksum[:8]),
	}
	labels := map[string]string{"app": meta.Name}
	source := &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: meta.Name}}
	return &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{
				Name: "main", Image: "app:1", EnvFrom: []corev1.EnvFromSource{{ConfigMapRef: source}},
			}}},
		},
	}}
}

// filler returns base64 of random bytes, which is what Helm's releases and certificates look like.
// The same arguments give the same text.
func filler(i, size int) []byte {
	var seed [32]byte
	copy(seed[:], fmt.Sprint(i))
	raw := make([]byte, size*3/4+1)
	_, _ = rand.NewChaCha8(seed).Read(raw) // It never fails.
	return base64.StdEncoding.AppendEncode(nil, raw)[:size]
}
