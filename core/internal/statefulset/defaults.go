package statefulset

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
)

// fingerprint is an unkeyed digest. It is only for what anyone who sees it can read in the StatefulSet anyway.
func fingerprint(values ...any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(values) // API types always encode, and map keys are sorted.
	return hex.EncodeToString(h.Sum(nil)[:8])
}

type fields = map[string]any

var (
	containerDefaults = fields{"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"}
	probeDefaults     = fields{"timeoutSeconds": int64(1), "periodSeconds": int64(10), "successThreshold": int64(1), "failureThreshold": int64(3)}
	modeDefault       = fields{"defaultMode": int64(0o644)}
)

// serverDefaults are what the API server fills in, by the name of the enclosing field. A pod spec's is "pod".
var serverDefaults = map[string]fields{
	"pod":        {"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler", "terminationGracePeriodSeconds": int64(30)},
	"containers": containerDefaults, "initContainers": containerDefaults,
	"livenessProbe": probeDefaults, "readinessProbe": probeDefaults, "startupProbe": probeDefaults,
	"secret": modeDefault, "configMap": modeDefault, "downwardAPI": modeDefault, "projected": modeDefault,

	"ports":                                {"protocol": "TCP"},
	"httpGet":                              {"path": "/", "scheme": "HTTP"},
	"grpc":                                 {"service": ""},
	"fieldRef":                             {"apiVersion": "v1"},
	"fileKeyRef":                           {"optional": false},
	"hostPath":                             {"type": ""},
	"serviceAccountToken":                  {"expirationSeconds": int64(3600)},
	"spec":                                 {"volumeMode": "Filesystem"},
	"iscsi":                                {"iscsiInterface": "default"},
	"rbd":                                  {"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"},
	"azureDisk":                            {"cachingMode": "ReadWrite", "fsType": "ext4", "readOnly": false, "kind": "Shared"},
	"persistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
	"scaleIO":                              {"storageMode": "ThinProvisioned", "fsType": "xfs"},
}

var (
	newerInContainers = []string{"resizePolicy", "restartPolicy", "restartPolicyRules"}
	newerInProbes     = []string{"grpc", "terminationGracePeriodSeconds"}
	newerInTerms      = []string{"namespaceSelector", "matchLabelKeys", "mismatchLabelKeys"}
)

// newerFields came after Kubernetes 1.20, so quarks-statefulset dropped them.
var newerFields = map[string][]string{
	"pod":        {"os", "hostUsers", "schedulingGates", "resourceClaims", "resources", "hostnameOverride"},
	"containers": newerInContainers, "initContainers": newerInContainers,
	"livenessProbe": newerInProbes, "readinessProbe": newerInProbes, "startupProbe": newerInProbes,
	"podAffinityTerm": newerInTerms, "requiredDuringSchedulingIgnoredDuringExecution": newerInTerms,
	"postStart": {"sleep"}, "preStop": {"sleep"},

	"lifecycle":                 {"stopSignal"},
	"resources":                 {"claims"},
	"securityContext":           {"appArmorProfile", "supplementalGroupsPolicy", "seLinuxChangePolicy"},
	"windowsOptions":            {"hostProcess"},
	"valueFrom":                 {"fileKeyRef"},
	"volumeMounts":              {"recursiveReadOnly"},
	"volumes":                   {"image"},
	"sources":                   {"clusterTrustBundle", "podCertificate"},
	"spec":                      {"dataSourceRef", "volumeAttributesClassName"},
	"topologySpreadConstraints": {"minDomains", "nodeAffinityPolicy", "nodeTaintsPolicy", "matchLabelKeys"},
}

// essence is a digest of a pod spec that is the same before and after the server has filled in its defaults.
// It leaves out the fields that without names.
func essence(pod *corev1.PodSpec, without map[string][]string) string {
	pod = pod.DeepCopy()
	if pod.ServiceAccountName == "" {
		pod.ServiceAccountName = pod.DeprecatedServiceAccount
	}
	pod.DeprecatedServiceAccount = ""
	for c := range containers(pod) {
		if c.ImagePullPolicy == "" {
			c.ImagePullPolicy = pullPolicy(c.Image)
		}
		for i := range c.Ports {
			if p := &c.Ports[i]; pod.HostNetwork && p.HostPort == 0 {
				p.HostPort = p.ContainerPort
			}
		}
		roundUp(c.Resources.Requests)
		roundUp(c.Resources.Limits)
	}
	if roundUp(pod.Overhead); pod.Resources != nil {
		roundUp(pod.Resources.Requests)
		roundUp(pod.Resources.Limits)
	}
	for _, v := range pod.Volumes {
		if v.Ephemeral != nil && v.Ephemeral.VolumeClaimTemplate != nil {
			roundUp(v.Ephemeral.VolumeClaimTemplate.Spec.Resources.Requests)
		}
		if v.Image != nil && v.Image.PullPolicy == "" {
			v.Image.PullPolicy = pullPolicy(v.Image.Reference)
		}
	}
	return fingerprint(bare(untyped(pod), "pod", without))
}

// claimsEssence is the same for volume claim templates.
func claimsEssence(claims []corev1.PersistentVolumeClaim) string {
	var all []any
	for i := range claims {
		c := claims[i].DeepCopy()
		roundUp(c.Spec.Resources.Requests)
		all = append(all, c.Name, bare(untyped(&c.Spec), "spec", nil))
	}
	return fingerprint(all...)
}

func pullPolicy(image string) corev1.PullPolicy {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, _ := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tag == "latest" || tag == "" && !pinned {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func roundUp(resources corev1.ResourceList) {
	for name, quantity := range resources {
		quantity.RoundUp(resource.Milli)
		resources[name] = quantity
	}
}

// bare takes defaults and empty objects out of a value, in place. It is nil if nothing is left.
func bare(value any, name string, without map[string][]string) any {
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = bare(v[i], name, without)
		}
	case fields:
		for key, child := range v {
			if v[key] = bare(child, key, without); v[key] == nil || child == serverDefaults[name][key] || slices.Contains(without[name], key) {
				delete(v, key)
			}
		}
		if len(v) == 0 {
			return nil
		}
	}
	return value
}

// untyped takes a pointer to an API type, which always converts.
func untyped(value any) fields {
	out, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(value)
	return out
}

// typed gives an object as the type that a watch delivers, though it may come from a raw request.
func typed[T any, P interface {
	*T
	runtime.Object
}](object runtime.Object) P {
	if o, ok := object.(P); ok {
		return o
	}
	out := P(new(T))
	if raw, ok := object.(runtime.Unstructured); ok {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(raw.UnstructuredContent(), out) // The server has validated it.
	}
	return out
}
